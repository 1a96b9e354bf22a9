#include "core/api/time.hpp"

#include <fmt/chrono.h>

#include <cctype>
#include <ctime>
#include <stdexcept>

namespace burnin {
namespace {

std::tm calendarOf(Time time) { return fmt::gmtime(std::chrono::system_clock::to_time_t(time)); }

}  // namespace

std::string formatTime(Time time) { return fmt::format("{:%FT%T}Z", calendarOf(time)); }

std::string formatMicroTime(Time time) {
  return fmt::format("{:%FT%T}.{:03}000Z", calendarOf(time), time.time_since_epoch().count() % 1000);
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
  return Time{std::chrono::seconds{timegm(&calendar) - offset}} + fraction;
}

}  // namespace burnin
