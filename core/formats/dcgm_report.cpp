#include "core/formats/dcgm_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/formats/lines.hpp"

namespace burnin {
namespace {

void addBounded(std::set<int64_t>& numbers, int64_t number) {
  if (numbers.size() < DcgmReport::kMaxEntries) numbers.insert(number);
}

DcgmFailure failureOf(const std::string& test, const DcgmEntry& entry, const DcgmMessage& message) {
  return {test, entry.gpus, message.errorId, message.text, blameForDcgm(test, message.errorId, message.text)};
}

void addFailure(DcgmFailure failure, DcgmReport& report) {
  // A test's summary repeats its GPUs' errors.
  const bool repeated = std::ranges::any_of(report.failures, [&](const DcgmFailure& other) {
    return other.test == failure.test && other.errorId == failure.errorId &&
           other.message == failure.message && (failure.gpus.empty() || other.gpus == failure.gpus);
  });
  report.status = LogStatus::Failed;
  report.blame = std::min(report.blame, failure.blame);
  for (const auto gpu : failure.gpus) addBounded(report.failedGpus, gpu);
  if (failure.errorId != 0) addBounded(report.errorIds, failure.errorId);
  if (!repeated && report.failures.size() < DcgmReport::kMaxEntries)
    report.failures.push_back(std::move(failure));
}

void addFailures(const DcgmTestOutput& test, DcgmReport& report) {
  const auto add = [&](const DcgmEntry& entry, const std::vector<DcgmMessage>& messages) {
    if (messages.empty()) addFailure(failureOf(test.name, entry, {}), report);
    for (const auto& message : messages) addFailure(failureOf(test.name, entry, message), report);
  };
  const auto summary = test.summary.value_or(DcgmEntry{});
  bool anyFailed = false;
  for (const auto& entry : test.entries) {
    if (entry.result != DcgmResult::Fail) continue;
    anyFailed = true;
    // An error that belongs to no GPU is only in the summary, and leaves each GPU a bare Fail.
    add(entry, entry.messages.empty() ? summary.messages : entry.messages);
  }
  if (summary.result == DcgmResult::Fail && !(anyFailed && summary.messages.empty()))
    add(summary, summary.messages);
}

void addEntry(const DcgmTestOutput& test, const DcgmEntry& entry, DcgmReport& report) {
  if (entry.result == DcgmResult::Skip) return;
  for (const auto gpu : entry.gpus) addBounded(report.testedGpus, gpu);
  // The checks of the software only advise in this way.
  if (entry.result != DcgmResult::Pass || test.software || report.errorInAPass) return;
  const auto error = std::ranges::find_if(entry.messages, [](const DcgmMessage& message) {
    return message.errorId != 0 || dcgmErrorIn(message.text) != 0;
  });
  if (error != entry.messages.end()) report.errorInAPass = failureOf(test.name, entry, *error);
}

}  // namespace

std::string_view nameOf(DcgmResult result) {
  constexpr std::array<std::string_view, 4> kNames{"Skip", "Pass", "Warn", "Fail"};
  return kNames.at(static_cast<size_t>(result));
}

std::string DcgmFailure::describe() const {
  return fmt::format("{} failed{}{}", test, message.empty() ? "" : ": ", message);
}

std::optional<DcgmResult> dcgmResultNamed(std::string status) {
  for (auto& letter : status) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (status == "pass") return DcgmResult::Pass;
  if (status == "fail") return DcgmResult::Fail;
  if (status == "warn") return DcgmResult::Warn;
  if (status == "skip" || status == "not run" || status == "not_run") return DcgmResult::Skip;
  return std::nullopt;
}

std::set<int64_t> gpusInList(std::string list) {
  std::set<int64_t> gpus;
  std::ranges::replace(list, ',', ' ');
  for (const auto word : wordsOf(list)) {
    if (const auto gpu = numberIn<int64_t>(word)) addBounded(gpus, *gpu);
  }
  return gpus;
}

void DcgmReport::noteGap(std::string_view gap) {
  if (problem.empty()) problem = gap;
}

void addDcgmTest(const DcgmTestOutput& test, DcgmReport& report) {
  auto entries = test.entries;
  if (test.summary) entries.push_back(*test.summary);
  if (entries.empty()) return report.noteGap(fmt::format("DCGM's test '{}' has no result", test.name));
  addFailures(test, report);
  for (const auto& entry : entries) addEntry(test, entry, report);

  const auto worst = std::ranges::max(entries, {}, &DcgmEntry::result).result;
  if (const auto known = std::ranges::find(report.tests, test.name, &DcgmTest::name);
      known != report.tests.end()) {
    known->result = std::max(known->result, worst);
  } else if (report.tests.size() < DcgmReport::kMaxEntries) {
    report.tests.push_back({test.name, worst, test.software});
  }
}

}  // namespace burnin
