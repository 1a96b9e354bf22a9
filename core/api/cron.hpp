#pragma once

#include <bitset>

#include "core/api/time.hpp"

namespace burnin {

/// Five fields, or a word such as @daily, on a time zone's clock. A time that a clock change skips comes
/// with the change, and one that it repeats comes once.
class Cron {
 public:
  /// Throws std::invalid_argument, which says what is wrong.
  Cron(std::string_view line, std::string timeZone);

  Time firstAfter(Time time) const;
  Time lastUpTo(Time time) const;

 private:
  using Field = std::bitset<60>;

  bool hasDay(std::chrono::sys_days day) const;
  Time nearest(Time time, int direction) const;

  std::string timeZone_;
  Field minutes_;
  Field hours_;
  Field days_;
  Field months_;
  Field weekdays_;
  /// Where both kinds of day are restricted, either one is enough.
  bool eitherDay_ = false;
};

}  // namespace burnin
