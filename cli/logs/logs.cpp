#include "cli/logs/logs.hpp"

#include <algorithm>
#include <sstream>
#include <thread>
#include <utility>

#include "cli/cluster/records.hpp"
#include "cli/logs/pod_log.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/json.hpp"
#include "cli/output/words.hpp"
#include "core/formats/credentials.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

/// Without its results.
StoredCampaign campaignToShow(Cluster& cluster, const LogsOptions& options) {
  const auto campaigns = listCampaigns(cluster);
  if (!options.campaign.empty()) return campaignNamed(campaigns, options.campaign);
  const StoredCampaign* best = nullptr;
  std::tuple<bool, bool, bool> bestClaim;
  const auto results = resultsOfNode(cluster, options.node);
  for (const auto& campaign : campaigns) {
    const auto result = std::ranges::find(results, campaign.meta.uid,
                                          [](const Result& each) { return each.spec.campaignUid.text(); });
    if (result == results.end()) continue;
    const auto& status = result->status;
    const bool isOwn = campaign.spec && !campaign.spec->isPartner(options.node);
    const bool hasRun = options.test.empty()
                            ? status.runsStarted > 0
                            : std::ranges::count(status.runs, options.test, &StepTally::test) > 0;
    const std::tuple claim{status.current && (options.test.empty() || status.current->test == options.test),
                           options.follow && !status.verdict, isOwn && hasRun};
    if (best != nullptr && claim < bestClaim) continue;
    best = &campaign;
    bestClaim = claim;
  }
  if (best != nullptr) return *best;
  nodeNamed(cluster, options.node);
  throw UsageError(fmt::format(
      "node {0} is in no campaign; if it is quarantined, 'burnin evidence {0}' has the end of its log",
      options.node));
}

void requireTest(const Campaign& campaign, const std::string& test) {
  if (test.empty() || !campaign.spec) return;
  std::vector<std::string> known;
  for (const auto& step : campaign.spec->steps) {
    if (std::ranges::count(known, step.test->name) == 0) known.push_back(step.test->name);
  }
  if (std::ranges::count(known, test) == 0)
    throw UsageError(printable(fmt::format("campaign {} has no test '{}'; it has {}", campaign.meta.name,
                                           test, joined(known, ", "))));
}

/// The worker's last line is its result, for programs.
std::string forPeople(const std::string& line) {
  if (!line.starts_with('{')) return withoutColours(line);
  try {
    const auto document = parseDocument(line);
    return std::string{nameOf(document.verdict)} + (document.message.empty() ? "" : ": " + document.message);
  } catch (const std::invalid_argument&) {
    return withoutColours(line);
  }
}

/// Shows each output once, however often it looks.
class LogView {
 public:
  LogView(Cluster& cluster, const LogsOptions& options, StoredCampaign campaign)
      : cluster_(cluster), options_(options), campaign_(std::move(campaign)) {}

  /// False once no more can come.
  bool look() {
    campaign_.results.clear();
    loadResultOf(cluster_, campaign_, options_.node, Depth::Outputs);
    if (campaign_.results.empty())
      throw UsageError(
          printable(fmt::format("campaign {} has no result of node {}", campaign_.meta.name, options_.node)));
    const auto& result = campaign_.results.front();
    std::for_each(result.outputs.rbegin(), result.outputs.rend(),
                  [this](const StoredOutput& each) { showPast(each); });
    // An earlier release kept only this.
    if (outputs_.empty() && !result.log.empty() && !result.status.runs.empty())
      showPast({result.status.runs.back().test, result.status.runs.back().groupSize, result.log});
    if (result.status.current) showRunning(*result.status.current);
    return !result.status.verdict || result.status.current;
  }

  void finish() const {
    if (outputs_.empty())
      printNote(fmt::format("campaign {} has no output of {}", campaign_.meta.name, options_.node));
    if (options_.format != Format::Json) return;
    const auto output = [](const auto& each) {
      return json::object({{"test", each.test},
                           {"groupSize", each.groupSize},
                           {"running", each.isRunning},
                           {"text", each.text}});
    };
    printJson(
        {{"node", options_.node}, {"campaign", campaign_.meta.name}, {"logs", arrayOf(outputs_, output)}});
  }

 private:
  /// Its text is kept only for JSON.
  struct Shown : StoredOutput {
    bool isRunning = false;
  };

  bool isWanted(const std::string& test) const { return options_.test.empty() || test == options_.test; }

  void showPast(const StoredOutput& output) {
    const auto isIt = [&](const Shown& each) {
      return each.test == output.test && each.groupSize == output.groupSize;
    };
    if (!isWanted(output.test) || std::ranges::any_of(outputs_, isIt)) return;
    begin({{output.test, output.groupSize}, false});
    std::istringstream lines(output.text);
    for (std::string line; std::getline(lines, line);) add(line);
  }

  void showRunning(const CurrentRun& run) {
    if (!isWanted(run.test) || run.name == lastRun_) return;
    const bool hasStarted = readRunLog(cluster_, run.name, options_.follow, [&](std::string line) {
      if (std::exchange(lastRun_, run.name) != run.name) begin({{run.test, run.groupSize}, true});
      add(std::move(line));
    });
    if (!hasStarted && !options_.follow)
      printNote(fmt::format("the pod of test {} has not started", run.test));
  }

  void begin(const Shown& output) {
    if (options_.format == Format::Table) {
      if (!outputs_.empty()) console_.print();
      console_.print(
          {{fmt::format("==> {} in campaign {}, {}", stepInWords(output.test, output.groupSize),
                        campaign_.meta.name, output.isRunning ? "running" : "the end of its last run"),
            Style::Heading}});
    }
    outputs_.push_back(output);
  }

  void add(std::string line) {
    if (line.ends_with('\r')) line.pop_back();
    line = forPeople(line);
    hideCredentials(line, campaign_.secrets);
    if (options_.format == Format::Json) {
      outputs_.back().text.append(line).push_back('\n');
      return;
    }
    console_.print({line});
    std::fflush(stdout);
  }

  Cluster& cluster_;
  const LogsOptions& options_;
  StoredCampaign campaign_;
  Console console_{stdout};
  std::vector<Shown> outputs_;
  std::string lastRun_;
};

}  // namespace

ExitCode logs(const LogsOptions& options) {
  if (options.follow && options.format == Format::Json)
    throw UsageError("--follow prints text; leave out -o json");
  Cluster cluster{options.cluster};
  auto campaign = campaignToShow(cluster, options);
  requireTest(campaign, options.test);
  LogView view{cluster, options, std::move(campaign)};
  for (bool wasUnreachable = false;; std::this_thread::sleep_for(std::chrono::seconds{1})) {
    try {
      if (!view.look() || !options.follow) break;
      wasUnreachable = false;
    } catch (const Unreachable& outage) {
      if (!options.follow) throw;
      if (!std::exchange(wasUnreachable, true)) printNote(std::string{outage.what()} + "; still trying");
    }
  }
  view.finish();
  return ExitCode::Passed;
}

}  // namespace burnin::cli
