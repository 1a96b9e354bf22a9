#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/api/symbol.hpp"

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
  Measurements() = default;
  explicit Measurements(const std::vector<Measurement>& all);

  /// It becomes the last step.
  void setStep(const std::string& test, int groupSize, const std::map<std::string, double>& byName);

  bool empty() const { return steps_.empty(); }
  std::vector<Measurement> unpack() const;

 private:
  struct Step {
    Symbol test;
    int groupSize = 1;
    Interned<std::vector<std::string>> names;
    std::vector<double> values;
  };

  std::vector<Step> steps_;
};

/// Whether a measurement is a throughput.
bool isSpeed(std::string_view measurement);

}  // namespace burnin
