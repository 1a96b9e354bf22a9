#include "core/formats/hpl_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <span>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

constexpr size_t kQuotedBytes = 300;
constexpr size_t kRowWords = 7;

bool contains(std::string_view line, std::string_view text) {
  return line.find(text) != std::string_view::npos;
}

// Launchers glue their prefixes to a line's first word: "[1,0]<stdout>:WC0".
std::string_view withoutPrefix(std::string_view word) { return word.substr(word.find_last_of(":]>|") + 1); }

bool isVariant(std::string_view word) {
  return word.size() > 2 && (word.starts_with("WR") || word.starts_with("WC")) &&
         std::isdigit(static_cast<unsigned char>(word[2])) != 0;
}

std::optional<HplRun> runAt(std::span<const std::string_view> words) {
  const auto variant = withoutPrefix(words[0]);
  if (!isVariant(variant)) return std::nullopt;
  const auto n = numberIn<int>(words[1]);
  const auto nb = numberIn<int>(words[2]);
  const auto p = numberIn<int>(words[3]);
  const auto q = numberIn<int>(words[4]);
  const auto seconds = numberIn<double>(words[5]);
  const auto gflops = numberIn<double>(words[6]);
  if (!n || !nb || !p || !q || !seconds || !gflops) return std::nullopt;
  return HplRun{std::string{variant}, {*n, *nb, *p, *q}, *seconds, *gflops};
}

std::optional<HplRun> runIn(std::string_view line) {
  const auto words = wordsOf(line);
  for (size_t first = 0; first + kRowWords <= words.size(); ++first) {
    if (auto run = runAt(std::span{words}.subspan(first, kRowWords))) return run;
  }
  return std::nullopt;
}

/// The number in "3 tests skipped", where `label` is " tests skipped"; 0 on any other line.
uint64_t countBefore(std::string_view line, std::string_view label) {
  const auto position = line.find(label);
  if (position == std::string_view::npos) return 0;
  const auto words = wordsOf(line.substr(0, position));
  return words.empty() ? 0 : numberIn<uint64_t>(withoutPrefix(words.back())).value_or(0);
}

}  // namespace

void HplLogReader::read(std::string_view line) {
  const auto plain = withoutColours(line);
  if (contains(plain, "||Ax-b||")) {
    readResidual(plain);
  } else if (contains(plain, " tests ") && !contains(plain, ">>>")) {
    readCount(plain);
  } else if (contains(plain, "End of Tests.")) {
    ended_ = true;
  } else if (contains(plain, "HPLinpack")) {
    ended_ = false;
  } else if (auto run = runIn(plain)) {
    runs_.push_back(std::move(*run));
    ended_ = false;
  } else if (firstError_.empty()) {
    // Netlib announces an error on one line and explains it on the next, between arrows.
    const auto start = std::min(plain.find("HPL ERROR:"), plain.find(">>> "));
    if (start != std::string::npos) firstError_ = head(plain.substr(start), kQuotedBytes);
  }
}

void HplLogReader::readResidual(std::string_view line) {
  const bool saysPassed = contains(line, "PASSED");
  if (!saysPassed && !contains(line, "FAILED")) return;
  const auto words = wordsOf(line.substr(line.rfind('=') + 1));
  const auto printed = words.empty() ? std::string_view{} : words.front();
  const auto residual = numberIn<double>(printed);
  const bool passed = saysPassed && std::isfinite(residual.value_or(0));
  if (!runs_.empty()) runs_.back().passed = passed;
  if (!passed && firstFailure_.empty()) {
    firstFailure_ = fmt::format("HPL's answer is wrong: the scaled residual is {}", head(printed, 40));
  }
}

void HplLogReader::readCount(std::string_view line) {
  countedPassed_ += countBefore(line, " tests completed and passed");
  countedSkipped_ += countBefore(line, " tests skipped");
  if (countBefore(line, " tests completed and failed") > 0 && firstFailure_.empty()) {
    firstFailure_ = "HPL counts a run that failed its residual check";
  }
}

std::optional<std::string> HplLogReader::whatIsMissing() const {
  if (countedSkipped_ > 0) return "HPL skipped a run";
  if (runs_.empty()) return "HPL printed no result";
  if (!ended_) return "HPL's output stops before its end";
  if (!std::ranges::all_of(runs_, &HplRun::passed)) return "HPL did not check a run's residual";
  if (countedPassed_ != runs_.size()) {
    return fmt::format("HPL counts {} passed runs but printed {}", countedPassed_, runs_.size());
  }
  return std::nullopt;
}

HplReport HplLogReader::report() const {
  if (!firstFailure_.empty()) return {HplStatus::Failed, runs_, firstFailure_};
  const auto missing = whatIsMissing();
  if (!missing) return {HplStatus::Passed, runs_};
  return {HplStatus::Incomplete, runs_,
          firstError_.empty() ? *missing : fmt::format("{} ({})", *missing, firstError_)};
}

}  // namespace burnin
