#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace burnin {

/// Linux's numbers of CPUs, each below kMaxCpus.
using CpuSet = std::set<int>;

inline constexpr int kMaxCpus = 8192;

/// Joins numbers, ranges (0-11, or 0-11:2 with a stride) and masks (0xfff, or 0xf,00000fff in the kernel's
/// groups), separated by commas or white space. Throws std::invalid_argument, which names the wrong part.
CpuSet parseCpus(std::string_view text);

/// "0-11,48-59"
std::string formatList(const CpuSet& cpus);
/// "0xfff000000000fff"
std::string formatMask(const CpuSet& cpus);
/// The mask in binary, with CPU 0 last.
std::string formatBits(const CpuSet& cpus);

/// The CPU that drives a GPU, and those left for other threads.
struct DriverSplit {
  int driver = 0;
  CpuSet rest;
};

/// The driver is the first of `cpus` that is in `near`; nothing if none is.
std::optional<DriverSplit> splitOffDriver(const CpuSet& cpus, const CpuSet& near);

/// A place for each CPU, the driver's first: "{6},{0},{1}".
std::string formatOmpPlaces(const DriverSplit& split);

}  // namespace burnin
