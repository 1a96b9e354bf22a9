#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "core/api/duration.hpp"

namespace burnin::kube {
class ApiError;
class Element;
}  // namespace burnin::kube

namespace burnin::cli {

/// Empty means what it does to kubectl.
struct ClusterOptions {
  std::string kubeconfig;
  std::string context;
};

/// Whether $KUBECONFIG is set or ~/.kube/config exists.
bool hasKubeconfig();

/// Whether an object could have this name, which is then safe in a path and in a selector.
bool isObjectName(std::string_view name);

/// The cluster did not answer, or could not, which may pass.
class Unreachable : public UsageError {
 public:
  using UsageError::UsageError;
};

class Forbidden : public UsageError {
 public:
  using UsageError::UsageError;
};

/// A user's cluster. Every failure is a UsageError of one line, which names `what`, such as "the nodes".
class Cluster {
 public:
  /// Its argument lasts for the call. Reading one takes kube/document.hpp.
  using Visitor = std::function<void(const kube::Element&)>;

  explicit Cluster(ClusterOptions options, Duration timeout = std::chrono::seconds{60});
  ~Cluster();

  /// "the cluster", and its host once that is known.
  const std::string& description() const { return description_; }

  /// False if there is no such object.
  bool get(const std::string& path, const std::string& what, const Visitor& visit);

  /// Page by page; `path` may have a query. False if the cluster does not serve the collection.
  bool list(const std::string& path, const std::string& what, const Visitor& visit);

  /// Hands over a body that is no JSON, piece by piece, for as long as it lasts. False if there is none.
  bool stream(const std::string& path, const std::string& what,
              const std::function<void(std::string_view)>& take);

  /// A merge patch. False if the object has changed since the resourceVersion that the patch names.
  bool patch(const std::string& path, const std::string& what, const std::string& body);

  /// `path` is the collection's. False if it has an object of that name.
  bool create(const std::string& path, const std::string& what, const std::string& body);

 private:
  struct Session;

  Session& session();
  /// False after a refusal that is expected.
  bool attempt(const std::string& activity, bool (*isExpected)(const kube::ApiError&),
               const std::function<void()>& action);

  ClusterOptions options_;
  Duration timeout_;
  std::string description_ = "the cluster";
  std::unique_ptr<Session> session_;
};

}  // namespace burnin::cli
