// DCGM 3 prints "Pass - GPUs: 0, 1" and "Fail - GPU: 2" for a test, and then all its warnings. DCGM 4 prints
// the test's own result, and then "GPU2: Fail" and "Warning: GPU2" for each.

#include "core/formats/dcgm_table.hpp"

#include <algorithm>
#include <array>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

constexpr size_t kLongestName = 80;
// A warning is cut into pieces of this length, even within a word.
constexpr size_t kPieceBytes = 45;

std::string_view withoutSpaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

/// The last two cells of a row, as a launcher's prefix may have bars too.
std::optional<std::pair<std::string_view, std::string_view>> cellsOf(std::string_view line) {
  std::array<std::string_view, 3> parts;
  for (auto& part : parts) {
    const auto bar = line.rfind('|');
    if (bar == std::string_view::npos) return std::nullopt;
    part = line.substr(bar + 1);
    line = line.substr(0, bar);
  }
  return {{withoutSpaces(parts[2]), parts[1].substr(parts[1].starts_with(' ') ? 1 : 0)}};
}

bool isCategoryRow(std::string_view line) {
  const auto name = wordAfter(line, "-----  ");
  return hasText(line, "-+-") &&
         (name == "Deployment" || name == "Integration" || name == "Hardware" || name == "Stress");
}

std::optional<int64_t> gpuAtStartOf(std::string_view text) {
  if (!text.starts_with("GPU")) return std::nullopt;
  text = withoutSpaces(text.substr(3));
  return numberIn<int64_t>(text.substr(0, text.find_first_not_of("0123456789")));
}

}  // namespace

void DcgmTableReader::read(std::string_view line, DcgmReport& report) {
  if (hasText(line, "Unable to complete diagnostic") || hasText(line, "Unable to connect to host engine")) {
    recognised_ = true;
    return report.noteGap("dcgmi says: " +
                          std::string{head(withoutSpaces(withoutColours(line)), kQuotedBytes)});
  }
  if (!inTable_ && !hasText(line, "Diagnostic") && !hasText(line, "-----  ") && !hasText(line, " - GPU"))
    return;
  const auto plain = withoutColours(line);
  const auto cells = cellsOf(plain);
  if (!inTable_ && (isCategoryRow(plain) || (cells && cells->second.starts_with("Fail - GPU")))) {
    report.noteGap("DCGM's table lacks its start");
    recognised_ = inTable_ = true;
  }
  if (cells && cells->first == "Diagnostic" && withoutSpaces(cells->second) == "Result") {
    finish(report);
    recognised_ = inTable_ = true;
    category_.clear();
  } else if (!inTable_) {
    return;
  } else if (hasText(plain, "+----------") && withoutSpaces(plain).ends_with("-+") && !hasText(plain, "- ")) {
    endTest(report);
    inTable_ = false;
  } else if (hasText(plain, "----- ") && hasText(plain, "-+-")) {
    endTest(report);
    category_ = head(wordAfter(plain, "----- "), kLongestName);
  } else if (cells) {
    readRow(cells->first, cells->second, report);
  }
}

void DcgmTableReader::finish(DcgmReport& report) {
  if (!inTable_) return;
  endTest(report);
  report.noteGap("DCGM's table stops before its end");
  inTable_ = false;
}

void DcgmTableReader::readRow(std::string_view name, std::string_view cell, DcgmReport& report) {
  const auto text = withoutSpaces(cell);
  const auto piece = text.size() > kPieceBytes ? text : cell.substr(0, kPieceBytes);
  if (category_ == "Metadata") {
    if (name == "DCGM Version" && report.version.empty()) report.version = head(text, kLongestName);
  } else if (name.starts_with("Warning") || name == "Error") {
    continues_ = Continues::Nothing;
    if (!test_ || warnings_.size() >= DcgmReport::kMaxEntries) return;
    warnings_.emplace_back(gpuAtStartOf(hasText(name, ": ") ? textAfter(name, ": ") : text),
                           head(piece, kQuotedBytes));
    continues_ = Continues::Warning;
  } else if (name == "Info" || name.starts_with("Info: ")) {
    continues_ = Continues::Nothing;
  } else if (!name.empty()) {
    endTest(report);
    test_ = {head(name, kLongestName), category_ == "Deployment"};
    readResult(text);
  } else if (!test_ || readResult(text)) {
    return;
  } else if (continues_ == Continues::Warning && warnings_.back().second.size() < kQuotedBytes) {
    warnings_.back().second += piece;
  } else if (continues_ == Continues::Result && test_->entries.back().gpus.size() < DcgmReport::kMaxEntries) {
    test_->entries.back().gpus.merge(gpusInList(std::string{text}));
  }
}

bool DcgmTableReader::readResult(std::string_view text) {
  if (const auto own = dcgmResultNamed(std::string{text}); own && !test_->summary && test_->entries.empty()) {
    test_->summary = {*own};
    return true;
  }
  DcgmEntry entry;
  const auto colon = text.find(": ");
  if (const auto ofSome = dcgmResultNamed(std::string{text.substr(0, text.find(" - "))});
      ofSome && hasText(text, " - ")) {
    entry = {*ofSome, gpusInList(std::string{textAfter(text, ":")})};
  } else if (const auto ofOne = dcgmResultNamed(std::string{textAfter(text, ": ")});
             ofOne && colon + 1 == text.find(' ')) {
    entry = {*ofOne};
    if (const auto gpu = gpuAtStartOf(text)) entry.gpus = {*gpu};
  } else {
    return false;
  }
  // Past the bound, one failure is still taken.
  const bool hasRoom = test_->entries.size() < DcgmReport::kMaxEntries;
  if (!hasRoom && entry.result == DcgmResult::Fail) test_->entries.back() = entry;
  if (hasRoom) test_->entries.push_back(std::move(entry));
  continues_ = Continues::Result;
  return true;
}

void DcgmTableReader::endTest(DcgmReport& report) {
  if (!test_) return;
  auto& entries = test_->entries;
  for (const auto& [gpu, text] : warnings_) {
    const auto isOwner = [&, id = gpu](const DcgmEntry& entry) { return id && entry.gpus.contains(*id); };
    auto owner = std::ranges::find_if(entries, isOwner);
    if (owner == entries.end() && !test_->summary)
      owner = std::ranges::max_element(entries, {}, &DcgmEntry::result);
    auto* entry = owner != entries.end() ? &*owner : (test_->summary ? &*test_->summary : nullptr);
    if (entry != nullptr) entry->messages.push_back({.text = head(withoutSpaces(text), kQuotedBytes)});
  }
  addDcgmTest(*test_, report);
  test_.reset();
  warnings_.clear();
  continues_ = Continues::Nothing;
}

}  // namespace burnin
