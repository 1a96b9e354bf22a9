#include "core/formats/dcgm_log.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

using nlohmann::json;

constexpr std::string_view kCutOff = "DCGM's JSON stops before its end";
constexpr size_t kMaxTestNameBytes = 80;
/// Of DCGM 4, and of the versions before.
constexpr auto kRootKeys = std::to_array<std::string_view>({"DCGM Diagnostic", "DCGM GPU Diagnostic"});

/// Files, parameters, libraries, other processes, the environment, persistence and ECC modes, an abort,
/// the power limit, host memory, permissions and the fabric manager; see DCGM's dcgm_errors.h.
constexpr std::array kSetupErrors{18, 21, 22, 23, 24, 25, 26, 28, 29, 47, 48, 55,
                                  60, 61, 68, 72, 73, 74, 82, 89, 90, 91, 96, 108};
/// For versions that print no error numbers.
constexpr auto kSetupTests =
    std::to_array<std::string_view>({"Blacklist", "Denylist", "Library", "Permissions", "Persistence",
                                     "Environment", "Graphics Processes", "Fabric Manager"});

/// A line of JSON without its prefix. It starts with a string or with punctuation, as DCGM's lines do.
std::string_view jsonIn(std::string_view line) {
  const auto lead = line.substr(0, line.find('"'));
  auto start = lead.find_last_not_of("{}[], \t\r") + 1;
  // In "[12:00:01] ]," the first bracket is the prefix's.
  const auto prefix = lead.substr(0, start);
  for (auto open = std::ranges::count(prefix, '[') - std::ranges::count(prefix, ']'); open > 0; --open) {
    if (const auto close = lead.find(']', start); close != std::string_view::npos) start = close + 1;
  }
  return line.substr(start);
}

/// The length of the string that `text` starts with, quotes included; all of `text` if it never ends.
size_t stringLength(std::string_view text) {
  for (size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == '"') return i + 1;
  }
  return text.size();
}

const json& fieldOf(const json& object, std::string_view key) {
  static const json kAbsent;
  const auto found = object.find(key);
  return found == object.end() ? kAbsent : *found;
}

std::string textOf(const json& value, size_t bytes = kMaxTestNameBytes) {
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? head(value.get_ref<const std::string&>(), bytes) : "";
}

void noteGap(DcgmReport& report, std::string_view problem) {
  if (report.problem.empty()) report.problem = problem;
}

void addBounded(std::set<int64_t>& numbers, int64_t number) {
  if (numbers.size() < DcgmReport::kMaxEntries) numbers.insert(number);
}

std::optional<DcgmResult> resultOf(const json& entry) {
  auto status = textOf(fieldOf(entry, "status"));
  for (auto& letter : status) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (status == "pass") return DcgmResult::Pass;
  if (status == "fail") return DcgmResult::Fail;
  if (status == "warn") return DcgmResult::Warn;
  if (status == "skip" || status == "not run" || status == "not_run") return DcgmResult::Skip;
  return std::nullopt;
}

std::set<int64_t> gpusOf(const json& result) {
  std::set<int64_t> gpus;
  if (const auto group = textOf(fieldOf(result, "entity_group")); !group.empty() && group != "GPU")
    return gpus;
  for (const auto* key : {"entity_id", "gpu_id", "gpu_ids"}) {
    // A plain value iterates as a list of itself.
    for (const auto& item : fieldOf(result, key)) {
      auto list = textOf(item, kQuotedBytes);
      std::ranges::replace(list, ',', ' ');
      for (const auto word : wordsOf(list)) {
        if (const auto gpu = numberIn<int64_t>(word)) addBounded(gpus, *gpu);
      }
    }
  }
  return gpus;
}

void addFailure(DcgmFailure failure, DcgmReport& report) {
  failure.setup =
      failure.errorId != 0
          ? std::ranges::count(kSetupErrors, failure.errorId) > 0
          : std::ranges::any_of(kSetupTests, [&](auto name) { return hasText(failure.test, name); });
  // A test's summary repeats its GPUs' errors.
  const bool repeated = std::ranges::any_of(report.failures, [&](const DcgmFailure& other) {
    return other.test == failure.test && other.errorId == failure.errorId &&
           other.message == failure.message && (failure.gpus.empty() || other.gpus == failure.gpus);
  });
  report.status = LogStatus::Failed;
  report.blamesHardware = report.blamesHardware || !failure.setup;
  for (const auto gpu : failure.gpus) addBounded(report.failedGpus, gpu);
  if (failure.errorId != 0) addBounded(report.errorIds, failure.errorId);
  if (!repeated && report.failures.size() < DcgmReport::kMaxEntries)
    report.failures.push_back(std::move(failure));
}

void addFailures(const std::string& test, const json& result, DcgmReport& report) {
  const auto& warnings = fieldOf(result, "warnings");
  const auto gpus = gpusOf(result);
  const auto add = [&](const json& warning) {
    const auto id = numberIn<int64_t>(textOf(fieldOf(warning, "error_id"))).value_or(0);
    addFailure(
        {test, gpus, id, textOf(warning.is_object() ? fieldOf(warning, "warning") : warning, kQuotedBytes)},
        report);
  };
  if (!warnings.is_array() || warnings.empty()) return add(warnings);
  for (const auto& warning : warnings) add(warning);
}

