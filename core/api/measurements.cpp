#include "core/api/measurements.hpp"

#include "core/api/result_document.hpp"

namespace burnin {

void Measurements::add(const Measurement& measurement) {
  if (steps_.empty() || steps_.back().test != measurement.test ||
      steps_.back().groupSize != measurement.groupSize) {
    steps_.push_back({measurement.test, measurement.groupSize});
  }
  steps_.back().names.append(measurement.name).push_back(' ');
  steps_.back().values.push_back(measurement.value);
}

void Measurements::eraseStep(std::string_view test, int groupSize) {
  std::erase_if(steps_, [&](const Step& step) { return step.test == test && step.groupSize == groupSize; });
}

void Measurements::shrink() {
  steps_.shrink_to_fit();
  for (auto& step : steps_) {
    step.names.shrink_to_fit();
    step.values.shrink_to_fit();
  }
}

std::vector<Measurement> Measurements::unpack() const {
  std::vector<Measurement> all;
  for (const auto& step : steps_) {
    size_t start = 0;
    for (const double value : step.values) {
      const auto end = step.names.find(' ', start);
      all.push_back({step.names.substr(start, end - start), value, step.test, step.groupSize});
      start = end + 1;
    }
  }
  return all;
}

bool isSpeed(std::string_view measurement) {
  const auto unit = unitOf(measurement);
  return unit == "GFLOPS" || unit == "GOPS" || unit == "GB/s" || unit == "samples/s";
}

}  // namespace burnin
