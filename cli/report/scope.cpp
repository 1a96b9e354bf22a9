#include "cli/report/scope.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/json.hpp"
#include "cli/report/facts.hpp"
#include "core/api/reasons.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMostNodesInRow = 4;

std::string whySkipped(const Test& test, const StoredResult& result) {
  for (const auto& stored : result.findings) {
    const auto& message = stored.finding.message;
    // It begins "test NAME was skipped: ".
    if (stored.test == test.name && stored.finding.reason == reasons::kTestSkipped &&
        message.find(": ") != std::string::npos)
      return message.substr(message.find(": ") + 2);
  }
  if (test.medium == Medium::NVLink) return "the node shares no NVLink domain with another";
  if (test.testsAdapters && test.asks.wantsTcp()) return "the campaign asks for TCP";
  return "the node has no hardware for this test";
}

template <typename Item>
std::map<Item, std::vector<std::string>> nodesByItem(const Report& report,
                                                     std::vector<Item> (*itemsOf)(const NodeSignOff&)) {
  std::map<Item, std::vector<std::string>> nodes;
  for (const auto& node : report.nodes) {
    for (const auto& item : itemsOf(node)) nodes[item].push_back(node.name);
  }
  return nodes;
}

std::string nodesCell(const Report& report, const std::vector<std::string>& nodes) {
  return nodes.size() > 1 && nodes.size() == report.nodes.size() ? fmt::format("all {}", nodes.size())
                                                                 : listed(nodes, kMostNodesInRow);
}

std::string nameOfTransport(const Transport& transport) {
  return transport.name.empty() ? "not reported" : transport.name;
}

}  // namespace

std::vector<Skip> skipsOf(const NodeSignOff& node) {
  std::vector<Skip> skips;
  for (const auto& attempt : node.attempts) {
    if (!attempt.ofThisMachine || !attempt.campaign->spec) continue;
    const auto& status = attempt.result->status;
    for (const auto& step : attempt.campaign->spec->steps) {
      const auto& test = *step.test;
      const bool ran = std::ranges::count(status.runs, test.name, &StepTally::test) > 0;
      const bool isSkipped =
          !ran && (attempt.ended(Verdict::Passed) || std::ranges::count(status.skipped, test.name) > 0);
      if (ran || isSkipped) std::erase_if(skips, [&](const Skip& skip) { return skip.test == test.name; });
      if (isSkipped) skips.push_back({test.name, whySkipped(test, *attempt.result)});
    }
  }
  return skips;
}

std::vector<Transport> transportsOf(const NodeSignOff& node) {
  std::vector<Transport> transports;
  for (const auto& attempt : node.attempts) {
    std::set<std::string_view> renewed;
    for (const auto& run : attempt.result->status.runs) {
      if (!attempt.ofThisMachine || run.groupSize == 1) continue;
      if (renewed.insert(run.test).second)
        std::erase_if(transports, [&](const Transport& each) { return each.test == run.test; });
      auto traits = *run.traits;
      const Transport transport{run.test, traits["transport"], traits["adapters"]};
      if (std::ranges::count(transports, transport) == 0) transports.push_back(transport);
    }
  }
  return transports;
}

std::string inWords(const Skip& skip) { return skip.test + ": " + skip.why; }

std::string inWords(const Transport& transport) {
  return transport.test + ": " + nameOfTransport(transport) +
         (transport.adapters.empty() ? "" : " on " + transport.adapters);
}

Table skipTable(const Report& report) {
  Table table{.columns = {{"TEST"}, {"NODES"}, {"WHY"}}};
  for (const auto& [skip, nodes] : nodesByItem(report, skipsOf))
    table.rows.push_back({{skip.test, Style::Doubtful}, nodesCell(report, nodes), skip.why});
  return table;
}

Table transportTable(const Report& report) {
  Table table{.columns = {{"TEST"}, {"TRANSPORT"}, {"ADAPTERS"}, {"NODES"}}};
  for (const auto& [transport, nodes] : nodesByItem(report, transportsOf))
    table.rows.push_back(
        {transport.test, nameOfTransport(transport), transport.adapters, nodesCell(report, nodes)});
  return table;
}

json skipsAsJson(const Report& report) {
  return arrayOf(nodesByItem(report, skipsOf), [](const auto& entry) {
    return json::object({{"test", entry.first.test}, {"message", entry.first.why}, {"nodes", entry.second}});
  });
}

json transportsAsJson(const Report& report) {
  return arrayOf(nodesByItem(report, transportsOf), [](const auto& entry) {
    const auto& [test, name, adapters] = entry.first;
    return json::object(
        {{"test", test}, {"transport", name}, {"adapters", adapters}, {"nodes", entry.second}});
  });
}

}  // namespace burnin::cli
