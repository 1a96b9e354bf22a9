#pragma once

#include "cli/local/local_campaign.hpp"
#include "core/api/meta.hpp"
#include "core/api/result_document.hpp"

namespace burnin::cli {

/// One run of the worker, with its own verdict: limits are applied to a test's runs together.
struct RunOutcome {
  /// From 1.
  int lap = 1;
  /// Whether it was added because earlier ones broke a limit.
  bool isRepeat = false;
  Verdict verdict = Verdict::Inconclusive;
  std::string reason;
  Duration time{};
  std::map<std::string, double> measurements;
};

struct TestOutcome {
  std::string name;
  /// The last run's document, with the campaign's verdict and reason, and the findings of all runs.
  ResultDocument document{.verdict = Verdict::Untested};
  /// Of all its runs.
  std::optional<Duration> time;
  std::vector<RunOutcome> runs;
};

/// All that `burnin run` reports.
struct Outcome {
  std::string campaign;
  std::string node;
  uint64_t seed = 0;
  int gpus = 0;
  Verdict verdict = Verdict::Inconclusive;
  Cause cause;
  std::string hint;
  bool drill = false;
  std::vector<std::string> notes;
  std::vector<LeftOut> leftOut;
  Inventory inventory;
  /// One for each step of the local campaign, whether it ran or not.
  std::vector<TestOutcome> tests;
};

void printOutcome(const Outcome& outcome);
void printOutcomeAsJson(const Outcome& outcome, const nlohmann::json& saved);

}  // namespace burnin::cli
