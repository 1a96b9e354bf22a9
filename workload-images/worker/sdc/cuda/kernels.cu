// Spreads the portable kernels over a GPU's threads.

#include <cuda_runtime.h>

#include <cuda/ptx>

#include "workload-images/worker/sdc/cuda/kernels.hpp"
#include "workload-images/worker/sdc/cuda/status.hpp"

extern __shared__ burnin::sdc::Word sharedWords[];

namespace burnin::sdc {
namespace {

constexpr unsigned kWholeWarp = 0xffffffff;

__device__ Word addAtomically(Word& total, Word amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(&total), amount);
}

__device__ void addWarpsSum(Word& total, Word amount) {
  for (unsigned distance = kWarpLanes / 2; distance > 0; distance /= 2) {
    amount += __shfl_sync(kWholeWarp, amount, static_cast<int>((threadIdx.x % kWarpLanes) ^ distance));
  }
  if (threadIdx.x % kWarpLanes == 0 && amount != 0) addAtomically(total, amount);
}

template <typename Job>
__global__ void runRows(Job job, size_t rows, size_t groups, Tally* tallies) {
  const size_t row = (size_t{blockIdx.x} * kBlockLanes + threadIdx.x) / kWarpLanes;
  if (row >= rows * groups) return;
  const Tally mine = job(row, Lanes{threadIdx.x % kWarpLanes, kWarpLanes});
  Tally& total = tallies[row / rows];
  if (mine.strays != 0 && addAtomically(total.strays, mine.strays) == 0) {
    total.strayIndex = mine.strayIndex;
    total.strayBits = mine.strayBits;
  }
  addWarpsSum(total.low, mine.low);
  addWarpsSum(total.high, mine.high);
}

/// The steps take turns through all the shared memory. Since no two in a row use the same slot, one
/// barrier for each is enough.
__device__ Word throughSharedMemory(Word offered, unsigned source, unsigned slot) {
  Word* words = sharedWords + size_t{slot} * kBlockLanes;
  words[threadIdx.x] = offered;
  __syncthreads();
  return words[source];
}

template <Probe kProbe>
__global__ void runProbe(ProbeLaunch launch, unsigned slots, Word* words, unsigned* units) {
  Lane lane = startLane(launch, blockIdx.x, threadIdx.x);
  for (unsigned step = 0; step < launch.steps; ++step) {
    if constexpr (kProbe == Probe::Shuffle) {
      const auto source = static_cast<int>(sourceOf(launch, threadIdx.x, step) % kWarpLanes);
      lane.absorb(__shfl_sync(kWholeWarp, lane.next(), source));
    } else if constexpr (kProbe == Probe::SharedMemory) {
      lane.absorb(throughSharedMemory(lane.next(), sourceOf(launch, threadIdx.x, step), step % slots));
    } else {
      compute(kProbe, lane, step);
    }
  }
  Word* mine = words + blockIdx.x * kBlockWords + threadIdx.x;
  mine[0] = lane.parity;
  mine[kBlockLanes] = lane.hash;
  if (threadIdx.x == 0) units[blockIdx.x] = cuda::ptx::get_sreg_smid();
}

cudaLaunchConfig_t configOf(cudaStream_t stream, size_t blocks) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(kBlockLanes);
  config.stream = stream;
  return config;
}

auto kernelOf(Probe probe) {
  switch (probe) {
    case Probe::Fp32:
      return &runProbe<Probe::Fp32>;
    case Probe::Fp64:
      return &runProbe<Probe::Fp64>;
    case Probe::Integer:
      return &runProbe<Probe::Integer>;
    case Probe::Transcendental:
      return &runProbe<Probe::Transcendental>;
    case Probe::Shuffle:
      return &runProbe<Probe::Shuffle>;
    case Probe::SharedMemory:
      break;
  }
  return &runProbe<Probe::SharedMemory>;
}

}  // namespace

void launchRows(cudaStream_t stream, const RowJob& job, size_t rows, size_t groups, Tally* tallies) {
  const auto config = configOf(stream, (rows * groups * kWarpLanes + kBlockLanes - 1) / kBlockLanes);
  const auto launch = [&](auto rowJob) {
    return cudaLaunchKernelEx(&config, runRows<decltype(rowJob)>, rowJob, rows, groups, tallies);
  };
  requireLaunch(std::visit(launch, job), stream, "launching a kernel");
}

void launchProbe(cudaStream_t stream, const ProbeLaunch& launch, size_t sharedBytes, Word* words,
                 unsigned* units) {
  auto config = configOf(stream, launch.blocks);
  const auto kernel = kernelOf(launch.probe);
  if (launch.probe == Probe::SharedMemory) {
    config.dynamicSmemBytes = sharedBytes;
    requireLaunch(
        cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                             cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(sharedBytes)),
        stream, "reserving shared memory");
  }
  const auto slots = static_cast<unsigned>(sharedBytes / (kBlockLanes * sizeof(Word)));
  requireLaunch(cudaLaunchKernelEx(&config, kernel, launch, slots, words, units), stream,
                "launching a probe");
}

}  // namespace burnin::sdc
