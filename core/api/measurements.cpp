#include "core/api/measurements.hpp"

#include <ranges>

#include "core/api/result_document.hpp"

namespace burnin {

Measurements::Measurements(const std::vector<Measurement>& all) {
  for (auto next = all.begin(); next != all.end();) {
    Step step{next->test, next->groupSize};
    std::vector<std::string> names;
    for (; next != all.end() && next->test == step.test && next->groupSize == step.groupSize; ++next) {
      names.push_back(next->name);
      step.values.push_back(next->value);
    }
    step.names = std::move(names);
    step.values.shrink_to_fit();
    steps_.push_back(std::move(step));
  }
  steps_.shrink_to_fit();
}

void Measurements::setStep(const std::string& test, int groupSize,
                           const std::map<std::string, double>& byName) {
  std::erase_if(steps_, [&](const Step& step) { return step.test == test && step.groupSize == groupSize; });
  if (byName.empty()) return;
  const auto names = std::views::keys(byName);
  const auto values = std::views::values(byName);
  steps_.push_back({test, groupSize, std::vector<std::string>(names.begin(), names.end()),
                    std::vector<double>(values.begin(), values.end())});
}

std::vector<Measurement> Measurements::unpack() const {
  std::vector<Measurement> all;
  for (const auto& step : steps_) {
    for (size_t i = 0; i < step.values.size(); ++i)
      all.push_back({step.names->at(i), step.values[i], step.test, step.groupSize});
  }
  return all;
}

bool isSpeed(std::string_view measurement) {
  const auto unit = unitOf(measurement);
  return unit == "GFLOPS" || unit == "GOPS" || unit == "GB/s" || unit == "samples/s";
}

}  // namespace burnin
