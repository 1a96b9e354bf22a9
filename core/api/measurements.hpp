#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace burnin {

/// Of a whole node or group.
struct Measurement {
  std::string name;
  double value = 0;
  std::string test;
  int groupSize = 1;
};

/// A result's measurements, packed by step because a fleet has hundreds of thousands.
class Measurements {
 public:
  /// Its name must be one word.
  void add(const Measurement& measurement);
  void eraseStep(std::string_view test, int groupSize);
  void shrink();

  bool empty() const { return steps_.empty(); }
  std::vector<Measurement> unpack() const;

 private:
  struct Step {
    std::string test;
    int groupSize = 1;
    /// Each ends in a space.
    std::string names;
    std::vector<double> values;
  };

  std::vector<Step> steps_;
};

/// Whether a measurement is a throughput.
bool isSpeed(std::string_view measurement);

}  // namespace burnin
