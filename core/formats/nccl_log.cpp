#include "core/formats/nccl_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

using Words = std::span<const std::string_view>;

/// Time, algorithm bandwidth, bus bandwidth and wrong values; out of place, then in place.
constexpr size_t kHalfWords = 4;
constexpr size_t kMaxNameBytes = 60;

bool isType(std::string_view word) {
  constexpr auto kStems =
      std::to_array<std::string_view>({"float", "half", "double", "int", "uint", "bfloat", "f8e", "fp8"});
  return std::ranges::any_of(kStems, [&](auto stem) { return word.starts_with(stem); });
}

bool isDecimal(std::string_view word) {
  return hasText(word, ".") && word.find_first_not_of("0123456789.") == std::string_view::npos &&
         numberIn<double>(word);
}

/// Columns differ between versions and collectives, so a half is known by its shape.
bool startsWithHalf(Words words) {
  return words.size() >= kHalfWords && numberIn<double>(words[0]) && isDecimal(words[1]) &&
         isDecimal(words[2]) && !isDecimal(words[3]);
}

/// With -I, each half is followed by three times and their spread. That is a decimal, which wrong values
/// never are.
bool startsWithIterations(Words words) {
  return words.size() >= kHalfWords && isDecimal(words[3]) &&
         std::ranges::all_of(words.first(3), [](auto word) { return numberIn<double>(word).has_value(); });
}

/// In "-1 20.5 50.00 75" the root looks like a time, and what is left of a bandwidth like wrong values.
bool mayBeCutAfterRoot(Words words) {
  return numberIn<int64_t>(words[0]) && (words.size() == kHalfWords || !numberIn<double>(words[kHalfWords]));
}

/// Where a row's type is; it follows the size and the count.
std::optional<size_t> typeIn(Words words) {
  for (size_t i = 2; i < words.size(); ++i) {
    if (isType(words[i]) && numberIn<uint64_t>(words[i - 1]) &&
        numberIn<uint64_t>(withoutPrefix(words[i - 2])))
      return i;
  }
  return std::nullopt;
}

bool isError(std::string_view line) {
  return hasText(line, "Test NCCL failure") || hasText(line, "Test CUDA failure") ||
         (hasText(line, ": Test failure ") && hasText(line, ".cu:"));
}

}  // namespace

void NcclLogReader::read(std::string_view line) {
  json_.read(line, {[this](const nlohmann::json& document) { readDocument(document); },
                    [this](std::string_view why) { noteLostDocument(why); }});
  readText(line);
}

void NcclLogReader::readText(std::string_view line) {
  const auto plain = withoutColours(line);
  endsInAverage_ = false;
  // Apart from the rest, since NCCL's log can land in the middle of any line.
  network_.read(plain);
  if (hasText(plain, "nccl-tests version") && hasText(plain, "nccl-headers")) {
    enter(Stage::Version);
  } else if (hasText(plain, "Collective test starting")) {
    enter(Stage::Name);
    current_.test.name = head(wordAfter(plain, "starting:"), kMaxNameBytes);
  } else if (hasText(plain, "nThread ") && hasText(plain, "nGpus ")) {
    enter(Stage::Settings);
  } else if (hasText(plain, "algbw") && hasText(plain, "busbw") && hasText(plain, "count")) {
    enter(Stage::Table);
    if (hasText(plain, "#wrong") || hasText(plain, " error")) current_.countsWrong = hasText(plain, "#wrong");
  } else if (hasText(plain, "Out of bounds values")) {
    readWrongCount(textAfter(plain, "Out of bounds values"));
  } else if (hasText(plain, "Avg bus bandwidth")) {
    readAverage(textAfter(plain, "Avg bus bandwidth"));
  } else if (hasText(plain, "Collective test concluded")) {
    enter(Stage::Concluded);
  } else if (hasText(plain, "Rank ") && hasText(plain, " Pid ")) {
    readRank(plain);
  } else {
    if (isError(plain)) recognised_ = sawError_ = true;
    causes_.read(plain);
    readRow(plain);
  }
}

void NcclLogReader::noteUnfinishedLine() {
  if (endsInAverage_) current_.test.avgBusBandwidth.reset();
}

void NcclLogReader::enter(Stage stage) {
  recognised_ = true;
  if (stage < current_.stage || (stage == current_.stage && stage != Stage::Table)) endTest();
  current_.stage = stage;
}

void NcclLogReader::readRank(std::string_view line) {
  const auto rank = numberIn<uint32_t>(wordAfter(line, "Rank "));
  if (!rank || !hasText(line, " device ")) return;
  if (current_.stage != Stage::Settings) enter(Stage::Settings);
  current_.test.ranks = std::max(current_.test.ranks.value_or(0), uint64_t{*rank} + 1);
  addHost(report_.hosts, wordAfter(textAfter(line, " Pid "), " on "));
}

