#pragma once

#include "workload-images/worker/sdc/checks/check.hpp"

namespace burnin::sdc {

/// Those of `kernels` that an attached device can run.
Kernels kernelsOf(Device& device, Kernels kernels);

/// A device with its memory, and a check for each kernel that it can run.
class Rig {
 public:
  /// Attaches the calling thread. `memoryPercent` overrides the device's own; `peers` counts the
  /// other devices.
  Rig(std::unique_ptr<Device> device, const Kernels& kernels, std::optional<int> memoryPercent, size_t peers);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  /// Lends `sender` the next of this device's mailboxes.
  void receiveFrom(Rig& sender);

  const Kernels& kernels() const { return kernels_; }
  /// The kernels that it should have, but its library does not offer.
  const std::vector<std::string>& refused() const { return refused_; }
  Check& check(size_t kernel) { return *checks_.at(kernel); }
  Workspace& workspace() { return workspace_; }
  const DeviceInfo& info() const { return workspace_.info; }
  /// The arena's share of the memory that was free.
  double memoryPercent() const { return memoryPercent_; }

  /// All that decides the bits of its results. Only devices that have the same are compared.
  std::string platform() const;

 private:
  std::span<std::byte> keep(Buffer memory, size_t bytes);
  size_t bytesForProducts(size_t repeats) const;

  std::unique_ptr<Device> device_;
  Kernels kernels_;
  std::vector<std::string> refused_;
  std::vector<Buffer> memory_;
  std::vector<std::span<std::byte>> freeMailboxes_;
  Workspace workspace_;
  std::vector<std::unique_ptr<Check>> checks_;
  std::string shapes_;
  double memoryPercent_ = 0;
};

}  // namespace burnin::sdc
