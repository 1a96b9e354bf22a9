#include "core/api/cron.hpp"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace burnin {
namespace {

using std::chrono::days;
using std::chrono::seconds;

// From one 29 February to the next, across a century that is no leap year.
constexpr int kLongestGapDays = 8 * 366;
constexpr int kMinutesInDay = 24 * 60;

struct Range {
  std::string_view what;
  int lowest = 0;
  int highest = 0;
  /// Three letters for each value from the lowest on.
  std::string_view names;
};

constexpr std::array<Range, 5> kRanges{{{"minute", 0, 59},
                                        {"hour", 0, 23},
                                        {"day of the month", 1, 31},
                                        {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                        {"day of the week", 0, 7, "sunmontuewedthufrisat"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kWords{{{"@hourly", "0 * * * *"},
                                                                               {"@daily", "0 0 * * *"},
                                                                               {"@midnight", "0 0 * * *"},
                                                                               {"@weekly", "0 0 * * 0"},
                                                                               {"@monthly", "0 0 1 * *"},
                                                                               {"@yearly", "0 0 1 1 *"},
                                                                               {"@annually", "0 0 1 1 *"}}};

int valueIn(std::string_view text, const Range& range) {
  for (size_t at = 0; at < range.names.size(); at += 3) {
    if (range.names.substr(at, 3) == text) return range.lowest + static_cast<int>(at / 3);
  }
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= range.lowest && value <= range.highest)
    return value;
  throw std::invalid_argument(fmt::format("the {} cannot be '{}'; it goes from {} to {}", range.what, text,
                                          range.lowest, range.highest));
}

/// Such as 5, 1-5, */15 or mon-fri/2.
void addItem(std::bitset<60>& field, std::string_view item, const Range& range) {
  const auto span = item.substr(0, item.find('/'));
  const bool hasStep = span.size() < item.size();
  const int step = hasStep ? valueIn(item.substr(span.size() + 1), {"step", 1, range.highest + 1}) : 1;
  int first = range.lowest;
  int last = range.highest;
  if (const auto dash = span.find('-'); dash != std::string_view::npos) {
    first = valueIn(span.substr(0, dash), range);
    last = range.names.starts_with("sun") && span.ends_with("-sun") && first > 0
               ? range.highest
               : valueIn(span.substr(dash + 1), range);
  } else if (span != "*" && span != "?") {
    first = valueIn(span, range);
    if (!hasStep) last = first;
  }
  if (first > last) throw std::invalid_argument(fmt::format("the range '{}' runs backwards", span));
  for (int value = first; value <= last; value += step) field.set(static_cast<size_t>(value));
}

std::bitset<60> readField(const std::string& text, const Range& range) {
  std::bitset<60> field;
  std::istringstream items{text + ","};
  for (std::string item; std::getline(items, item, ',');) addItem(field, item, range);
  return field;
}

std::vector<std::string> fieldsOf(std::string_view line) {
  std::string text{line};
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text.find("tz=") != std::string::npos) throw std::invalid_argument("the time zone belongs in timeZone");
  std::vector<std::string> fields;
  std::istringstream words{text};
  for (std::string word; words >> word;) fields.push_back(word);
  for (const auto& [word, meaning] : kWords) {
    if (fields.size() == 1 && fields.front() == word) return fieldsOf(meaning);
  }
  if (fields.size() == kRanges.size()) return fields;
  throw std::invalid_argument(fmt::format(
      "it has {} fields, and needs five: minute, hour, day of the month, month and day of the week",
      fields.size()));
}

cctz::time_zone zoneNamed(const std::string& name) {
  cctz::time_zone zone;
  if (cctz::load_time_zone(name, &zone)) return zone;
  throw std::invalid_argument(fmt::format("there is no time zone '{}'; one is Europe/Berlin", name));
}

}  // namespace

Cron::Cron(std::string_view line, std::string timeZone) : timeZone_(std::move(timeZone)) {
  const auto fields = fieldsOf(line);
  const std::array targets{&minutes_, &hours_, &days_, &months_, &weekdays_};
  for (size_t i = 0; i < fields.size(); ++i) *targets.at(i) = readField(fields[i], kRanges.at(i));
  if (weekdays_[7]) weekdays_.set(0);
  const auto isRestricted = [](const std::string& field) { return field[0] != '*' && field[0] != '?'; };
  eitherDay_ = isRestricted(fields[2]) && isRestricted(fields[4]);
  firstAfter(Time{});
}

bool Cron::hasDay(std::chrono::sys_days day) const {
  const std::chrono::year_month_day date{day};
  const bool byDate = days_[static_cast<unsigned>(date.day())];
  const bool byWeekday = weekdays_[std::chrono::weekday{day}.c_encoding()];
  return months_[static_cast<unsigned>(date.month())] &&
         (eitherDay_ ? byDate || byWeekday : byDate && byWeekday);
}

Time Cron::nearest(Time time, int direction) const {
  const auto zone = zoneNamed(timeZone_);
  // The local date is at most a day from UTC's.
  auto day = std::chrono::floor<days>(time) - days{direction};
  for (int i = 0; i < kLongestGapDays; ++i, day += days{direction}) {
    if (!hasDay(day)) continue;
    for (int turn = 0; turn < kMinutesInDay; ++turn) {
      const int minute = direction > 0 ? turn : kMinutesInDay - 1 - turn;
      if (!hours_[static_cast<size_t>(minute / 60)] || !minutes_[static_cast<size_t>(minute % 60)]) continue;
      const auto local =
          cctz::civil_second{} + seconds{day.time_since_epoch()}.count() + int64_t{60} * minute;
      const Time instant = cctz::convert(local, zone);
      if ((instant > time) == (direction > 0)) return instant;
    }
  }
  throw std::invalid_argument("no date fits it");
}

Time Cron::firstAfter(Time time) const { return nearest(time, 1); }

Time Cron::lastUpTo(Time time) const { return nearest(time, -1); }

}  // namespace burnin