void NcclLogReader::readRow(std::string_view line) {
  const bool mayHaveType = hasText(line, "float") || hasText(line, "int") || hasText(line, "half") ||
                           hasText(line, "double") || hasText(line, "f8e") || hasText(line, "fp8");
  if (!mayHaveType && current_.halvesDue == 0) return;
  const auto words = wordsOf(line);
  const auto type = typeIn(words);
  auto rest = Words{words}.subspan(type.value_or(0));
  auto halvesDue = type ? 2 : current_.halvesDue;
  const auto bytes = type ? *numberIn<uint64_t>(withoutPrefix(words[*type - 2])) : current_.rowBytes;
  while (halvesDue > 0 && !rest.empty()) {
    const bool found = startsWithHalf(rest) && !(type && halvesDue == 2 && mayBeCutAfterRoot(rest));
    if (found) {
      enter(Stage::Table);
      current_.rowBytes = bytes;
      readHalf(*numberIn<double>(rest[2]), rest[3]);
      --halvesDue;
    }
    rest = rest.subspan(found ? kHalfWords : 1);
    if (found && startsWithIterations(rest)) rest = rest.subspan(kHalfWords);
  }
  if (current_.stage != Stage::Table) return;
  current_.halvesDue = halvesDue;
  current_.rowBytes = bytes;
}

void NcclLogReader::readHalf(double busBandwidth, std::string_view wrong) {
  auto& test = current_.test;
  test.peakBusBandwidth = std::max(test.peakBusBandwidth.value_or(0), busBandwidth);
  if (current_.rowBytes > test.largestBytes) test.busBandwidthAtLargest = 0;
  if (current_.rowBytes >= test.largestBytes) {
    test.largestBytes = current_.rowBytes;
    test.busBandwidthAtLargest = std::max(test.busBandwidthAtLargest, busBandwidth);
  }
  causes_.noteProgress();
  const auto value = numberIn<double>(wrong);
  if (!value) return;
  test.validated = true;
  // The head or an earlier row tells, since a rounding error of 1e-07 that is cut short looks like a count.
  if (!current_.countsWrong && *value < 1 && hasText(wrong, "e")) current_.countsWrong = false;
  const bool isCount = current_.countsWrong.value_or(numberIn<uint64_t>(wrong).has_value());
  if (isCount && *value >= 1) noteWrongValues("a row of the table counts wrong values");
}

void NcclLogReader::noteWrongValues(std::string failure) {
  current_.failure = std::move(failure);
  report_.hasWrongValues = true;
}

void NcclLogReader::readWrongCount(std::string_view line) {
  enter(Stage::WrongCount);
  const auto wrong = numberIn<uint64_t>(wordAfter(line, ":"));
  const bool failed = wrong.value_or(0) > 0 || hasText(line, "FAILED");
  if (failed || hasText(line, "OK")) current_.test.wrong = wrong;
  if (!failed) return;
  noteWrongValues(fmt::format("wrong values: nccl-tests counts {} out of bounds",
                              head(wordAfter(line, ":"), kMaxNameBytes)));
}

void NcclLogReader::readAverage(std::string_view line) {
  enter(Stage::Average);
  const auto average = numberIn<double>(wordAfter(line, ":"));
  if (average && std::isfinite(*average) && *average >= 0) current_.test.avgBusBandwidth = average;
  if (hasText(line, "FAILED") && current_.failure.empty())
    current_.failure = "the bus bandwidth is below NCCL_TESTS_MIN_BW";
  endsInAverage_ = !hasText(line, "OK");
}

void NcclLogReader::endTest() {
  auto& test = current_.test;
  const auto name = test.name.empty() ? "the test" : test.name;
  // A version that announces a test also announces its end.
  const bool ended =
      test.wrong && test.avgBusBandwidth && (test.name.empty() || current_.stage == Stage::Concluded);
  if (!current_.failure.empty()) {
    test.status = LogStatus::Failed;
  } else if (ended && test.peakBusBandwidth) {
    test.status = LogStatus::Passed;
  } else {
    causes_.noteDeath();
    if (firstGap_.empty())
      firstGap_ = name + (test.peakBusBandwidth ? " stops before its end" : " printed no result");
  }
  if (firstFailure_.empty()) {
    if (test.status == LogStatus::Failed || test.peakBusBandwidth || !report_.main.peakBusBandwidth)
      report_.main = test;
    firstFailure_ = current_.failure;
  }
  if (++report_.testCount <= NcclReport::kMaxTests) report_.tests.push_back(test);
  current_ = {};
}

NcclReport NcclLogReader::finish() {
  report_.namesNetwork = network_.named;
  report_.tcpLine = network_.tcpLine;
  if (json_.isInDocument()) noteLostDocument(JsonInLog::kCutOff);
  if (current_.stage != Stage::None || report_.testCount == 0) endTest();
  if (sawError_ && firstGap_.empty()) firstGap_ = "a rank printed an error";
  if (!firstFailure_.empty()) {
    report_.status = LogStatus::Failed;
    report_.problem = firstFailure_;
  } else if (firstGap_.empty()) {
    report_.status = LogStatus::Passed;
  } else {
    const auto& cause = report_.cause.emplace(causes_.cause());
    report_.problem = cause.line.empty() ? firstGap_ : fmt::format("{} ({})", firstGap_, cause.line);
  }
  return std::move(report_);
}

NcclReport NcclLogReader::report() const { return NcclLogReader{*this}.finish(); }

}  // namespace burnin
