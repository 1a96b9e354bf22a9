#pragma once

#include "workload-images/worker/sdc/device_comparison.hpp"
#include "workload-images/worker/sdc/model/heat.hpp"
#include "workload-images/worker/sdc/options.hpp"
#include "workload-images/worker/sdc/rig.hpp"

namespace burnin::sdc {

/// Decides the data of a case, alike on every device.
Word seedOf(const Options& options, const Rig& rig, const Case& at);

/// Makes one device's passes, and remembers what it got right. For that device's thread alone.
class Runner {
 public:
  Runner(const Options& options, Rig& rig) : options_(options), rig_(rig), kernels_(rig.kernels().size()) {}

  /// A kernel whose first launch is refused is skipped from then on.
  Outcome run(const Case& at, Seconds slice);
  /// Whether any kernel is left.
  bool hasWork() const;

  /// The earlier, right case to heat the device with now; none if it has no such product.
  std::optional<Case> caseForHeat(size_t phase);
  /// Repeats that case. Any result but the earlier one is a corruption.
  Outcome heat(const Case& at, Seconds slice);

 private:
  struct KernelState {
    bool launched = false;
    std::string refusal;
    std::optional<Case> lastRight;
    std::optional<Word> fingerprint;
  };

  Outcome pass(const Case& at, Seconds slice, bool proveChecker = false);
  bool isConsistent(const Case& wrong, Seconds slice);
  std::vector<size_t> productsForHeat() const;

  const Options& options_;
  Rig& rig_;
  std::vector<KernelState> kernels_;
  std::optional<HeatChoice> heatChoice_;
};

}  // namespace burnin::sdc
