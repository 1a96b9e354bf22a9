#include "cli/explain/explain.hpp"

#include <algorithm>
#include <utility>

#include "cli/cluster/records.hpp"
#include "cli/explain/readings.hpp"
#include "cli/output/json.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/merge.hpp"
#include "cli/report/scope.hpp"
#include "cli/report/sources.hpp"
#include "cli/report/tables.hpp"
#include "core/api/reasons.hpp"

namespace burnin::cli {
namespace {

/// The last that tested it. A retest is told with the campaign that it answers.
std::string lastCampaignOf(Cluster& cluster, const std::string& node) {
  const auto results = resultsOfNode(cluster, node);
  std::string best;
  std::pair<bool, bool> bestClaim;
  for (const auto& campaign : listCampaigns(cluster)) {
    const auto result = std::ranges::find(results, campaign.meta.uid,
                                          [](const Result& each) { return each.spec.campaignUid.text(); });
    if (result == results.end() || (campaign.spec && campaign.spec->isPartner(node))) continue;
    const std::pair claim{result->status.verdict != Verdict::Untested,
                          !campaign.spec || !campaign.spec->retest};
    if (claim < bestClaim) continue;
    best = campaign.meta.name;
    bestClaim = claim;
  }
  if (!best.empty()) return best;
  nodeNamed(cluster, node);
  throw UsageError(
      fmt::format("node {0} is in no campaign; if it is quarantined, 'burnin evidence {0}' tells why", node));
}

Sources sourcesAbout(const ExplainOptions& options) {
  if (!options.campaign.empty()) return sourcesNamed(options.campaign, options.cluster);
  Cluster cluster{options.cluster};
  return sourcesIn(cluster, {lastCampaignOf(cluster, options.node)});
}

std::string sentence(const std::string& text) { return text.ends_with('.') ? text : text + "."; }

std::string outcomeOf(const StepTally& step) {
  const auto name = stepInWords(step.test, step.groupSize);
  if (step.verdict == Verdict::Passed)
    return fmt::format("Test {} passed{}.", name,
                       step.passes > 1 ? fmt::format(" {} times", step.passes) : "");
  return sentence(fmt::format(
      "Test {} {} ({}): {}", name, step.verdict == Verdict::Failed ? "failed" : "was inconclusive",
      step.cause.reason,
      step.cause.message.empty() ? reasons::about(step.cause.reason).sentence : step.cause.message));
}

/// All but its figures.
std::vector<std::string> remarksOn(const StepTally& step, const StoredResult& result) {
  std::vector<std::string> remarks;
  if (!step.partners.empty())
    remarks.push_back(fmt::format("Its last run was with {}.", joined(step.partners, ", ")));
  const auto agreement = step.fingerprints ? step.fingerprints->agreement : Agreement::Pending;
  if (agreement == Agreement::Agreed && step.verdict == Verdict::Passed)
    remarks.emplace_back("It computed the same results as like nodes.");
  if (agreement == Agreement::NoPeers)
    remarks.emplace_back(
        "No like node did the same work, so its results were checked only on the node itself.");
  for (const auto& [finding, test, groupSize] : result.findings) {
    if (test != step.test || groupSize != step.groupSize ||
        step.cause.message.find(finding.message) != std::string::npos)
      continue;
    remarks.push_back(
        sentence(fmt::format("{}{}: {}", finding.severity == Severity::Warn ? "Warning" : "Fault",
                             finding.device.empty() ? "" : " on " + finding.device, finding.message)));
  }
  return remarks;
}

std::vector<std::string> remarksOn(const NodeSignOff& node, const Analysis& analysis) {
  std::vector<std::string> remarks;
  if (node.drill) remarks.emplace_back(kDrillNote);
  for (const auto* gpu : node.gpus) {
    if (gpu->failedIn == node.name)
      remarks.push_back(fmt::format("At fault: {}, {}{}.", gpu->identity.name, gpu->label(),
                                    gpu->isNowIn(node.name) ? "" : ", which has been removed"));
  }
  const auto differences = analysis.inventory.sentencesOn(node);
  std::ranges::transform(differences, std::back_inserter(remarks), sentence);
  for (const auto& type : analysis.inventory.types) {
    if (differences.empty() && type.nodes.size() > 1 && std::ranges::count(type.nodes, &node) > 0)
      remarks.push_back(
          fmt::format("Its parts and versions are the usual ones of {} like nodes.", type.nodes.size()));
  }
  for (const auto& skip : skipsOf(node))
    remarks.push_back(sentence(fmt::format("Test {} was skipped: {}", skip.test, skip.why)));
  for (const auto& later : node.laterFailures)
    remarks.push_back(sentence(
        fmt::format("It later failed campaign {} ({}): {}", later.campaign, later.reason, later.message)));
  for (const auto& [time, reason] : node.releases)
    remarks.push_back(sentence(fmt::format("A person released it on {}: {}", formatMinute(time), reason)));
  for (const auto& note : node.notes) remarks.push_back(sentence("Note: " + note));
  if (node.verdict == Verdict::Failed && !node.quarantinedFor.empty())
    remarks.emplace_back("It is quarantined.");
  return remarks;
}

/// Each is what it is for, and a command.
std::vector<std::pair<std::string, std::string>> nextStepsFor(const NodeSignOff& node) {
  const auto& first = node.attempts.front();
  if (first.live == nullptr || node.cause.reason == reasons::kInProgress) return {};
  const bool hasFailed = node.verdict == Verdict::Failed || !node.quarantinedFor.empty();
  std::vector<std::pair<std::string, std::string>> steps{
      {"What its tests printed", "burnin logs " + node.name}};
  if (hasFailed) steps.emplace_back("For the supplier", "burnin evidence " + node.name);
  if (hasFailed || node.verdict != Verdict::Passed)
    steps.emplace_back("Once the cause is fixed",
                       fmt::format("burnin retest {} --campaign {} --wait", node.name, first.name()));
  return steps;
}

struct Explanation {
  const Report& report;
  const Analysis& analysis;
  const NodeSignOff& node;

