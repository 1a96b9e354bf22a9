#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/cluster/cluster.hpp"
#include "cli/command.hpp"
#include "cli/input/yaml_json.hpp"
#include "cli/output/console.hpp"
#include "cli/output/words.hpp"
#include "cli/plan/fleet.hpp"
#include "core/campaign/model/index.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

// kubectl prints some 30 KiB for a node.
constexpr size_t kMaxNodesMebibytes = 256;
// A value takes many times its text once it is parsed. A node has about a thousand.
constexpr ptrdiff_t kMostJsonValues = 10'000'000;
constexpr size_t kMaxYamlMebibytes = 16;

auto decode(const kube::Element& object, const auto& decoder) {
  if (object["metadata"]["resourceVersion"]) return decoder(object);
  // A list that was written or trimmed by hand has none, and a plan needs none.
  auto whole = object.copy();
  whole["metadata"]["resourceVersion"] = "1";
  return decoder(kube::Document{whole.dump()}.root());
}

void addSlice(const kube::Element& object, Fleet& fleet) {
  if (auto slice = decode(object, kube::decodeSlice))
    fleet.slices[object["metadata"]["name"].text()] = std::move(*slice);
}

/// The API server leaves out its items' kind.
void addNode(const kube::Element& object, Fleet& fleet) {
  const auto kind = object["kind"].view();
  const auto name = object["metadata"]["name"].text();
  if (kind == "ResourceSlice") return addSlice(object, fleet);
  if (!kind.empty() && kind != "Node") throw std::runtime_error(fmt::format("it has a {:.63}", kind));
  if (name.empty()) throw std::runtime_error("it has something without a metadata.name");
  auto node = decode(object, kube::decodeNode);
  if (node.meta.uid.empty()) node.meta.uid = name;
  fleet.nodes[name] = std::move(node);
}

/// `text` is a Node or a list of them.
void addNodes(std::string text, Fleet& fleet) {
  const kube::Document document{std::move(text)};
  const auto root = document.root();
  if (!root["kind"].view().ends_with("List") && !root["items"]) return addNode(root, fleet);
  root["items"].forEachItem([&](const kube::Element& item) { addNode(item, fleet); });
}

void requireParsable(const Source& source, bool isJson) {
  const auto beginsValue = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (isJson && std::ranges::count_if(source.bytes, beginsValue) > kMostJsonValues)
    throw UsageError(
        fmt::format("{} has more than the limit of {} values", source.name, withCommas(kMostJsonValues)));
  if (!isJson && source.bytes.size() > kMaxYamlMebibytes << 20U)
    throw UsageError(
        fmt::format("{} is larger than the limit of {} MiB for anything but a JSON object in UTF-8",
                    source.name, kMaxYamlMebibytes));
}

}  // namespace

Fleet fleetFromFile(const std::string& path) try {
  auto source = readSource(path, kMaxNodesMebibytes);
  Fleet fleet{.source = Fleet::Source::File};
  auto& text = source.bytes;
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  const auto first = text.find_first_not_of(" \t\r\n");
  const bool isJson = first != std::string::npos && text[first] == '{';
  requireParsable(source, isJson);
  try {
    // The YAML reader takes JSON and UTF-16 too, but is too slow for a large fleet.
    if (isJson) {
      addNodes(std::move(text), fleet);
    } else {
      for (const auto& document : parseYaml(source)) addNodes(toJson(*document).dump(), fleet);
    }
    if (fleet.nodes.empty()) throw std::runtime_error("it has no nodes");
    countSlices(fleet.nodes, fleet.slices);
  } catch (const UsageError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{} is not the output of 'kubectl get nodes -o json': {}", source.name,
                                 printable(error.what())));
  }
  fleet.description = fmt::format("{} from {}", counted(std::ssize(fleet.nodes), "node"), source.name);
  return fleet;
} catch (const std::bad_alloc&) {
  throw UsageError(printable(
      fmt::format("there is too little memory to read {}; the limit is {} MiB", path, kMaxNodesMebibytes)));
}

Fleet fleetFromCluster(const ClusterOptions& options, Duration timeout) {
  Cluster cluster(options, timeout);
  return fleetFromCluster(cluster);
}

Fleet fleetFromCluster(Cluster& cluster) {
  Fleet fleet{.source = Fleet::Source::Cluster};
  if (!cluster.list(kube::paths::kNodes, "the nodes", [&](const auto& node) { addNode(node, fleet); })) {
    throw UsageError(printable("cannot list the nodes of " + cluster.description() + ": it serves none"));
  }
  const auto lacksPlugin = [](const auto& entry) {
    return entry.second.count(defaults::kNodesResource).allocatable == 0;
  };
  try {
    if (std::ranges::any_of(fleet.nodes, lacksPlugin))
      cluster.list(kube::paths::kSlices, "the ResourceSlices",
                   [&](const auto& slice) { addSlice(slice, fleet); });
  } catch (const Forbidden& refusal) {
    printNote(std::string{refusal.what()} + "; GPUs that come by DRA are not counted");
  }
  countSlices(fleet.nodes, fleet.slices);
  fleet.description =
      fmt::format("{} of {}", counted(std::ssize(fleet.nodes), "node"), cluster.description());
  return fleet;
}

}  // namespace burnin::cli
