#include "core/api/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace burnin {

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double significant(double value) { return std::strtod(fmt::format("{:.6g}", value).c_str(), nullptr); }

}  // namespace burnin
