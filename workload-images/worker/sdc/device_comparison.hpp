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
    /// It is wrong, but nothing shows that the software can be right.
    Unreliable,
    /// The same, in a kernel whose library is known to be faulty.
    KnownBug,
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
///
/// Blame needs a witness. An error that every repeat shows needs a device that did the same case rightly, and
/// one that comes and goes needs any right pass of its kernel. A kernel that most devices get wrong blames
/// none.
class DeviceComparison {
 public:
  DeviceComparison(size_t devices, size_t kernels) : devices_(devices), kernels_(kernels) {}

  /// The kernel's library is known to be faulty, so it blames nobody and stays out of the fingerprints.
  void distrust(size_t kernel) { kernels_.at(kernel).distrusted = true; }

  void add(size_t device, const Case& at, const Outcome& outcome);
  /// A device has done the kernel rightly, outside the cases.
  void addWitness(size_t kernel) { kernels_.at(kernel).witnessed = true; }
  /// A device has now got a case wrong that it once got right.
  void addRelapse(size_t device, const Case& at, const Corruption& corruption);
  /// Rules on the cases that not every device has reached.
  void close();

  /// The first of each kind for each device and kernel.
  std::vector<Ruling> rulings() const;
  /// Whether a device has got `at` or a later case wrong, and the others have yet to be heard on it.
  bool awaits(const Case& at) const;
  /// A hash of all the agreed results after 1, 2, 4, ... iterations.
  const std::map<uint64_t, Word>& fingerprints() const { return fingerprints_; }

 private:
  struct Answer {
    size_t device;
    Outcome outcome;
  };
  using Answers = std::vector<Answer>;

  /// What the whole run has shown of one kernel.
  struct Standing {
    bool distrusted = false;
    bool witnessed = false;
    std::set<size_t> wrongDevices;
    Links badLinks;
  };

  bool pointsAtSoftware(const Standing& kernel) const;
  void noteWrong(size_t device, const Case& at, const std::optional<Corruption>& corruption = {});
  void ruleOnCorruption(const Case& at, const Answers& answers);
  /// Returns what most agree on.
  std::optional<Word> ruleOnFingerprints(const Case& at, Answers answers);
  void extendFingerprint(const Case& at, std::optional<Word> agreed);
  void rule(Ruling ruling);

  size_t devices_;
  std::vector<Standing> kernels_;
  std::map<Case, Answers> open_;
  std::vector<Ruling> rulings_;
  std::optional<Word> chain_;
  std::map<uint64_t, Word> fingerprints_;
};

}  // namespace burnin::sdc
