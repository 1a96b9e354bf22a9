#pragma once

#include "core/api/meta.hpp"
#include "core/api/result_document.hpp"

namespace burnin::cli {

struct TestOutcome {
  std::string name;
  /// The worker's document, with the campaign's verdict, reason and findings on top.
  ResultDocument document{.verdict = Verdict::Untested};
  std::optional<Duration> time;
};

/// A step that one machine cannot run.
struct LeftOut {
  std::string test;
  int groupSize = 0;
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
  /// One for each step of the local campaign, whether it ran or not.
  std::vector<TestOutcome> tests;
};

void printOutcome(const Outcome& outcome);
void printOutcomeAsJson(const Outcome& outcome);

}  // namespace burnin::cli
