#include "core/api/time.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <stdexcept>

namespace burnin {
namespace {

// A year has four digits, but a time zone can take a time beyond them.
constexpr Time kEarliestTime{std::chrono::sys_days{std::chrono::year{1} / 1 / 1}};
constexpr Time kLatestTime{std::chrono::sys_days{std::chrono::year{10000} / 1 / 1} - Duration{1}};

/// Not by way of the system clock, whose nanoseconds overflow in the year 2262.
std::tm calendarOf(Time time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(std::clamp(time, kEarliestTime, kLatestTime));
  return fmt::gmtime(std::time_t{whole.time_since_epoch().count()});
}

}  // namespace

std::string formatTime(Time time) { return fmt::format("{:%FT%T}Z", calendarOf(time)); }

std::string formatMicroTime(Time time) {
  const auto fraction = time - std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}000Z", calendarOf(time), fraction.count());
}

Time parseTime(std::string_view text) {
  const std::string terminated{text};
  std::tm calendar{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &calendar);
  Duration fraction{};
  if (rest != nullptr && *rest == '.') {
    ++rest;
    for (int unit = 100; std::isdigit(static_cast<unsigned char>(*rest)) != 0; unit /= 10)
      fraction += Duration{unit * (*rest++ - '0')};
  }
  if (rest == nullptr || strptime(rest, "%z", &calendar) == nullptr) {
    throw std::invalid_argument(fmt::format("'{}' is not an RFC 3339 time", text));
  }
  const auto offset = calendar.tm_gmtoff;
  return std::clamp(Time{std::chrono::seconds{timegm(&calendar) - offset}} + fraction, kEarliestTime,
                    kLatestTime);
}

}  // namespace burnin
