#pragma once

// Only main.cpp includes this folder, so that CLI11 is compiled once.

#include <CLI/CLI.hpp>

#include "core/api/duration.hpp"
#include "core/formats/lines.hpp"

namespace burnin::worker {

/// An option whose text `parse` turns into `value`; what it throws is a usage error.
template <typename Value, typename Parse>
CLI::Option* addParsed(CLI::App& command, const std::string& name, Value& value, Parse parse,
                       const std::string& description) {
  const auto store = [&value, parse, name](const std::string& text) {
    try {
      value = parse(text);
    } catch (const std::exception& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, store, description);
}

/// An option that may be repeated, with one value each time, which goes to `keep` exactly as it was given.
template <typename Keep>
CLI::Option* addRepeated(CLI::App& command, const std::string& name, Keep keep,
                         const std::string& description) {
  const CLI::callback_t store = [keep, name](const CLI::results_t& values) {
    try {
      for (const auto& value : values) keep(value);
    } catch (const std::exception& error) {
      throw CLI::ValidationError(name, error.what());
    }
    return true;
  };
  return command.add_option(name, store, description)->take_all();
}

inline CLI::Option* addList(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                            const std::string& description) {
  return addRepeated(
      command, name, [&values](const std::string& value) { values.push_back(value); }, description);
}

// CLI11's own conversion wraps negative and oversized numbers around.
template <typename Number>
auto between(Number least, Number most) {
  return [=](const std::string& text) {
    const auto number = numberIn<Number>(text);
    if (number && *number >= least && *number <= most) return *number;
    throw std::invalid_argument("'" + text + "' is not a whole number from " + std::to_string(least) +
                                " to " + std::to_string(most));
  };
}

inline Duration positiveDuration(const std::string& text) {
  const auto duration = parseDuration(text);
  if (duration == Duration::zero()) throw std::invalid_argument("it must be longer than zero");
  return duration;
}

}  // namespace burnin::worker
