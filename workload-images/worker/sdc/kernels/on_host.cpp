#include "workload-images/worker/sdc/kernels/on_host.hpp"

#include <array>

namespace burnin::sdc {
namespace {

void runBlock(const ProbeLaunch& launch, unsigned block, std::span<Word> words) {
  std::array<Lane, kBlockLanes> lanes;
  std::array<Word, kBlockLanes> offered{};
  for (unsigned lane = 0; lane < kBlockLanes; ++lane) lanes[lane] = startLane(launch, block, lane);
  for (unsigned step = 0; step < launch.steps; ++step) {
    if (!exchanges(launch.probe)) {
      for (auto& lane : lanes) compute(launch.probe, lane, step);
      continue;
    }
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) offered[lane] = lanes[lane].next();
    for (unsigned lane = 0; lane < kBlockLanes; ++lane)
      lanes[lane].absorb(offered[sourceOf(launch, lane, step)]);
  }
  for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
    words[lane] = lanes[lane].parity;
    words[kBlockLanes + lane] = lanes[lane].hash;
  }
}

#ifdef __x86_64__
/// Otherwise each fused multiply-add is a call into the C library. The bits are the same.
[[gnu::target("fma"), gnu::flatten]] void runBlockWithFma(const ProbeLaunch& launch, unsigned block,
                                                          std::span<Word> words) {
  runBlock(launch, block, words);
}
#endif

}  // namespace

void runBlockOnHost(const ProbeLaunch& launch, unsigned block, std::span<Word> words) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) return runBlockWithFma(launch, block, words);
#endif
  runBlock(launch, block, words);
}

}  // namespace burnin::sdc
