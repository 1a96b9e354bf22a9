#include "core/formats/host_events.hpp"

#include <algorithm>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

bool hasAnyPhrase(std::string_view line, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return hasText(line, phrase); });
}

/// "CPU 3: Machine Check Exception: 5 Bank 4: b200000000070f0f" ends in the bank's status.
bool hasUncorrectedStatus(std::string_view line) {
  constexpr uint64_t kUncorrected = uint64_t{1} << 61U;
  const auto digits = wordAfter(textAfter(line, " Bank "), ": ");
  uint64_t status = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), status, 16);
  return (status & kUncorrected) != 0;
}

std::optional<HostEvent::Kind> machineCheckIn(std::string_view line) {
  using enum HostEvent::Kind;
  if (hasAnyPhrase(line, {"Uncorrected hardware memory error", "due to hardware memory corruption"}))
    return UncorrectedMachineCheck;
  const auto text = textAfter(line, "[Hardware Error]: ");
  if (hasText(text, ": Machine Check"))
    return hasUncorrectedStatus(text) ? UncorrectedMachineCheck : MachineCheck;
  if (hasAnyPhrase(text, {"Uncorrected, software", "System Fatal error", "event severity: fatal"}))
    return UncorrectedMachineCheck;
  // Firmware calls a PCIe request that a device does not support "recoverable", too.
  if (hasAnyPhrase(text, {"Machine check events logged", "Corrected error", "Deferred error",
                          "event severity: corrected", "event severity: recoverable"}))
    return MachineCheck;
  return std::nullopt;
}

/// The word after `label`, without a colon at its end.
std::string deviceAfter(std::string_view line, std::string_view label) {
  constexpr size_t kMaxDeviceNameBytes = 32;
  auto word = wordAfter(line, label);
  if (word.ends_with(':')) word.remove_suffix(1);
  return head(word, kMaxDeviceNameBytes);
}

/// Of "<3>[  512.104211] text".
std::string_view withoutLevelAndTime(std::string_view line) {
  if (line.starts_with('<')) line = textAfter(line, ">");
  const bool timed = line.starts_with('[') && line.find_first_not_of("[ .0123456789") == line.find(']');
  return timed ? textAfter(line, "] ") : line;
}

}  // namespace

std::optional<HostEvent> hostEventIn(std::string_view line) {
  using enum HostEvent::Kind;
  if (const auto kind = machineCheckIn(line)) return HostEvent{*kind};
  if (hasText(line, "mlx5_core ") &&
      hasAnyPhrase(line, {"health compromised", "Health issue observed", "Fatal error", "High temperature",
                          "Cable error", "Will cause a leak of a command resource", "TX timeout"}))
    return HostEvent{Adapter, deviceAfter(line, "mlx5_core ")};
  // A plain "I/O error" also comes from a volume whose server is away.
  if (hasText(line, "critical medium error, dev ")) return HostEvent{Disk, deviceAfter(line, "error, dev ")};
  if (hasText(line, "nvme nvme") && hasText(line, "controller is down"))
    return HostEvent{Disk, deviceAfter(line, "nvme ")};
  return std::nullopt;
}

void KernelEvents::read(std::string_view lines) {
  LineSplitter splitter([this](std::string_view line) {
    const auto text = withoutLevelAndTime(line);
    nvidia.read(text);
    if (const auto event = hostEventIn(text); event && host.size() < kMaxHostEvents)
      host.try_emplace(*event, head(text, kQuotedBytes));
  });
  splitter.feed(lines);
  splitter.finish();
}

std::string_view KernelLogCursor::advance(std::string_view log) {
  // If the last line has gone, the buffer has wrapped or been cleared, and all of it is new.
  if (const auto seen = log.rfind(lastLine_); !lastLine_.empty() && seen != std::string_view::npos)
    log.remove_prefix(seen + lastLine_.size());
  if (log.size() > 1) lastLine_ = log.substr(log.rfind('\n', log.size() - 2) + 1);
  return log;
}

}  // namespace burnin
