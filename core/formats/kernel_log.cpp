#include "core/formats/kernel_log.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/lines.hpp"
#include "core/formats/xid.hpp"

namespace burnin {
namespace {

constexpr uint64_t kOffTheBus = 79;
constexpr size_t kMaxAddressBytes = 16;

/// The PCI address that `text` starts with, or nothing.
std::string_view addressAt(std::string_view text) {
  if (text.starts_with("PCI:")) text.remove_prefix(4);
  text = text.substr(0, text.find_first_not_of("0123456789abcdefABCDEF:."));
  text = text.substr(0, text.find_last_not_of(":.") + 1);
  return hasText(text, ":") && text.size() <= kMaxAddressBytes ? text : std::string_view{};
}

/// dmesg starts its lines with the seconds since boot: "[  512.104211]". UCX puts ten digits there.
bool hasUptime(std::string_view line) {
  constexpr size_t kFractionDigits = 6;
  constexpr double kTenYears = 3.2e8;
  if (!line.starts_with('[')) return false;
  const auto stamp = wordAfter(line.substr(0, line.find(']')), "[");
  const auto seconds = numberIn<double>(stamp);
  return seconds && *seconds < kTenYears && textAfter(stamp, ".").size() == kFractionDigits;
}

/// "Jan  2 03:04:05 host kernel: ...", and no other program's words about its kernels.
bool isFromSyslog(std::string_view line) {
  const auto tag = line.find("kernel: ");
  if (tag == std::string_view::npos) return false;
  const auto words = wordsOf(line.substr(0, tag));
  return words.size() >= 2 && std::ranges::count(words[words.size() - 2], ':') >= 2;
}

bool isKernelLine(std::string_view line) {
  return hasUptime(line) || isFromSyslog(line) || hasText(line, "] Linux version ") ||
         line.starts_with("kern  :");
}

std::string_view meaningOfSxid(bool fatal) {
  return fatal ? "a fatal NVSwitch error" : "an NVSwitch event that is not marked fatal";
}

}  // namespace

void KernelLogReader::read(std::string_view line) {
  const auto plain = withoutColours(line);
  sawKernel_ = sawKernel_ || isKernelLine(plain);
  // A script that searches for these lines is none of them.
  if (hasText(plain, "NVRM") && hasText(plain, "grep ") && !hasText(plain, "): ")) return;
  if (const auto sxid = plain.find("SXid ("); sxid != std::string::npos) {
    readEvent(std::string_view{plain}.substr(sxid), true);
  } else if (hasText(plain, "NVRM:")) {
    const auto message = textAfter(plain, "NVRM:");
    const auto first = wordAfter(plain, "NVRM:");
    if (first == "Xid") return readEvent(message, false);
    readDriverMessage(message);
  } else if (hasText(plain, "Xid (PCI:")) {
    readEvent(std::string_view{plain}.substr(plain.find("Xid (PCI:")), false);
  }
}

void KernelLogReader::readEvent(std::string_view text, bool sxid) {
  sawDriver_ = true;
  const auto pci = addressAt(textAfter(text, "("));
  const auto rest = textAfter(text, "):");
  const auto code = numberIn<uint64_t>(wordAfter(rest, ""));
  // Without its comma, 7 may be what is left of 79.
  if (pci.empty() || !code || !hasText(rest, ",")) {
    sawBrokenEvent_ = true;
    return;
  }
  // The harmless ones are "Non-fatal" or "Nonfatal".
  const bool gradesItself = sxid || classOfXid(*code) == XidClass::Nvlink;
  const bool fatal = gradesItself && hasText(rest, " Fatal");
  // A switch's grade comes first, and the further lines of its event have none.
  const bool graded = fatal || hasText(rest, "fatal") || (sxid && wordsOf(rest).size() > 2);
  if (gradesItself && !graded) sawBrokenEvent_ = true;
  add({*code, std::string{pci}, sxid}, fatal);
}

void KernelLogReader::readDriverMessage(std::string_view text) {
  sawDriver_ = true;
  linesDue_ = std::max(0, linesDue_ - 1);
  auto pci = addressAt(wordAfter(text, hasText(text, "GPU at ") ? "GPU at " : "GPU "));
  if (hasText(text, "The NVIDIA GPU ") && !pci.empty()) {
    subject_ = pci;
    linesDue_ = 3;
  }
  // Other messages begin in the same way.
  if (hasText(text, "not supported")) linesDue_ = 0;
  if (!hasText(text, "fallen off the bus")) return;
  if (pci.empty() && linesDue_ > 0) pci = subject_;
  linesDue_ = 0;
  // The driver says it again after an Xid 79, whose address lacks the function.
  const bool known = std::ranges::any_of(report_.findings, [&](const XidFinding& finding) {
    const auto& event = finding.event;
    return event.code == kOffTheBus && !event.sxid && !event.implied &&
           (pci.empty() || pci.starts_with(event.pci));
  });
  if (!known) add({.code = kOffTheBus, .pci = std::string{pci}, .implied = true}, false);
}

void KernelLogReader::add(const LoggedXid& event, bool fatal) {
  if (++report_.eventCount <= KernelReport::kMaxEvents) report_.events.push_back(event);
  const bool hardware = fatal || (!event.sxid && xidBlamesHardware(event.code));
  auto& findings = hardware ? report_.findings : warnings_;
  if (const auto alike = std::ranges::find(findings, event, &XidFinding::event); alike != findings.end()) {
    ++alike->count;
  } else if (findings.size() < KernelReport::kMaxFindings) {
    findings.push_back(
        {event, hardware, event.sxid ? meaningOfSxid(fatal) : meaningOf(classOfXid(event.code))});
  }
}

KernelReport KernelLogReader::report() const {
  auto report = report_;
  if (!report.findings.empty()) {
    const auto& first = report.findings.front();
    report.status = LogStatus::Failed;
    report.problem = fmt::format("{} {} on {}: {}", first.event.sxid ? "SXid" : "Xid", first.event.code,
                                 first.event.pci.empty() ? "a GPU" : first.event.pci, first.meaning);
  } else if (sawBrokenEvent_ || linesDue_ > 0) {
    report.problem = "a message of the NVIDIA driver is cut off";
  } else if (!sawDriver_) {
    report.problem = "the log has no Xid, but no other line of the NVIDIA driver either";
  } else {
    report.status = LogStatus::Passed;
  }
  report.findings.insert(report.findings.end(), warnings_.begin(), warnings_.end());
  return report;
}

}  // namespace burnin