  std::vector<Reading> readings(const Attempt& attempt, const StepTally& step) const {
    return readingsOf(*report.sources, analysis, node, attempt, step);
  }
};

void printAttempt(const Console& console, const Explanation& explanation, const Attempt& attempt) {
  console.print();
  console.print({{"Campaign " + attempt.name(), Style::Heading},
                 ", " + formatMinute(attempt.campaign->began()) + ": ",
                 spanOf(attempt.verdict()),
                 attempt.clearedBy.empty() ? "" : ", and cleared by " + attempt.clearedBy});
  for (const auto& step : attempt.result->status.runs) {
    console.print(
        {"  ", {outcomeOf(step), step.verdict == Verdict::Passed ? Style::Plain : styleOf(step.verdict)}});
    for (const auto& remark : remarksOn(step, *attempt.result)) console.print({"    ", remark});
    for (const auto& reading : explanation.readings(attempt, step)) {
      const auto* indent = "    ";
      for (const auto& said : reading.sentences()) console.print({std::exchange(indent, "      "), said});
    }
  }
}

void printExplanation(const Explanation& explanation) {
  const auto& [report, analysis, node] = explanation;
  const Console console{stdout};
  console.print({{node.name, Style::Heading},
                 " ",
                 spanOf(node.verdict),
                 fmt::format("{}: {}", node.verdict == Verdict::Passed ? "" : " (" + node.cause.reason + ")",
                             node.cause.message)});
  for (const auto& attempt : node.attempts) printAttempt(console, explanation, attempt);
  const auto remarks = remarksOn(node, analysis);
  if (!remarks.empty()) console.print();
  for (const auto& remark : remarks) console.print({remark});
  const auto steps = nextStepsFor(node);
  if (!steps.empty()) console.print();
  for (const auto& [purpose, command] : steps) console.print({purpose + ": ", command});
}

json attemptAsJson(const Explanation& explanation, const Attempt& attempt) {
  const auto step = [&](const StepTally& each) {
    return json::object({{"test", each.test},
                         {"groupSize", each.groupSize},
                         {"verdict", nameOf(each.verdict)},
                         {"message", outcomeOf(each)},
                         {"remarks", remarksOn(each, *attempt.result)},
                         {"figures", arrayOf(explanation.readings(attempt, each),
                                             [](const Reading& reading) { return reading.asJson(); })}});
  };
  return {{"campaign", attempt.name()},
          {"verdict", nameOf(attempt.verdict())},
          {"tests", arrayOf(attempt.result->status.runs, step)}};
}

json explanationAsJson(const Explanation& explanation) {
  const auto& node = explanation.node;
  return {{"node", node.name},
          {"verdict", nameOf(node.verdict)},
          {"reason", node.cause.reason},
          {"message", node.cause.message},
          {"quarantinedFor", node.quarantinedFor},
          {"results",
           arrayOf(node.attempts, [&](const Attempt& each) { return attemptAsJson(explanation, each); })},
          {"remarks", remarksOn(node, explanation.analysis)},
          {"commands", arrayOf(nextStepsFor(node), [](const auto& step) { return step.second; })}};
}

}  // namespace

ExitCode explain(const ExplainOptions& options) {
  const auto sources = sourcesAbout(options);
  const auto merged = signOff(sources);
  const auto node = std::ranges::find(merged.nodes, options.node, &NodeSignOff::name);
  if (node == merged.nodes.end())
    throw UsageError(printable(fmt::format("{} has no result of node '{}'", merged.title(), options.node)));
  const Analysis analysis{merged};
  const Explanation explanation{merged, analysis, *node};
  options.format == Format::Json ? printJson(explanationAsJson(explanation)) : printExplanation(explanation);
  return node->verdict == Verdict::Passed && !node->quarantinedFor.empty() ? ExitCode::Inconclusive
                                                                           : exitCodeOf(node->verdict);
}

}  // namespace burnin::cli