void addTest(const json& test, bool software, DcgmReport& report) {
  const auto name = textOf(fieldOf(test, "name"));
  std::optional<DcgmResult> worst;
  const auto add = [&](const json& entry, bool isSummary) {
    const auto result = resultOf(entry);
    if (!result)
      return noteGap(report, fmt::format("DCGM's test '{}' has a result without a known status", name));
    const bool addsNothing = isSummary && worst == DcgmResult::Fail && fieldOf(entry, "warnings").empty();
    if (result == DcgmResult::Fail && !addsNothing) addFailures(name, entry, report);
    worst = std::max(worst, result);
    if (result == DcgmResult::Skip) return;
    for (const auto gpu : gpusOf(entry)) addBounded(report.testedGpus, gpu);
  };
  for (const auto& result : fieldOf(test, "results")) add(result, false);
  if (test.contains("test_summary")) add(fieldOf(test, "test_summary"), true);
  if (!worst) return noteGap(report, fmt::format("DCGM's test '{}' has no result", name));
  if (const auto known = std::ranges::find(report.tests, name, &DcgmTest::name);
      known != report.tests.end()) {
    known->result = std::max(known->result, *worst);
  } else if (report.tests.size() < DcgmReport::kMaxEntries) {
    report.tests.push_back({name, *worst, software});
  }
}

void addDocument(const json& document, DcgmReport& report) {
  const auto& root = fieldOf(document, document.contains(kRootKeys[0]) ? kRootKeys[0] : kRootKeys[1]);
  for (const auto* part : {&root, &document, &fieldOf(document, "metadata")}) {
    if (report.version.empty()) report.version = textOf(fieldOf(*part, "version"));
    const auto error = textOf(fieldOf(*part, "runtime_error"), kQuotedBytes);
    if (!error.empty()) noteGap(report, "DCGM could not run: " + error);
  }
  bool hasTests = false;
  for (const auto& category : fieldOf(root, "test_categories")) {
    for (const auto& test : fieldOf(category, "tests")) {
      addTest(test, textOf(fieldOf(category, "category")) == "Deployment", report);
      hasTests = true;
    }
  }
  if (!hasTests) noteGap(report, "DCGM ran no test");
}

}  // namespace

std::string_view nameOf(DcgmResult result) {
  constexpr std::array<std::string_view, 4> kNames{"Skip", "Pass", "Warn", "Fail"};
  return kNames.at(static_cast<size_t>(result));
}

std::string DcgmFailure::describe() const {
  return fmt::format("{} failed{}{}", test, message.empty() ? "" : ": ", message);
}

void DcgmLogReader::read(std::string_view line) {
  if (depth_ == 0 && !hasText(line, "{")) return;
  const auto plain = withoutColours(line);
  // Before a document, quotes may be anybody's.
  auto rest =
      depth_ == 0 ? std::string_view{plain}.substr(std::min(plain.find('{'), plain.size())) : jsonIn(plain);
  while (!rest.empty()) {
    const size_t length = rest.front() == '"' && depth_ > 0 ? stringLength(rest) : 1;
    if (length > 1) {
      readString(rest.substr(0, length));
    } else {
      readPunctuation(rest.front());
    }
    rest.remove_prefix(length);
    if (document_.size() > kMaxDocumentBytes)
      dropDocument("DCGM's JSON does not end within the limit of 1 MiB");
  }
}

void DcgmLogReader::readString(std::string_view quoted) {
  const bool isKey = document_.ends_with('{') || document_.ends_with(',');
  if (isKey && std::ranges::count(kRootKeys, quoted.substr(1, quoted.size() - 2)) > 0) {
    if (isDcgm_ || depth_ > 1) {
      dropDocument(kCutOff);
      readPunctuation('{');
    }
    isDcgm_ = recognised_ = true;
  }
  document_ += quoted;
}

void DcgmLogReader::readPunctuation(char letter) {
  if (letter == '{') ++depth_;
  if (depth_ == 0 || letter == ' ' || letter == '\t' || letter == '\r') return;
  document_ += letter;
  if (letter != '}' || --depth_ > 0) return;
  if (isDcgm_) {
    const auto document = json::parse(document_, nullptr, false);
    if (document.is_discarded()) return dropDocument("DCGM's JSON is damaged");
    addDocument(document, report_);
  }
  isDcgm_ = false;
  document_.clear();
}

void DcgmLogReader::dropDocument(std::string_view why) {
  if (isDcgm_) noteGap(report_, why);
  isDcgm_ = false;
  depth_ = 0;
  document_.clear();
}

DcgmReport DcgmLogReader::report() const {
  auto report = report_;
  if (report.status == LogStatus::Failed) {
    const auto hardware = std::ranges::find(report.failures, false, &DcgmFailure::setup);
    const auto& first = hardware != report.failures.end() ? *hardware : report.failures.front();
    report.problem = first.describe();
    return report;
  }
  if (isDcgm_) noteGap(report, kCutOff);
  if (std::ranges::all_of(report.tests,
                          [](const DcgmTest& test) { return test.result == DcgmResult::Skip; })) {
    noteGap(report, "DCGM ran no test");
  }
  if (report.problem.empty()) report.status = LogStatus::Passed;
  return report;
}

}  // namespace burnin
