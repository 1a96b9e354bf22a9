#include "core/formats/host_tool_logs.hpp"

#include <algorithm>

#include "core/formats/lines.hpp"

namespace burnin {
namespace {

/// The number that follows `label`, up to the first character that is no digit.
std::optional<uint64_t> digitsAfter(std::string_view line, std::string_view label, int base) {
  const auto text = textAfter(line, label);
  uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc{})
    return std::nullopt;
  return number;
}

}  // namespace

// "Hardware Error: miscompare on CPU 0(0x1) at 0x7f43(0x0:DIMM Unknown): read:0xba, reread:0xba
// expected:0xff"
void StressapptestLog::read(std::string_view line) {
  const auto address = digitsAfter(line, " at 0x", 16);
  const auto actual = digitsAfter(line, " read:0x", 16);
  const auto expected = digitsAfter(line, " expected:0x", 16);
  if (hasText(line, "Error: miscompare on CPU") && address && actual && expected && !sharesMemory) {
    if (++miscompares == 1) first = {*address, *actual, *expected};
  }
  if (const auto done = digitsAfter(line, "Stats: Completed: ", 10)) mebibytes = static_cast<double>(*done);
  passed = passed || hasText(line, "Status: PASS");
  sharesMemory = sharesMemory || hasText(line, "Using shared hugepage object");
}

void FioLog::read(std::string_view line) {
  // "crc32c: verify failed at file f offset 4194304, ..." or "verify: bad magic header 7878, ... at file f
  // offset ..."
  if (!badOffset && hasText(line, "verify"))
    badOffset = digitsAfter(textAfter(line, " at file "), " offset ", 10);
  // A job that cannot open its file tells its error only here.
  if (error == 0 && line.starts_with("fio: pid="))
    error = static_cast<int>(digitsAfter(line, " err=", 10).value_or(0));
  if (!line.starts_with("3;fio-")) return;

  // Each direction has its KiB, and then its KiB a second.
  constexpr size_t kError = 4, kRead = 5, kWritten = 46;
  std::vector<uint64_t> fields;
  for (auto rest = line; !rest.empty(); rest = textAfter(rest, ";"))
    fields.push_back(numberIn<uint64_t>(rest.substr(0, rest.find(';'))).value_or(0));
  if (fields.size() <= kWritten + 1) return;
  if (error == 0) error = static_cast<int>(fields[kError]);
  bytes = (fields[kRead] + fields[kWritten]) * 1024;
  bytesPerSecond = static_cast<double>(fields[kRead + 1] + fields[kWritten + 1]) * 1024;
}

}  // namespace burnin
