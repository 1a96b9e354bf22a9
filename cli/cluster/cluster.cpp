#include "cli/cluster/cluster.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/output/console.hpp"
#include "kube/client.hpp"
#include "kube/document.hpp"
#include "machine/system/environment.hpp"

namespace burnin::cli {
namespace {

// A result can take 100 kB.
constexpr int kPageSize = 250;

std::string homeKubeconfig() { return variableOrEmpty("HOME") + "/.kube/config"; }

kube::Config configOf(const ClusterOptions& options) {
  // In a pod, loadConfig would prefer the service account, which kubectl takes last.
  const bool usesHome =
      options.kubeconfig.empty() && variableOrEmpty("KUBECONFIG").empty() && hasKubeconfig();
  return kube::loadConfig(usesHome ? homeKubeconfig() : options.kubeconfig, options.context);
}

bool isAbsent(const kube::ApiError& refusal) { return refusal.status == kube::ApiError::kNotFound; }
bool isStale(const kube::ApiError& refusal) { return refusal.status == kube::ApiError::kConflict; }
/// Not every conflict: a quota that others write at the same moment makes one too.
bool isTaken(const kube::ApiError& refusal) { return refusal.alreadyExists; }

}  // namespace

bool hasKubeconfig() {
  std::error_code unreadable;
  return !variableOrEmpty("KUBECONFIG").empty() || std::filesystem::exists(homeKubeconfig(), unreadable);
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

bool Cluster::attempt(const std::string& activity, bool (*isExpected)(const kube::ApiError&),
                      const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const kube::ApiError*>(&error);
    const int status = refusal != nullptr ? refusal->status : kube::ApiError::kInternal;
    if (refusal != nullptr && isExpected(*refusal)) return false;
    const auto* hint =
        status == kube::ApiError::kUnauthorized ? "; the kubeconfig's credentials were not accepted" : "";
    const auto message = printable("cannot " + activity + " of " + description_ + ": " + error.what() + hint);
    if (status >= kube::ApiError::kInternal) throw Unreachable(message);
    if (status == kube::ApiError::kForbidden) throw Forbidden(message);
    throw UsageError(message);
  }
}

bool Cluster::get(const std::string& path, const std::string& what, const Visitor& visit) {
  return attempt("read " + what, isAbsent, [&] {
    visit(kube::Document{session().client.send({.path = path, .timeout = timeout_}, {})}.root());
  });
}

bool Cluster::list(const std::string& path, const std::string& what, const Visitor& visit) {
  const auto query =
      path + (path.find('?') == std::string::npos ? "?" : "&") + "limit=" + std::to_string(kPageSize);
  return attempt("list " + what, isAbsent, [&] {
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
  return attempt("read " + what, isAbsent,
                 [&] { session().client.send({.path = path, .timeout = kLongest, .onData = take}, {}); });
}

bool Cluster::patch(const std::string& path, const std::string& what, const std::string& body) {
  return attempt("change " + what, isStale, [&] {
    session().client.send({"PATCH", path, body, "application/merge-patch+json", timeout_}, {});
  });
}

bool Cluster::create(const std::string& path, const std::string& what, const std::string& body) {
  return attempt("create " + what, isTaken, [&] {
    session().client.send({.method = "POST", .path = path, .body = body, .timeout = timeout_}, {});
  });
}

}  // namespace burnin::cli
