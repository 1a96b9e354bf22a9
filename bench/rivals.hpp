#pragma once

#include <map>

#include "workload-images/worker/sdc/forwarding_device.hpp"

namespace burnin::sdc {

/// What two other tools' rules make of a device's outputs. Both are stricter here than in those tools.
struct RivalEvidence {
  /// gpu-burn's and DCGM's rule: whether repeats of one input differed, in any bit.
  bool repeatsDiffer = false;
  /// CP-Bench's rule: floating sums, in double precision, by piece of work.
  std::map<Word, std::vector<double>> sums;

  /// A NaN differs from everything.
  bool sumsDifferFrom(const RivalEvidence& healthy) const;
};

/// Shows the rivals every output that the device hands to our checks.
class RivalWatch : public ForwardingDevice {
 public:
  RivalWatch(std::unique_ptr<Device> inner, RivalEvidence& evidence)
      : ForwardingDevice(std::move(inner)), evidence_(evidence) {}

  void multiply(const Product& product) override;
  ProbeResult probe(const ProbeLaunch& launch) override;

 private:
  RivalEvidence& evidence_;
  Word products_ = 0;
};

}  // namespace burnin::sdc
