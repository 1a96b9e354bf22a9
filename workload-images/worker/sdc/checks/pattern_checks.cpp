// Memory and copies: a pattern is written, perhaps moved, and read.

#include <fmt/core.h>

#include <algorithm>

#include "workload-images/worker/sdc/checks/check.hpp"
#include "workload-images/worker/sdc/checks/self_check.hpp"
#include "workload-images/worker/sdc/kernels/on_host.hpp"

namespace burnin::sdc {
namespace {

using Bytes = std::span<std::byte>;

constexpr size_t kRowsBetweenHeartbeats = (size_t{2} << 30U) / Pattern::kRowBytes;

Word* wordsOf(Bytes memory) { return reinterpret_cast<Word*>(memory.data()); }
size_t rowsOf(Bytes memory) { return memory.size() / Pattern::kRowBytes; }

class PatternCheck : public Check {
 public:
  PatternCheck(Kernel kernel, Workspace& workspace)
      : kernel_(std::move(kernel)), workspace_(workspace), device_(*workspace.device) {}

 protected:
  template <typename Job>
  Tally sweep(Bytes memory, const Pattern& pattern) {
    Tally total;
    for (size_t row = 0; row < rowsOf(memory); row += kRowsBetweenHeartbeats) {
      const size_t rows = std::min(kRowsBetweenHeartbeats, rowsOf(memory) - row);
      total.add(device_.run(Job{wordsOf(memory), row * Pattern::kRowWords, pattern}, rows, 1).front());
      workspace_.heartbeat();
    }
    return total;
  }

  static void record(const Tally& read, Bytes memory, const Pattern& pattern, const std::string& what,
                     Outcome& outcome) {
    ++outcome.checked;
    if (read.strays == 0 || outcome.wrong++ > 0) return;
    outcome.corruption = {.place = fmt::format("byte {:#x} of {}", read.strayIndex * sizeof(Word), what),
                          .expected = pattern[read.strayIndex],
                          .actual = read.strayBits,
                          .extent = fmt::format("wrong words: {}", read.strays),
                          .consistent = true,
                          .widespread = 2 * read.strays > memory.size() / sizeof(Word)};
  }

  /// `memory` holds the pattern.
  void proveChecker(const Pass& pass, Bytes memory, const Pattern& pattern, const Outcome& outcome) {
    if (!pass.proveChecker || outcome.corruption) return;
    plantError(device_, memory, pass.seed);
    requireSeen(sweep<ReadPattern>(memory, pattern).strays > 0, kernel_.name);
  }

  Kernel kernel_;
  Workspace& workspace_;
  Device& device_;
};

/// All of the arena is written before any is read, so what is read does not come from a cache.
class MemoryCheck : public PatternCheck {
 public:
  using PatternCheck::PatternCheck;

  Outcome run(const Pass& pass) override {
    const auto arena = workspace_.arena;
    const auto regular = static_cast<Pattern::Kind>(1 + pass.seed % static_cast<Word>(Pattern::Kind::Solid));
    Outcome outcome;
    Rate rate{kernel_.measurement};
    Pattern pattern;
    for (const auto kind : {Pattern::Kind::Random, regular}) {
      for (const bool inverted : {false, true}) {
        pattern = {kind, pass.seed, inverted};
        rate.amount += 2 * static_cast<double>(arena.size());
        rate.time += timeOf([&] {
          sweep<WritePattern>(arena, pattern);
          record(sweep<ReadPattern>(arena, pattern), arena, pattern, "the tested memory", outcome);
        });
      }
    }
    outcome.rates = {rate};
    proveChecker(pass, arena, pattern, outcome);
    return outcome;
  }
};

/// A copy takes a millisecond, so one delay on the host would spoil its speed. The fastest of a few counts.
class CopyCheck : public PatternCheck {
 public:
  using PatternCheck::PatternCheck;

