#include "core/formats/pattern_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {
namespace {

constexpr size_t kMaxDeviceBytes = 63;

Regex compiled(const std::string& pattern, std::string_view role) {
  try {
    Regex regex(pattern);
    if (regex.isIn("")) throw std::invalid_argument("'" + pattern + "' matches empty text");
    return regex;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", role, error.what()));
  }
}

std::vector<Regex> compiled(const std::vector<std::string>& patterns, std::string_view role) {
  std::vector<Regex> regexes;
  regexes.reserve(patterns.size());
  for (const auto& pattern : patterns) regexes.push_back(compiled(pattern, role));
  return regexes;
}

/// For one of `all` the rules that each take a named `part` out of a line.
template <typename Rule>
Regex compiledWithGroup(const Rule& rule, const std::vector<Rule>& all, const std::string& kind,
                        std::string_view part) {
  const auto role = kind + " " + rule.name;
  if (!Regex("^[a-z][A-Za-z0-9]{0,31}$").isIn(rule.name)) {
    throw std::invalid_argument(role + ": a name is up to 32 letters and digits, such as gflopsPerNode");
  }
  if (std::ranges::count(all, rule.name, &Rule::name) > 1) {
    throw std::invalid_argument(role + ": the name is given twice");
  }
  auto regex = compiled(rule.pattern, role);
  if (regex.groups() == 0) {
    throw std::invalid_argument(
        fmt::format("{}: '{}' needs parentheses around the {}", role, rule.pattern, part));
  }
  return regex;
}

/// Of a long line, the part that begins a little before `match`.
std::string_view around(std::string_view match, std::string_view line) {
  const auto start = static_cast<size_t>(match.data() - line.data());
  const bool fitsFromStart = start + match.size() <= kQuotedBytes;
  return line.substr(fitsFromStart ? 0 : start - std::min(start, kQuotedBytes / 4));
}

std::string quoted(std::string_view text) {
  return head(text.substr(std::min(text.find_first_not_of(" \t"), text.size())), kQuotedBytes);
}

/// Commas are refused: in 1,234 one cannot tell what they mean.
std::optional<double> figureIn(std::string_view text) {
  const auto words = wordsOf(text);
  if (words.size() != 1) return std::nullopt;
  return numberIn<double>(words[0].substr(words[0].starts_with('+') ? 1 : 0));
}

}  // namespace

PatternLogReader::PatternLogReader(const PatternRules& rules)
    : unmet_(compiled(rules.pass, "pass")),
      fail_(compiled(rules.fail, "fail")),
      crash_(compiled(rules.crash, "crash")) {
  if (rules.pass.empty() && rules.measurements.empty() && rules.values.empty()) {
    throw std::invalid_argument(
        "give a pattern for a pass, a measurement or a value: an exit code proves nothing");
  }
  if (rules.measurements.size() > kMaxMeasurements) {
    throw std::invalid_argument(fmt::format("there may be at most {} measurements", kMaxMeasurements));
  }
  if (rules.values.size() > kMaxValues) {
    throw std::invalid_argument(fmt::format("there may be at most {} values", kMaxValues));
  }
  for (const auto& rule : rules.measurements)
    tallies_.push_back({rule, compiledWithGroup(rule, rules.measurements, "measurement", "number")});
  for (const auto& rule : rules.values)
    values_.emplace(rule.name, compiledWithGroup(rule, rules.values, "value", "text"));
}

void PatternLogReader::read(std::string_view line) {
  const auto plain = withoutColours(line);
  for (std::string_view rest = plain; !rest.empty();) {
    const auto end = std::min(rest.find('\r'), rest.size());
    readPlain(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

void PatternLogReader::readPlain(std::string_view line) {
  std::erase_if(unmet_, [&](const Regex& regex) { return regex.isIn(line); });
  for (const auto& regex : fail_) {
    const auto device = regex.groupNamed("device");
    regex.forEachMatch(
        line, [&](const auto& match) { noteFailure(device ? match[*device] : "", around(match[0], line)); });
  }
  for (const auto& regex : crash_) {
    regex.forEachMatch(line, [&](const auto& match) {
      if (report_.crash.empty()) report_.crash = quoted(around(match[0], line));
    });
  }
  for (auto& tally : tallies_) {
    tally.regex.forEachMatch(line, [&](const auto& match) {
      if (const auto number = figureIn(match[1])) tally.add(*number);
    });
  }
  for (const auto& value : values_) {
    value.second.forEachMatch(line, [&](const auto& match) {
      if (const auto words = wordsOf(match[1]); !words.empty())
        report_.values[value.first] = fmt::format("{}", fmt::join(words, " "));
    });
  }
}

void PatternLogReader::noteFailure(std::string_view device, std::string_view text) {
  auto& failures = report_.failures;
  const auto name = head(device, kMaxDeviceBytes);
  const bool isNew = std::ranges::count(failures, name, &PatternFailure::device) == 0;
  if (isNew && failures.size() < PatternReport::kMaxFailures) failures.push_back({name, quoted(text)});
}

void PatternLogReader::Tally::add(double number) {
  // A NaN or an infinity stays, so that no later figure can hide it.
  if (!std::isfinite(value)) return;
  if (++count == 1 || rule.take == Take::Last || !std::isfinite(number)) {
    value = number;
  } else if (rule.take == Take::Min || rule.take == Take::Max) {
    value = rule.take == Take::Min ? std::min(value, number) : std::max(value, number);
  } else {
    value += number;
  }
}

PatternReport PatternLogReader::report() const {
  auto report = report_;
  for (const auto& regex : unmet_) {
    report.missing.push_back(fmt::format("no line matches '{}'", regex.pattern()));
  }
  for (const auto& [rule, regex, count, value] : tallies_) {
    if (count == 0) {
      report.missing.push_back(fmt::format("'{}' finds no number for {}", rule.pattern, rule.name));
    } else if (!std::isfinite(value)) {
      report.missing.push_back(rule.name + " is not a finite number");
    } else {
      report.measurements[rule.name] = rule.take == Take::Mean ? value / static_cast<double>(count) : value;
    }
  }
  for (const auto& [name, regex] : values_) {
    if (!report.values.contains(name))
      report.missing.push_back(fmt::format("'{}' finds no text for {}", regex.pattern(), name));
  }
  return report;
}

}  // namespace burnin
