#include "cli/verify/hpl_speeds.hpp"

namespace burnin::cli {

std::map<size_t, HplPace> judgeHplSpeeds(HplConfiguration& configuration, double limit) {
  std::map<size_t, std::vector<double>> values;
  std::vector<Samples> fleet;
  for (const auto& [place, speeds] : configuration.speeds) {
    for (const auto& [gflops, jobs] : speeds) values[place].push_back(gflops);
    fleet.push_back({values[place]});
  }
  const SpeedJudge judge{fleet, limit, false};
  std::map<size_t, HplPace> paces;
  for (const auto& [place, own] : values) {
    auto& pace = paces[place] = {judge.judge({own}, Repeats::No), own.size()};
    const auto isPast = pace.ruling.kind >= SpeedRuling::Kind::Unconfirmed;
    for (const auto& [gflops, jobs] : configuration.speeds[place]) {
      if (judge.baseline().gapOf(gflops) > (isPast ? limit : judge.failLevel(1))) pace.slowJobs += jobs;
    }
    configuration.slow += pace.slowJobs;
  }
  return paces;
}

}  // namespace burnin::cli
