#include <algorithm>
#include <array>
#include <utility>

#include "core/api/result_document.hpp"
#include "core/api/text.hpp"

namespace burnin {
namespace {

constexpr size_t kShortMessageBytes = 200;

bool shorten(std::string& text, size_t least) {
  if (text.size() <= least) return false;
  text = head(text, std::max(least, text.size() * 3 / 4));
  return true;
}

bool drop(auto& items) { return !std::exchange(items, {}).empty(); }

bool dropDeviceMeasurements(ResultDocument& document) {
  bool dropped = false;
  for (auto& device : document.devices) dropped = drop(device.measurements) || dropped;
  return dropped;
}

bool dropDevices(ResultDocument& document) {
  document.gpus = gpuTagsOf(document);
  return drop(document.devices);
}

bool shortenLog(ResultDocument& document) {
  if (document.log.empty()) return false;
  document.log = tail(document.log, std::min(kSummaryBytes, document.log.size() * 3 / 4));
  return true;
}

bool dropInventoryTexts(ResultDocument& document) {
  return std::exchange(document.inventory, amountsOf(document.inventory)) != document.inventory;
}

bool dropLaterFindings(ResultDocument& document) {
  if (document.findings.size() <= 1) return false;
  document.findings.resize(document.findings.size() * 3 / 4);
  return true;
}

/// The message of a finding that can be replayed only repeats its details.
bool dropRepeatedFacts(ResultDocument& document) {
  return std::ranges::any_of(document.findings, [](Finding& finding) {
    return finding.details.contains("replay") && drop(finding.message);
  });
}

bool dropLesserDetails(ResultDocument& document) {
  return std::ranges::any_of(document.findings, [](Finding& finding) {
    return std::erase_if(finding.details, [](const auto& detail) {
      return detail.first != "place" && detail.first != "replay";
    });
  });
}

bool shortenFinding(ResultDocument& document) {
  return std::ranges::any_of(document.findings, [](Finding& finding) {
    return shorten(finding.message, 0) || drop(finding.details);
  });
}

/// Leaves something out, or returns false if nothing of its kind is left.
using Cut = bool (*)(ResultDocument&);

/// What is least missed goes first.
constexpr std::array<Cut, 14> kCuts{
    dropDeviceMeasurements,
    dropDevices,
    shortenLog,
    dropInventoryTexts,
    dropLaterFindings,
    [](ResultDocument& document) { return shorten(document.message, kShortMessageBytes); },
    dropRepeatedFacts,
    [](ResultDocument& document) { return drop(document.parameters); },
    dropLesserDetails,
    [](ResultDocument& document) { return shorten(document.message, 0); },
    [](ResultDocument& document) { return drop(document.inventory); },
    shortenFinding,
    [](ResultDocument& document) { return drop(document.findings); },
    [](ResultDocument& document) { return drop(document.gpus); }};

}  // namespace

std::string formatSummary(ResultDocument document) {
  auto line = formatDocument(document);
  if (line.size() <= kSummaryBytes) return line;
  std::ranges::stable_sort(document.findings, {}, &Finding::severity);
  document.abridged = true;
  const auto cutToFit = [&](Cut cut) {
    while (line.size() > kSummaryBytes && cut(document)) line = formatDocument(document);
  };
  // The output of a pass explains nothing, so it gets only the room that is left.
  auto output = document.verdict == Verdict::Passed ? std::exchange(document.log, {}) : "";
  line = formatDocument(document);
  std::ranges::for_each(kCuts, cutToFit);
  if (output.empty()) return line;
  document.log = std::move(output);
  line = formatDocument(document);
  cutToFit(shortenLog);
  return line;
}

}  // namespace burnin
