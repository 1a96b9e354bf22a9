#include "cli/plan/forecast.hpp"

namespace burnin::cli {

int64_t Forecast::jobs() const {
  int64_t count = 0;
  for (const auto& [key, round] : rounds) count += round.jobs;
  return count;
}

void Forecast::repeat(int64_t count) {
  laps = count;
  time *= static_cast<double>(count);
  for (auto& [key, round] : rounds) {
    round.jobs *= count;
    round.time *= static_cast<double>(count);
  }
}

}  // namespace burnin::cli
