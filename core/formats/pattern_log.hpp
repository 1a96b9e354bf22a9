#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/formats/regex.hpp"

namespace burnin {

/// What to make of a measurement that is printed more than once.
enum class Take { Last, Min, Max, Mean, Sum };

inline constexpr std::array<std::string_view, 5> kTakeNames{"Last", "Min", "Max", "Mean", "Sum"};

struct MeasurementRule {
  std::string name;
  /// Its first group is the number.
  std::string pattern;
  Take take = Take::Last;
};

struct ValueRule {
  std::string name;
  /// Its first group is the text.
  std::string pattern;
};

/// How a user wants a command's output read.
struct PatternRules {
  /// Each must match some line.
  std::vector<std::string> pass;
  /// A group named `device` says which device failed.
  std::vector<std::string> fail;
  std::vector<std::string> crash;
  std::vector<MeasurementRule> measurements;
  std::vector<ValueRule> values;
};

struct PatternFailure {
  /// As the line names it; empty if the pattern does not say.
  std::string device;
  std::string line;
};

struct PatternReport {
  static constexpr size_t kMaxFailures = 256;

  /// The first for each device.
  std::vector<PatternFailure> failures;
  /// The first line that shows a crash; empty if none does.
  std::string crash;
  /// What a pass needs and the output lacks, for a person.
  std::vector<std::string> missing;
  /// Those that were found.
  std::map<std::string, double> measurements;
  std::map<std::string, std::string> values;
};

/// Reads any tool's output by a user's patterns, line by line and in bounded memory. Colours are ignored,
/// and a carriage return ends a line.
class PatternLogReader {
 public:
  static constexpr size_t kMaxMeasurements = 16;
  static constexpr size_t kMaxValues = 16;

  /// Throws std::invalid_argument, which names the rule that is wrong.
  explicit PatternLogReader(const PatternRules& rules);

  void read(std::string_view line);
  /// What the lines so far amount to.
  PatternReport report() const;

 private:
  struct Tally {
    MeasurementRule rule;
    Regex regex;
    uint64_t count = 0;
    double value = 0;

    void add(double number);
  };

  void readPlain(std::string_view line);
  void noteFailure(std::string_view device, std::string_view text);

  std::vector<Regex> unmet_;
  std::vector<Regex> fail_;
  std::vector<Regex> crash_;
  std::vector<Tally> tallies_;
  std::map<std::string, Regex> values_;
  PatternReport report_;
};

}  // namespace burnin
