#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "workload-images/worker/sdc/model/catalog.hpp"
#include "workload-images/worker/sdc/model/device.hpp"
#include "workload-images/worker/sdc/model/links.hpp"
#include "workload-images/worker/sdc/model/load.hpp"

namespace burnin::sdc {

/// Memory on another device that only this one copies to and from.
struct Mailbox {
  std::string peer;
  std::span<std::byte> memory;
};

/// What a device's checks work with. They run one at a time, so each has the whole arena.
struct Workspace {
  Device* device = nullptr;
  DeviceInfo info;
  std::span<std::byte> arena;
  std::span<std::byte> onHost;
  std::vector<Mailbox> mailboxes;
  /// Tells that long work is getting on.
  std::function<void()> heartbeat = [] {};
};

/// One turn of a check.
struct Pass {
  /// Decides all the data.
  Word seed = 0;
  /// About how long it should last. Its least work is done in any case.
  Seconds slice{};
  /// Whether to plant an error afterwards, and throw Inconclusive if that goes unseen.
  bool proveChecker = false;
};

struct Corruption {
  std::string place;
  std::optional<Word> expected;
  std::optional<Word> actual;
  /// How much else was wrong, in words.
  std::string extent;
  /// The SM, where that is known.
  std::optional<unsigned> unit;
  /// Of copies between devices: the bad ones.
  Links links;
  /// No repeat of the work was right. Software that is at fault behaves like that too.
  bool consistent = false;
  /// Too much is wrong to suggest one part of the hardware.
  bool widespread = false;
};

struct Rate {
  std::string measurement;
  /// Operations or bytes.
  double amount = 0;
  Seconds time{};
  /// Of several paths with one measurement, the slowest is reported.
  std::string path;
};

struct Outcome {
  /// Products, blocks, sweeps or copies.
  size_t checked = 0;
  size_t wrong = 0;
  std::optional<Corruption> corruption;
  /// Of a result that has no known answer, to be compared with other devices'.
  std::optional<Word> fingerprint;
  /// Its repeats differed, with no majority among them.
  bool unstable = false;
  std::vector<Rate> rates;
  /// How many SMs took part, where that is known.
  std::optional<size_t> units;
  /// Why the kernel would not start, if so. Nothing was done then.
  std::string refusal;

  bool isRight() const { return !corruption && !unstable && refusal.empty(); }
};

class Check {
 public:
  virtual ~Check() = default;

  virtual Outcome run(const Pass& pass) = 0;

  /// For a check that gives fingerprints: the result behind a seed's, computed afresh.
  virtual std::vector<Word> sample(Word /*seed*/) { return {}; }
  /// Where two samples first differ.
  virtual std::optional<Corruption> compare(std::span<const Word> /*right*/,
                                            std::span<const Word> /*wrong*/) const {
    return std::nullopt;
  }
};

std::unique_ptr<Check> knownProductCheck(const Kernel& kernel, Workspace& workspace);
std::unique_ptr<Check> agreedProductCheck(const Kernel& kernel, Workspace& workspace);
std::unique_ptr<Check> probeCheck(const Kernel& kernel, Workspace& workspace);
std::unique_ptr<Check> memoryCheck(const Kernel& kernel, Workspace& workspace);
std::unique_ptr<Check> hostCopyCheck(const Kernel& kernel, Workspace& workspace);
std::unique_ptr<Check> peerCopyCheck(const Kernel& kernel, Workspace& workspace);

template <typename Work>
Seconds timeOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - start;
}

}  // namespace burnin::sdc
