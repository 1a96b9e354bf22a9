#include "core/formats/kernel_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/xid.hpp"

namespace burnin {
namespace {

constexpr uint64_t kOffTheBus = 79;
constexpr uint64_t kRecoveryRequest = 154;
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

/// What a message of the driver says did not start or is gone, with no Xid; empty for any other message.
std::string_view troubleIn(std::string_view text) {
  const auto hasAny = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](auto phrase) { return hasText(text, phrase); });
  };
  if (hasAny({"RmInitAdapter failed", "rm_init_adapter failed", "probe routine failed",
              "probe routine was not called", "None of the NVIDIA devices were initialized",
              "Cannot initialize GSP firmware", "No NVIDIA ", "PCI I/O region", "will ignore"}))
    return "a GPU did not start";
  if (hasAny({"lost from the bus", "requiring os reboot"})) return "the driver lost a GPU";
  if (hasAny({"nvlink", "NVLink", "NVLINK", "nvswitch"}) && hasAny({"failed", "Failed"}))
    return "an NVLink or NVSwitch did not start";
  return {};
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
  } else if (hasText(plain, "nvidia-nvswitch") || hasText(plain, "nvidia-nvlink")) {
    const auto message = std::string_view{plain}.substr(plain.find("nvidia-nv"));
    // Others may mention these modules, as systemd and dkms do.
    if (wordsOf(message).front().ends_with(':')) noteDoubt(troubleIn(message), message);
  }
}

void KernelLogReader::noteDoubt(std::string_view what, std::string_view text) {
  if (what.empty() || !doubt_.empty()) return;
  doubt_ = fmt::format("{}: {}", what, head(fmt::format("{}", fmt::join(wordsOf(text), " ")), kQuotedBytes));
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
  const LoggedXid event{*code, std::string{pci}, sxid};
  if (!sxid && *code == kRecoveryRequest) return readRecoveryAction(event, rest);
  // The harmless ones are "Non-fatal" or "Nonfatal".
  const bool gradesItself = sxid || classOfXid(*code) == XidClass::Nvlink;
  const bool fatal = gradesItself && hasText(rest, " Fatal");
  // A switch's grade comes first, and the further lines of its event have none.
  const bool graded = fatal || hasText(rest, "fatal") || (sxid && wordsOf(rest).size() > 2);
  if (gradesItself && !graded) sawBrokenEvent_ = true;
  add({event, fatal || (!sxid && xidBlamesHardware(*code)),
       sxid ? meaningOfSxid(fatal) : meaningOf(classOfXid(*code))});
}

/// It reads "GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)".
void KernelLogReader::readRecoveryAction(const LoggedXid& event, std::string_view text) {
  const auto digits = textAfter(text, " to 0x");
  uint64_t code = 0;
  if (!hasText(digits, " (") || std::from_chars(digits.begin(), digits.end(), code, 16).ec != std::errc{}) {
    sawBrokenEvent_ = true;
    return add({event, false, meaningOf(XidClass::Consequence)});
  }
  const auto action = recoveryActionOf(code);
  if (action == RecoveryAction::Unknown || action == RecoveryAction::RecoverImex)
    noteDoubt(meaningOf(action), event.pci);
  add({event, action >= RecoveryAction::Reset, meaningOf(action)});
}

void KernelLogReader::readDriverMessage(std::string_view text) {
  sawDriver_ = true;
  noteDoubt(troubleIn(text), text);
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
  if (!known)
    add({{.code = kOffTheBus, .pci = std::string{pci}, .implied = true},
         true,
         meaningOf(XidClass::OffTheBus)});
}

void KernelLogReader::add(const XidFinding& finding) {
  if (++report_.eventCount <= KernelReport::kMaxEvents) report_.events.push_back(finding.event);
  auto& findings = finding.hardware ? report_.findings : warnings_;
  if (const auto alike = std::ranges::find(findings, finding.event, &XidFinding::event);
      alike != findings.end()) {
    ++alike->count;
  } else if (findings.size() < KernelReport::kMaxFindings) {
    findings.push_back(finding);
  }
}

KernelReport KernelLogReader::report() const {
  auto report = report_;
  if (!report.findings.empty()) {
    const auto& first = report.findings.front();
    report.status = LogStatus::Failed;
    report.problem = fmt::format("{} {} on {}: {}", first.event.sxid ? "SXid" : "Xid", first.event.code,
                                 first.event.pci.empty() ? "a GPU" : first.event.pci, first.meaning);
  } else if (!doubt_.empty()) {
    report.problem = doubt_;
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
