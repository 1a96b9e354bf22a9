#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

/// The library's own conversion wraps a number that does not fit, and is undefined for one such as 1e300.
namespace burnin {

template <typename T>
concept WholeNumber = std::integral<T> && !std::same_as<T, bool>;

/// Throws std::invalid_argument, which has `name`, unless T holds the value exactly.
template <WholeNumber T>
T wholeNumberOf(const nlohmann::json& value, const char* name) {
  if (value.is_number_unsigned()) {
    if (const auto number = value.get<uint64_t>(); std::in_range<T>(number)) return static_cast<T>(number);
  } else if (value.is_number()) {
    const auto real = value.get<double>();
    const bool isWhole = value.is_number_integer() || (std::abs(real) < 0x1p63 && real == std::trunc(real));
    if (isWhole && std::in_range<T>(value.get<int64_t>())) return static_cast<T>(value.get<int64_t>());
  }
  throw std::invalid_argument(std::string{name} + " is no whole number, or is out of range");
}

/// More than any real count of runs, nodes or steps, and small enough to leave room for sums.
inline constexpr int kLargestCount = 100'000'000;

/// Of a status, whose object would be ignored if it were refused. An absurd count is cut down instead.
template <WholeNumber T>
T storedCount(const nlohmann::json& value) {
  // As seconds, the larger bound still fits a Duration.
  constexpr double kMost = sizeof(T) > sizeof(int) ? 1e12 : kLargestCount;
  return static_cast<T>(std::clamp(value.get<double>(), std::is_signed_v<T> ? -kMost : 0, kMost));
}

}  // namespace burnin
