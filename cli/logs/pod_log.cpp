#include "cli/logs/pod_log.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/api/names.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

// That of a result document, which is the longest line.
constexpr size_t kLongestLine = size_t{1} << 20U;

/// Empty if it has not started.
std::string leadingPodOf(Cluster& cluster, const std::string& run) {
  std::string path;
  const auto selector = fmt::format("{}?labelSelector={}%3D{}", kube::paths::kAllPods, names::kRunLabel, run);
  cluster.list(selector, "the pods", [&](const kube::Element& object) {
    const auto ns = object["metadata"]["namespace"].text();
    const auto pod = kube::decodePod(object, ns);
    if (pod && pod->leads && (pod->started || pod->finished))
      path = fmt::format("{}/{}", kube::paths::workloads(WorkloadKind::Pod, ns),
                         object["metadata"]["name"].view());
  });
  return path;
}

}  // namespace

bool readRunLog(Cluster& cluster, const std::string& run, bool follow,
                const std::function<void(std::string)>& take) {
  const auto pod = isObjectName(run) ? leadingPodOf(cluster, run) : "";
  if (pod.empty()) return false;
  std::string line;
  const bool exists =
      cluster.stream(fmt::format("{}/log?container={}&follow={}", pod, names::kContainer, follow),
                     "the log of " + run, [&](std::string_view piece) {
                       for (const char byte : piece) {
                         if (byte == '\n') {
                           take(std::exchange(line, ""));
                         } else if (line.size() < kLongestLine) {
                           line += byte;
                         }
                       }
                     });
  if (!line.empty()) take(line);
  return exists;
}

}  // namespace burnin::cli
