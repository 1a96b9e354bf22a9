#include "core/api/duration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace burnin {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view suffix;
  Duration length;
};

constexpr std::array<Unit, 4> kUnits{{{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr Duration kLongest = 24h * 365;
constexpr std::string_view kNumberCharacters = "0123456789.";

std::string_view take(std::string_view& text, size_t length) {
  const auto taken = text.substr(0, length);
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

Duration parseDuration(std::string_view text) {
  double milliseconds = 0;
  auto rest = text;
  do {
    const auto number = take(rest, rest.find_first_not_of(kNumberCharacters));
    const auto suffix = take(rest, rest.find_first_of(kNumberCharacters));
    const auto* unit = std::ranges::find(kUnits, suffix, &Unit::suffix);
    double count = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), count);
    if (error != std::errc{} || end != number.end() || unit == kUnits.end()) {
      throw std::invalid_argument(fmt::format("'{}' is not a duration such as 90s, 10m or 1h30m", text));
    }
    milliseconds += count * static_cast<double>(unit->length.count());
  } while (!rest.empty());
  if (milliseconds > static_cast<double>(kLongest.count())) {
    throw std::invalid_argument(fmt::format("'{}' is longer than the limit of a year", text));
  }
  return Duration{std::llround(milliseconds)};
}

std::string formatDuration(Duration duration) {
  std::string text;
  for (const auto& unit : kUnits) {
    if (duration >= unit.length) text += fmt::format("{}{}", duration / unit.length, unit.suffix);
    duration %= unit.length;
  }
  return text.empty() ? "0s" : text;
}

}  // namespace burnin
