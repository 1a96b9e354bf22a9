#pragma once

#include <compare>
#include <map>

#include "workload-images/worker/sdc/checks/check.hpp"

namespace burnin::sdc {

/// One kernel in one iteration: the same work on every device.
struct Case {
  uint64_t iteration = 0;
  size_t kernel = 0;

  auto operator<=>(const Case&) const = default;
};

struct Ruling {
  enum class Kind {
    /// The device's own check found it wrong.
    Wrong,
    /// Most devices agree on another result.
    Outvoted,
    NoMajority,
    /// The devices are wrong in a way that software would be.
    Unreliable,
  };

  Kind kind = Kind::Wrong;
  size_t device = 0;
  Case at;
  std::optional<Corruption> corruption;
  /// Who outvoted it.
  std::vector<size_t> majority;

  bool blames() const { return kind == Kind::Wrong || kind == Kind::Outvoted; }
};

/// Weighs the outcomes of like devices against each other. Each goes at its own pace, in the same order.
class DeviceComparison {
 public:
  DeviceComparison(size_t devices, size_t kernels) : devices_(devices), kernels_(kernels) {}

  void add(size_t device, const Case& at, const Outcome& outcome);
  /// Rules on the cases that not every device has reached.
  void close();

  /// The first of each kind for each device and kernel.
  const std::vector<Ruling>& rulings() const { return rulings_; }
  /// A hash of all the agreed results after 1, 2, 4, ... iterations.
  const std::map<uint64_t, Word>& fingerprints() const { return fingerprints_; }

 private:
  struct Answer {
    size_t device;
    std::optional<Corruption> corruption;
    std::optional<Word> fingerprint;
    bool unstable;
  };
  using Answers = std::vector<Answer>;

  void ruleOnCorruption(const Case& at, const Answers& answers);
  /// Returns what most agree on.
  std::optional<Word> ruleOnFingerprints(const Case& at, Answers answers);
  void extendFingerprint(const Case& at, std::optional<Word> agreed);
  void rule(Ruling ruling);

  size_t devices_;
  size_t kernels_;
  std::map<Case, Answers> open_;
  std::vector<Ruling> rulings_;
  std::optional<Word> chain_;
  std::map<uint64_t, Word> fingerprints_;
};

}  // namespace burnin::sdc