  Outcome run(const Pass& pass) final {
    constexpr unsigned kRounds = 4;
    Outcome outcome;
    for (unsigned round = 0; round < kRounds && !outcome.corruption; ++round)
      copyOnce({.seed = randomWord(pass.seed, round), .proveChecker = pass.proveChecker && round == 0},
               outcome);
    return outcome;
  }

 protected:
  virtual void copyOnce(const Pass& pass, Outcome& outcome) = 0;

  void timeCopy(const char* measurement, Bytes to, Bytes from, Outcome& outcome,
                const std::string& path = {}) {
    const auto time = timeOf([&] { device_.copy(to.data(), from.data(), from.size()); });
    const auto known = std::ranges::find_if(outcome.rates, [&](const Rate& rate) {
      return rate.measurement == measurement && rate.path == path;
    });
    if (known == outcome.rates.end()) {
      outcome.rates.push_back({measurement, static_cast<double>(from.size()), time, path});
    } else {
      known->time = std::min(known->time, time);
    }
  }
};

/// Each direction has a pattern of its own, so a copy that does nothing leaves a wrong one.
class HostCopyCheck : public CopyCheck {
 public:
  using CopyCheck::CopyCheck;

 private:
  void copyOnce(const Pass& pass, Outcome& outcome) override {
    const auto onHost = workspace_.onHost;
    const auto onDevice = workspace_.arena.first(onHost.size());
    const Pattern down{.seed = pass.seed};
    const Pattern up{.seed = mix(pass.seed)};

    sweep<WritePattern>(onDevice, down);
    timeCopy("bandwidthToHost", onHost, onDevice, outcome);
    const auto read = runOnHost(ReadPattern{wordsOf(onHost), 0, down}, 0, rowsOf(onHost));
    record(read, onHost, down, "a copy to the host", outcome);

    runOnHost(WritePattern{wordsOf(onHost), 0, up}, 0, rowsOf(onHost));
    timeCopy("bandwidthFromHost", onDevice, onHost, outcome);
    record(sweep<ReadPattern>(onDevice, up), onDevice, up, "a copy from the host", outcome);
    proveChecker(pass, onDevice, up, outcome);
  }
};

/// Goes to each peer and back, which asks nothing of the peer's own thread.
class PeerCopyCheck : public CopyCheck {
 public:
  using CopyCheck::CopyCheck;

 private:
  void copyOnce(const Pass& pass, Outcome& outcome) override {
    Word seed = pass.seed;
    for (const auto& [peer, mailbox] : workspace_.mailboxes) {
      const auto onDevice = workspace_.arena.first(std::min(mailbox.size(), workspace_.arena.size()));
      const auto onPeer = mailbox.first(onDevice.size());
      seed = mix(seed);
      const Pattern pattern{.seed = seed};
      device_.poison(onDevice.data(), onDevice.size());
      device_.copy(onPeer.data(), onDevice.data(), onDevice.size());
      sweep<WritePattern>(onDevice, pattern);
      timeCopy("bandwidthToPeer", onPeer, onDevice, outcome, peer);
      device_.poison(onDevice.data(), onDevice.size());
      timeCopy("bandwidthFromPeer", onDevice, onPeer, outcome, peer);
      const auto read = sweep<ReadPattern>(onDevice, pattern);
      record(read, onDevice, pattern,
             fmt::format("a copy from {} to {} and back", workspace_.info.name, peer), outcome);
      if (read.strays > 0) outcome.corruption->links.emplace(workspace_.info.name, peer);
      proveChecker(pass, onDevice, pattern, outcome);
    }
  }
};

}  // namespace

std::unique_ptr<Check> memoryCheck(const Kernel& kernel, Workspace& workspace) {
  return std::make_unique<MemoryCheck>(kernel, workspace);
}

std::unique_ptr<Check> hostCopyCheck(const Kernel& kernel, Workspace& workspace) {
  return std::make_unique<HostCopyCheck>(kernel, workspace);
}

std::unique_ptr<Check> peerCopyCheck(const Kernel& kernel, Workspace& workspace) {
  return std::make_unique<PeerCopyCheck>(kernel, workspace);
}

}  // namespace burnin::sdc
