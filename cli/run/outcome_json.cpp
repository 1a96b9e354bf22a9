#include "cli/output/json.hpp"
#include "cli/output/parts.hpp"
#include "cli/run/outcome.hpp"

namespace burnin::cli {
namespace {

/// The worker's own format, with every list present.
json toJson(const TestOutcome& test) {
  auto object = json::parse(formatDocument(test.document));
  object.erase("schema");
  object["name"] = test.name;
  object.emplace("message", "");
  object.emplace("findings", json::array());
  object.emplace("devices", json::array());
  for (auto& finding : object["findings"]) finding.emplace("severity", "Fail");
  if (test.time) object["seconds"] = std::chrono::duration<double>(*test.time).count();
  object["runs"] = json::array();
  for (const auto& run : test.runs) {
    object["runs"].push_back({{"lap", run.lap},
                              {"repeat", run.isRepeat},
                              {"verdict", nameOf(run.verdict)},
                              {"reason", run.reason},
                              {"seconds", std::chrono::duration<double>(run.time).count()},
                              {"measurements", run.measurements}});
  }
  return object;
}

}  // namespace

void printOutcomeAsJson(const Outcome& outcome, const json& saved) {
  // The seed is text, because many readers of JSON round large numbers.
  json object{{"campaign", outcome.campaign},
              {"node", outcome.node},
              {"seed", std::to_string(outcome.seed)},
              {"gpus", outcome.gpus},
              {"verdict", nameOf(outcome.verdict)},
              {"reason", outcome.cause.reason},
              {"message", outcome.cause.message},
              {"drill", outcome.drill},
              {"notes", outcome.notes},
              {"inventory", partsAsJson(outcome.inventory)},
              {"saved", saved},
              {"leftOut", json::array()},
              {"tests", json::array()}};
  if (!outcome.hint.empty()) object["hint"] = outcome.hint;
  for (const auto& [test, groupSize, isLadder] : outcome.leftOut) {
    object["leftOut"].push_back({{"test", test}, {"groupSize", groupSize}});
  }
  for (const auto& test : outcome.tests) object["tests"].push_back(toJson(test));
  printJson(object);
}

}  // namespace burnin::cli
