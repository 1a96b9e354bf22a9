#include "cli/compare/side.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/input/source.hpp"
#include "cli/output/parts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/merge.hpp"
#include "cli/report/sources.hpp"
#include "kube/document.hpp"

namespace burnin::cli {
namespace {

using kube::Element;

// A report takes some 40 kB a node.
constexpr size_t kReportMebibytes = 256;

NodeFacts factsOf(const Element& node) {
  const auto verdict = verdictNamed(node["verdict"].view());
  if (!verdict || node["node"].view().empty())
    throw std::runtime_error("it has a node without a name or a verdict");
  NodeFacts facts{*verdict, node["reason"].text()};
  const auto addFigure = [&](const Element& figure) {
    facts.figures[{figure["test"].text(), figure["groupSize"].integer(), figure["name"].text()}] =
        figure["value"].number();
    if (!figure["settings"].view().empty()) facts.settings[figure["test"].text()] = figure["settings"].text();
  };
  node["figures"].forEachItem(addFigure);
  // An earlier release's report has only each result's own.
  node["results"].forEachItem([&](const Element& result) {
    result["measurements"].forEachItem([&](const Element& figure) {
      if (!node["figures"] && isSpeed(figure["name"].view())) addFigure(figure);
    });
  });
  node["gpus"].forEachItem([&](const Element& gpu) {
    if (gpu["present"].isTrue())
      facts.serials[gpu["name"].text()]["serial"] =
          gpu[gpu["serial"].view().empty() ? "uuid" : "serial"].text();
  });
  return facts;
}

NodeFacts::Values partsIn(const Element& inventory) {
  NodeFacts::Values byName;
  inventory.forEachItem([&](const Element& parts) {
    std::map<std::string, std::string> values;
    parts["values"].forEachField([&](std::string_view name, const Element& value) {
      const auto attribute = attributeOf(parts["kind"].view(), name);
      values.emplace(attribute.words, valueInWords(attribute, value.text()));
    });
    const auto kind = parts["kind"].text();
    if (kind == kNodePart || kind == kCustomPart) byName[kind] = values;
    parts["names"].forEachItem([&](const Element& name) { byName[name.text()] = values; });
  });
  return byName;
}

Side sideIn(std::string report) {
  const kube::Document document{std::move(report)};
  const auto root = document.root();
  if (!root["nodes"] || !root["campaigns"]) throw std::runtime_error("it lacks the nodes or the campaigns");
  Side side;
  root["nodes"].forEachItem([&](const Element& node) { side[node["node"].text()] = factsOf(node); });
  root["inventory"]["types"].forEachItem([&](const Element& type) {
    type["variants"].forEachItem([&](const Element& variant) {
      const auto parts = partsIn(variant["parts"]);
      variant["nodes"].forEachItem([&](const Element& name) {
        if (const auto node = side.find(name.text()); node != side.end()) node->second.parts = parts;
      });
    });
  });
  return side;
}

}  // namespace

Side readSide(const std::string& name, const ClusterOptions& cluster) {
  std::error_code absent;
  const auto type = std::filesystem::status(name, absent).type();
  const bool exists =
      type != std::filesystem::file_type::not_found && type != std::filesystem::file_type::directory;
  if (!exists && name != "-" && !name.ends_with(".json")) {
    const auto sources = sourcesNamed(name, cluster);
    const auto merged = signOff(sources);
    return sideIn(reportAsJson(merged, Analysis{merged}));
  }
  auto source = readSource(name, kReportMebibytes);
  if (source.bytes.starts_with("\xEF\xBB\xBF")) source.bytes.erase(0, 3);
  try {
    return sideIn(std::move(source.bytes));
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{} is not the output of 'burnin report -o json': {}", source.name,
                                 printable(error.what())));
  }
}

}  // namespace burnin::cli
