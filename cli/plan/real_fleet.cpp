#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/cluster/cluster.hpp"
#include "cli/command.hpp"
#include "cli/input/yaml_json.hpp"
#include "cli/output/console.hpp"
#include "cli/output/words.hpp"
#include "cli/plan/fleet.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

// kubectl prints some 30 KiB for a node.
constexpr size_t kMaxMebibytes = 512;

Node decode(const kube::Element& object) {
  if (object["metadata"]["resourceVersion"]) return kube::decodeNode(object);
  // A list that was written or trimmed by hand has none, and a plan needs none.
  auto whole = nlohmann::json::parse(object.json());
  whole["metadata"]["resourceVersion"] = "1";
  simdjson::dom::parser parser;
  return kube::decodeNode(kube::parse(parser, whole.dump()));
}

/// `object` is a Node or a list of them. The API server leaves out its items' kind.
void addNodes(const kube::Element& object, Fleet& fleet) {
  const auto kind = object["kind"].view();
  if (kind == "List" || kind == "NodeList" || object["items"]) {
    return object["items"].forEachItem([&](const kube::Element& item) { addNodes(item, fleet); });
  }
  const auto name = object["metadata"]["name"].text();
  if (!kind.empty() && kind != "Node") throw std::runtime_error(fmt::format("it has a {:.63}", kind));
  if (name.empty()) throw std::runtime_error("it has something without a metadata.name");
  auto node = decode(object);
  if (node.meta.uid.empty()) node.meta.uid = name;
  fleet.nodes[name] = std::move(node);
}

}  // namespace

Fleet fleetFromFile(const std::string& path) {
  const auto source = readSource(path, kMaxMebibytes);
  Fleet fleet{.source = Fleet::Source::File};
  std::string_view text = source.bytes;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  simdjson::dom::parser parser;
  try {
    // The YAML reader takes JSON and UTF-16 too, but is too slow for a large fleet.
    if (text.starts_with('{')) {
      addNodes(kube::parse(parser, text), fleet);
    } else {
      for (const auto& document : parseYaml(source))
        addNodes(kube::parse(parser, toJson(*document).dump()), fleet);
    }
    if (fleet.nodes.empty()) throw std::runtime_error("it has no nodes");
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{} is not the output of 'kubectl get nodes -o json': {}", source.name,
                                 printable(error.what())));
  }
  fleet.description = fmt::format("{} from {}", counted(std::ssize(fleet.nodes), "node"), source.name);
  return fleet;
}

Fleet fleetFromCluster(const ClusterOptions& options, Duration timeout) {
  Fleet fleet{.source = Fleet::Source::Cluster};
  Cluster cluster(options, timeout);
  if (!cluster.list(kube::paths::kNodes, "the nodes", [&](const auto& node) { addNodes(node, fleet); })) {
    throw UsageError(printable("cannot list the nodes of " + cluster.description() + ": it serves none"));
  }
  fleet.description =
      fmt::format("{} of {}", counted(std::ssize(fleet.nodes), "node"), cluster.description());
  return fleet;
}

}  // namespace burnin::cli
