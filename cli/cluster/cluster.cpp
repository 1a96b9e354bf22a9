#include "cli/cluster/cluster.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "cli/output/console.hpp"
#include "kube/client.hpp"
#include "kube/document.hpp"

namespace burnin::cli {
namespace {

// A result can take 100 kB.
constexpr int kPageSize = 250;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string homeKubeconfig() { return variable("HOME") + "/.kube/config"; }

kube::Config configOf(const ClusterOptions& options) {
  // In a pod, loadConfig would prefer the service account, which kubectl takes last.
  const bool usesHome = options.kubeconfig.empty() && variable("KUBECONFIG").empty() && hasKubeconfig();
  return kube::loadConfig(usesHome ? homeKubeconfig() : options.kubeconfig, options.context);
}

}  // namespace

bool hasKubeconfig() {
  std::error_code unreadable;
  return !variable("KUBECONFIG").empty() || std::filesystem::exists(homeKubeconfig(), unreadable);
}

bool isObjectName(std::string_view name) {
  const auto isPlain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  return !name.empty() && name.size() <= 253 && isPlain(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return isPlain(c) || c == '-' || c == '.'; });
}

struct Cluster::Session {
  explicit Session(const kube::Config& config) : shared(config) {}

  kube::Cluster shared;
  kube::Client client{shared};
};

Cluster::Cluster(ClusterOptions options, Duration timeout)
    : options_(std::move(options)), timeout_(timeout) {}

Cluster::~Cluster() = default;

Cluster::Session& Cluster::session() {
  if (!session_) {
    session_ = std::make_unique<Session>(configOf(options_));
    description_ += " at " + session_->shared.server.url.host;
  }
  return *session_;
}

bool Cluster::attempt(const std::string& activity, int expected, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const kube::ApiError*>(&error);
    const int status = refusal != nullptr ? refusal->status : kube::ApiError::kInternal;
    if (status == expected) return false;
    const auto* hint =
        status == kube::ApiError::kUnauthorized ? "; the kubeconfig's credentials were not accepted" : "";
    const auto message = printable("cannot " + activity + " of " + description_ + ": " + error.what() + hint);
    if (status >= kube::ApiError::kInternal) throw Unreachable(message);
    if (status == kube::ApiError::kForbidden) throw Forbidden(message);
    throw UsageError(message);
  }
}

bool Cluster::get(const std::string& path, const std::string& what, const Visitor& visit) {
  return attempt("read " + what, kube::ApiError::kNotFound, [&] {
    visit(kube::Document{session().client.send({.path = path, .timeout = timeout_}, {})}.root());
  });
}

bool Cluster::list(const std::string& path, const std::string& what, const Visitor& visit) {
  const auto query =
      path + (path.find('?') == std::string::npos ? "?" : "&") + "limit=" + std::to_string(kPageSize);
  return attempt("list " + what, kube::ApiError::kNotFound, [&] {
    std::string continuation;
    do {
      const kube::Request request{.path = query + "&continue=" + kube::escapeQueryValue(continuation),
                                  .timeout = timeout_};
      const kube::Document reply{session().client.send(request, {})};
      const auto page = reply.root();
      page["items"].forEachItem(visit);
      continuation = page["metadata"]["continue"].text();
    } while (!continuation.empty());
  });
}

bool Cluster::stream(const std::string& path, const std::string& what,
                     const std::function<void(std::string_view)>& take) {
  // Longer than any test.
  constexpr std::chrono::days kLongest{30};
  return attempt("read " + what, kube::ApiError::kNotFound,
                 [&] { session().client.send({.path = path, .timeout = kLongest, .onData = take}, {}); });
}

bool Cluster::patch(const std::string& path, const std::string& what, const std::string& body) {
  return attempt("change " + what, kube::ApiError::kConflict, [&] {
    session().client.send({"PATCH", path, body, "application/merge-patch+json", timeout_}, {});
  });
}

bool Cluster::create(const std::string& path, const std::string& what, const std::string& body) {
  bool isNew = true;
  attempt("create " + what, 0, [&] {
    try {
      session().client.send({.method = "POST", .path = path, .body = body, .timeout = timeout_}, {});
    } catch (const kube::ApiError& error) {
      // A quota that others write at the same moment is a conflict too.
      if (!error.alreadyExists) throw;
      isNew = false;
    }
  });
  return isNew;
}

}  // namespace burnin::cli
