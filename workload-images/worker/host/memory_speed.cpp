#include "workload-images/worker/host/memory_speed.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <span>

#include "core/api/statistics.hpp"
#include "machine/system/cpus.hpp"
#include "workload-images/worker/host/options.hpp"

namespace burnin::worker {
namespace {

using Words = std::span<uint64_t>;

/// Several times the largest cache.
constexpr uint64_t kMostBufferBytes = 4 * kGibibyte;
/// Its pages fit in the TLB.
constexpr size_t kWindowWords = 4 * kMebibyte / sizeof(uint64_t);
/// Two cache lines, since a CPU fetches them in pairs.
constexpr size_t kStrideWords = 16;
constexpr int kBandwidthRounds = 5;
constexpr double kLeastLocalShare = 0.98;

class MeasuredBuffer {
 public:
  explicit MeasuredBuffer(size_t windows) {
    const auto bytes = windows * kWindowWords * sizeof(uint64_t);
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw Inconclusive(reasons::kOutOfMemory, "there is no memory left to measure");
    // Whether huge pages are to be had depends on a node's past, and would move the figures.
    madvise(start, bytes, MADV_NOHUGEPAGE);
    words_ = {static_cast<uint64_t*>(start), windows * kWindowWords};
  }
  ~MeasuredBuffer() { munmap(words_.data(), words_.size_bytes()); }
  MeasuredBuffer(const MeasuredBuffer&) = delete;
  MeasuredBuffer& operator=(const MeasuredBuffer&) = delete;

  Words words() const { return words_; }

 private:
  Words words_;
};

/// Runs `work` on equal slices of `words`, each on a CPU of its own, and adds up what it returns.
template <typename Work>
double sumOverThreads(const MemoryShare& share, Words words, const Work& work) {
  const auto size = words.size() / share.threads;
  std::vector<std::future<double>> results;
  for (auto cpu = share.cpus.begin(); std::ssize(results) < share.threads; ++cpu) {
    results.push_back(
        std::async(std::launch::async, [&work, cpu, slice = words.subspan(results.size() * size, size)] {
          pinThisThread(*cpu);
          return work(slice);
        }));
  }
  double sum = 0;
  for (auto& result : results) sum += result.get();
  return sum;
}

/// The bytes read by `end`. The C library searches with the CPU's widest loads, here for a byte that is
/// absent.
double readUntil(Words slice, Clock::time_point end) {
  constexpr size_t kChunkWords = 32768;
  double bytes = 0;
  for (size_t place = 0; Clock::now() < end;
       place = place + kChunkWords < slice.size() ? place + kChunkWords : 0) {
    const auto chunk = slice.subspan(place, std::min(kChunkWords, slice.size() - place));
    if (std::memchr(chunk.data(), 0xff, chunk.size_bytes()) == nullptr)
      bytes += static_cast<double>(chunk.size_bytes());
  }
  return bytes;
}

/// The best of several rounds, since other work can only slow one down.
double bandwidthOf(const MemoryShare& share, Words words, Duration duration, const Stop& stop) {
  double best = 0;
  for (int round = 0; round < kBandwidthRounds || best == 0; ++round) {
    stop.throwIfDue();
    const auto start = Clock::now();
    const auto end = start + duration / kBandwidthRounds;
    const auto bytes = sumOverThreads(share, words, [end](Words slice) { return readUntil(slice, end); });
    best = std::max(best, bytes / secondsSince(start));
  }
  return best / 1e9;
}

/// Follows a chain through each window, in an order that no prefetcher guesses.
double latencyOf(Words words, Duration duration) {
  constexpr size_t kSteps = kWindowWords / kStrideWords;
  // So few that most samples are over before other work takes the CPU.
  constexpr size_t kStepsPerSample = 1024;
  for (size_t window = 0; window < words.size(); window += kWindowWords) {
    // With a multiplier of 1 modulo 4 and an odd increment, it visits every step.
    for (size_t step = 0; step < kSteps; ++step)
      words[window + step * kStrideWords] =
          window + (step * 1'664'525 + 1'013'904'223) % kSteps * kStrideWords;
  }
  const volatile uint64_t* chain = words.data();
  std::vector<double> samples;
  for (const auto end = Clock::now() + duration; samples.empty() || Clock::now() < end;) {
    uint64_t place = samples.size() * kStepsPerSample * kStrideWords % words.size();
    for (size_t done = 0; done < kSteps; done += kStepsPerSample) {
      const auto start = Clock::now();
      for (size_t step = 0; step < kStepsPerSample; ++step) place = chain[place];
      samples.push_back(secondsSince(start) * 1e9 / kStepsPerSample);
    }
  }
  return medianOf(std::move(samples));
}

}  // namespace

std::map<std::string, double> measureMemory(const MemoryShare& share, Duration duration, const Stop& stop) {
  const OnNode placed(share);
  const MeasuredBuffer buffer(std::min(share.bytes, kMostBufferBytes) / sizeof(uint64_t) / kWindowWords);
  const auto words = buffer.words();
  sumOverThreads(share, words, [](Words slice) {
    std::ranges::fill(slice, 1);
    return 0.0;
  });
  if (shareOnNode(words.data(), share.node.id).value_or(1) < kLeastLocalShare) return {};
  const auto bandwidth = bandwidthOf(share, words, duration * 2 / 3, stop);
  return {{"bandwidthHostMemory", significant(bandwidth)},
          {"latencyHostMemoryNs", significant(latencyOf(words, duration / 3))}};
}

}  // namespace burnin::worker
