#include "core/topology/cpu_set.hpp"

#include <algorithm>
#include <bitset>
#include <stdexcept>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

using Bits = std::bitset<kMaxCpus>;

constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
/// The kernel prints a mask in groups of 32 bits.
constexpr size_t kGroupDigits = 8;
constexpr size_t kMaxBytes = 65536;

[[noreturn]] void refuse(std::string_view part, const std::string& why) {
  throw std::invalid_argument("'" + head(part, 40) + "' " + why);
}

[[noreturn]] void refuseAsTooHigh(std::string_view part) {
  refuse(part, "goes past the limit of " + std::to_string(kMaxCpus - 1));
}

bool consistsOf(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool isGroup(std::string_view part) { return part.size() == kGroupDigits && consistsOf(part, kHexDigits); }

Bits bitsOfMask(std::string_view mask) {
  const auto digits = mask.substr(2);
  if (!consistsOf(digits, kHexDigits)) refuse(mask, "is not a hexadecimal mask");
  Bits bits;
  for (size_t place = 0; place < digits.size(); ++place) {
    const char digit = digits[digits.size() - 1 - place];
    if (digit == '0') continue;
    if (4 * place >= bits.size()) refuseAsTooHigh(mask);
    bits |= Bits(std::stoul(std::string{digit}, nullptr, 16)) << (4 * place);
  }
  return bits;
}

size_t numberOf(std::string_view digits, std::string_view part) {
  if (!consistsOf(digits, "0123456789")) refuse(part, "is not a number or a range such as 0-11");
  const auto number = numberIn<size_t>(digits).value_or(kMaxCpus);
  if (number >= kMaxCpus) refuseAsTooHigh(part);
  return number;
}

Bits bitsOfRange(std::string_view part) {
  // 00000003 would pass for CPU 3.
  if (isGroup(part) || (consistsOf(part, kHexDigits) && !consistsOf(part, "0123456789"))) {
    refuse(part, "looks like a mask; put 0x before the mask");
  }
  const auto dash = part.find('-');
  const auto first = numberOf(part.substr(0, dash), part);
  if (dash == std::string_view::npos) return Bits{}.set(first);
  const auto colon = part.find(':', dash);
  const auto last = numberOf(part.substr(0, colon).substr(dash + 1), part);
  if (last < first) refuse(part, "runs backwards");
  if (colon == std::string_view::npos) return ~Bits{} >> (kMaxCpus - 1 - (last - first)) << first;
  const auto stride = numberOf(part.substr(colon + 1), part);
  if (stride == 0 || stride > last - first) refuse(part, "has a stride that does not fit its range");
  Bits bits;
  for (auto cpu = first; cpu <= last; cpu += stride) bits.set(cpu);
  return bits;
}

}  // namespace

CpuSet parseCpus(std::string_view text) {
  if (text.size() > kMaxBytes) refuse(text, "begins a list that is longer than the limit of 64 KiB");
  std::string spaced{text};
  std::ranges::replace(spaced, ',', ' ');
  const auto parts = wordsOf(spaced);
  if (parts.empty()) throw std::invalid_argument("the list is empty");
  Bits bits;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].starts_with("0x") || parts[i].starts_with("0X")) {
      std::string mask{parts[i]};
      while (i + 1 < parts.size() && isGroup(parts[i + 1])) mask += parts[++i];
      bits |= bitsOfMask(mask);
    } else {
      bits |= bitsOfRange(parts[i]);
    }
  }
  CpuSet cpus;
  for (int cpu = 0; cpu < kMaxCpus; ++cpu) {
    if (bits[cpu]) cpus.insert(cpus.end(), cpu);
  }
  return cpus;
}

std::string formatList(const CpuSet& cpus) {
  std::string list;
  for (const int cpu : cpus) {
    if (!cpus.contains(cpu - 1)) {
      list += (list.empty() ? "" : ",") + std::to_string(cpu);
    } else if (!cpus.contains(cpu + 1)) {
      list += '-';
      list += std::to_string(cpu);
    }
  }
  return list;
}

std::string formatMask(const CpuSet& cpus) {
  auto bits = formatBits(cpus);
  bits.insert(0, (4 - bits.size() % 4) % 4, '0');
  std::string mask = "0x";
  for (size_t i = 0; i < bits.size(); i += 4) mask += kHexDigits[std::stoul(bits.substr(i, 4), nullptr, 2)];
  return mask;
}

std::string formatBits(const CpuSet& cpus) {
  std::string bits(cpus.empty() ? 1 : *cpus.rbegin() + 1, '0');
  for (const int cpu : cpus) bits[bits.size() - 1 - cpu] = '1';
  return bits;
}

std::optional<DriverSplit> splitOffDriver(const CpuSet& cpus, const CpuSet& near) {
  const auto driver = std::ranges::find_if(cpus, [&](int cpu) { return near.contains(cpu); });
  if (driver == cpus.end()) return std::nullopt;
  DriverSplit split{*driver, cpus};
  split.rest.erase(split.driver);
  return split;
}

std::string formatOmpPlaces(const DriverSplit& split) {
  auto places = "{" + std::to_string(split.driver) + "}";
  for (const int cpu : split.rest) places += ",{" + std::to_string(cpu) + "}";
  return places;
}

}  // namespace burnin
