#include <fmt/core.h>

#include "cli/cluster/records.hpp"
#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "cli/repair/repair.hpp"
#include "core/api/names.hpp"
#include "core/api/text.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kLongestReason = 500;
constexpr int kMostConflicts = 10;

json taintAsJson(const Taint& taint) {
  json fields{{"key", taint.storedKey()}, {"value", taint.value}, {"effect", taint.effect}};
  if (!taint.timeAdded.empty()) fields["timeAdded"] = taint.timeAdded;
  return fields;
}

/// It replaces the list of taints, so it holds only for the version that was read.
std::string releasePatch(const Node& node, const std::string& reason) {
  auto taints = node.taints;
  std::erase_if(taints, [](const Taint& taint) { return taint.key == names::kFailedTaint; });
  json patch;
  patch["metadata"]["resourceVersion"] = std::to_string(node.meta.version);
  patch["metadata"]["annotations"][names::kReleaseAnnotation] = reason;
  patch["spec"]["taints"] = arrayOf(taints, taintAsJson);
  return toLine(patch);
}

/// What a person judged is one failure, and not one that has come since.
void releaseNode(Cluster& cluster, const Node& judged, const std::string& reason) {
  const auto& name = judged.meta.name;
  Node node = judged;
  for (int conflicts = 0; !patchNode(cluster, name, releasePatch(node, reason)); ++conflicts) {
    node = nodeNamed(cluster, name);
    if (conflicts == kMostConflicts || node.meta.uid != judged.meta.uid ||
        failureOn(node) != failureOn(judged))
      throw UsageError(fmt::format("node {} has changed meanwhile, and was not released", name));
  }
}

std::vector<std::string> whatStillHolds(const Node& node) {
  std::vector<std::string> notes;
  if (node.taint(names::kPendingTaint) != nullptr)
    notes.push_back(fmt::format("it keeps the taint {} until it passes", names::kPendingTaint));
  if (node.cordoned) notes.emplace_back("it is still cordoned");
  return notes;
}

}  // namespace

std::string parseReleaseReason(const std::string& text) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) throw std::invalid_argument("it must say why");
  if (text.size() > kLongestReason)
    throw std::invalid_argument(fmt::format("it is over {} bytes", kLongestReason));
  return text;
}

ExitCode release(const ReleaseOptions& options) {
  Cluster cluster{options.cluster};
  const auto nodes = nodesNamed(cluster, options.nodes);
  for (const auto& node : nodes) {
    if (!standsFailed(node))
      throw UsageError(fmt::format("node {} is not quarantined; nothing was released", node.meta.name));
  }
  const Console console{stdout};
  std::vector<json> released;
  for (const auto& node : nodes) {
    releaseNode(cluster, node, options.reason);
    const auto failure = standingCauseOf(node).reason;
    const auto notes = whatStillHolds(node);
    released.push_back(json::object({{"node", node.meta.name}, {"failure", failure}, {"notes", notes}}));
    if (options.format == Format::Json) continue;
    console.print({{node.meta.name, Style::Heading}, " is released; it had failed with " + failure});
    for (const auto& note : notes) console.print({{"  note: ", Style::Doubtful}, note});
  }
  if (options.format == Format::Json) printJson({{"released", released}});
  return ExitCode::Passed;
}

}  // namespace burnin::cli
