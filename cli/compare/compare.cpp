#include "cli/compare/compare.hpp"

#include "cli/compare/side.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/json.hpp"

namespace burnin::cli {
namespace {

constexpr const char* kAbsent = "absent";

struct Change {
  /// verdict, figure or part.
  const char* kind;
  std::string what;
  std::string before;
  std::string after;
  std::optional<double> percent;
  /// The test was set up otherwise, which may be all that changed.
  bool hasOtherSettings = false;
};

std::string verdictOf(const NodeFacts* node) {
  if (node == nullptr) return kAbsent;
  return std::string{nameOf(node->verdict)} +
         (node->verdict == Verdict::Passed ? "" : " (" + node->reason + ")");
}

void addFigures(std::vector<Change>& changes, const NodeFacts& before, const NodeFacts& after) {
  for (const auto& [key, old] : before.figures) {
    const auto now = after.figures.find(key);
    if (now == after.figures.end() || now->second == old ||
        std::abs(now->second - old) < kUsualWarning * std::abs(old))
      continue;
    const auto& [test, groupSize, name] = key;
    const bool hasOtherSettings = before.settings.contains(test) && after.settings.contains(test) &&
                                  before.settings.at(test) != after.settings.at(test);
    changes.push_back({"figure", fmt::format("{} of {}", name, stepInWords(test, groupSize)),
                       formatFigure(name, old), formatFigure(name, now->second),
                       old == 0 ? std::nullopt : std::optional{100 * (now->second - old) / std::abs(old)},
                       hasOtherSettings});
  }
}

/// A side that did not look at the node's parts says nothing of them.
void addParts(std::vector<Change>& changes, const NodeFacts::Values& before, const NodeFacts::Values& after,
              bool areWhole) {
  for (const auto& [part, values] : before) {
    const auto now = after.find(part);
    if (now == after.end()) {
      if (areWhole && part != kCustomPart) changes.push_back({"part", part, "present", kAbsent});
      continue;
    }
    for (const auto& [name, old] : values) {
      const auto value = now->second.find(name);
      if (value != now->second.end() && value->second != old)
        changes.push_back(
            {"part", part == kNodePart ? name : fmt::format("{} {}", part, name), old, value->second});
    }
  }
  for (const auto& [part, values] : after) {
    if (areWhole && part != kCustomPart && !before.contains(part))
      changes.push_back({"part", part, kAbsent, "present"});
  }
}

std::vector<Change> changesOf(const NodeFacts* before, const NodeFacts* after) {
  std::vector<Change> changes;
  if (verdictOf(before) != verdictOf(after))
    changes.push_back({"verdict", "verdict", verdictOf(before), verdictOf(after)});
  if (before == nullptr || after == nullptr) return changes;
  addFigures(changes, *before, *after);
  addParts(changes, before->serials, after->serials, false);
  addParts(changes, before->parts, after->parts,
           before->parts.contains(kNodePart) && after->parts.contains(kNodePart));
  return changes;
}

struct Differences {
  std::map<std::string, std::vector<Change>, NaturalOrder> byNode;
  size_t nodes = 0;
  /// What the second says of the nodes that it newly fails or no longer passes.
  std::set<Verdict> setbacks;
};

Differences differencesBetween(const Side& before, const Side& after) {
  std::map<std::string, std::pair<const NodeFacts*, const NodeFacts*>> pairs;
  for (const auto& [name, facts] : before) pairs[name].first = &facts;
  for (const auto& [name, facts] : after) pairs[name].second = &facts;
  Differences differences{.nodes = pairs.size()};
  for (const auto& [name, pair] : pairs) {
    const auto [old, now] = pair;
    if (auto changes = changesOf(old, now); !changes.empty()) differences.byNode[name] = std::move(changes);
    const auto was = old == nullptr ? Verdict::Untested : old->verdict;
    const auto is = now == nullptr ? Verdict::Untested : now->verdict;
    if (was != is && (is == Verdict::Failed || was == Verdict::Passed)) differences.setbacks.insert(is);
  }
  return differences;
}

void printDifferences(const Differences& differences, const CompareOptions& options) {
  Table table{
      .columns = {
          {"NODE"}, {"WHAT CHANGED"}, {"IN " + options.before}, {"IN " + options.after}, {"CHANGE", true}}};
  for (const auto& [node, changes] : differences.byNode) {
    for (const auto& change : changes) {
      table.rows.push_back({&change == changes.data() ? node : "",
                            change.what + (change.hasOtherSettings ? ", with other settings" : ""),
                            change.before, change.after,
                            change.percent ? fmt::format("{:+.1f}%", *change.percent) : ""});
    }
  }
  const Console console{stdout};
  if (!table.rows.empty()) {
    printTable(console, table);
    console.print();
  }
  console.print(
      {fmt::format("{} of {} changed. Measurements that moved by less than {:g}% are left out.",
                   differences.byNode.size(), counted(differences.nodes, "node"), 100 * kUsualWarning)});
}

json differencesAsJson(const Differences& differences, const CompareOptions& options) {
  const auto change = [](const Change& each) {
    return json::object({{"kind", each.kind},
                         {"what", each.what},
                         {"before", each.before},
                         {"after", each.after},
                         {"percent", orNull(each.percent)},
                         {"otherSettings", each.hasOtherSettings}});
  };
  const auto node = [&](const auto& entry) {
    return json::object({{"node", entry.first}, {"changes", arrayOf(entry.second, change)}});
  };
  return {{"before", options.before},
          {"after", options.after},
          {"nodeCount", differences.nodes},
          {"changed", arrayOf(differences.byNode, node)}};
}

}  // namespace

ExitCode compare(const CompareOptions& options) {
  const auto before = readSide(options.before, options.cluster);
  const auto differences = differencesBetween(before, readSide(options.after, options.cluster));
  options.format == Format::Json ? printJson(differencesAsJson(differences, options))
                                 : printDifferences(differences, options);
  if (differences.setbacks.contains(Verdict::Failed)) return ExitCode::Failed;
  return differences.setbacks.empty() ? ExitCode::Passed : ExitCode::Inconclusive;
}

}  // namespace burnin::cli
