#include "workload-images/worker/sdc/rig.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workload-images/worker/sdc/checks/product_check.hpp"

namespace burnin::sdc {
namespace {

using Family = Kernel::Family;

// Of the free memory, for all the mailboxes together.
constexpr size_t kMailboxPercent = 2;

size_t wholeRows(size_t bytes) { return (bytes / Pattern::kRowBytes + 1) * Pattern::kRowBytes; }

std::unique_ptr<Check> checkOf(const Kernel& kernel, Workspace& workspace) {
  switch (kernel.family) {
    case Family::KnownProduct:
      return knownProductCheck(kernel, workspace);
    case Family::AgreedProduct:
      return agreedProductCheck(kernel, workspace);
    case Family::Probe:
      return probeCheck(kernel, workspace);
    case Family::Memory:
      return memoryCheck(kernel, workspace);
    case Family::HostCopy:
      return hostCopyCheck(kernel, workspace);
    case Family::PeerCopy:
      break;
  }
  return peerCopyCheck(kernel, workspace);
}

}  // namespace

Kernels kernelsOf(Device& device, Kernels kernels) {
  std::erase_if(kernels, [&](const Kernel& kernel) {
    if (kernel.family == Family::PeerCopy) return !device.info().copiesToPeers;
    return kernel.isProduct() && device.shapeFor(kernel.precision).depth == 0;
  });
  for (auto& kernel : kernels) {
    if (kernel.isProduct()) kernel.knownBug = device.shapeFor(kernel.precision).knownBug;
  }
  return kernels;
}

Rig::Rig(std::unique_ptr<Device> device, const Kernels& kernels, std::optional<int> memoryPercent,
         size_t peers)
    : device_(std::move(device)), workspace_{.device = device_.get(), .info = device_->info()} {
  device_->attach();
  kernels_ = kernelsOf(*device_, kernels);
  for (const auto& kernel : kernels) {
    if (kernel.isProduct() && device_->shapeFor(kernel.precision).refused) refused_.push_back(kernel.name);
  }
  if (peers == 0)
    std::erase_if(kernels_, [](const Kernel& kernel) { return kernel.family == Family::PeerCopy; });

  const auto& scale = info().scale;
  const size_t free = device_->freeBytes();
  const int percent = memoryPercent.value_or(scale.memoryPercent);
  const size_t forProducts = bytesForProducts(percent == 0 ? scale.mostRepeats : kLeastRepeats);
  const size_t forMailboxes = info().copiesToPeers ? free / 100 * kMailboxPercent : 0;
  const size_t available = free - std::min(free, forMailboxes + scale.reserveBytes);
  const size_t arenaBytes =
      wholeRows(std::max({std::min(free / 100 * percent, available), forProducts, scale.copyBytes}));
  workspace_.arena = keep(device_->allocate(arenaBytes), arenaBytes);
  workspace_.onHost = keep(device_->allocateOnHost(scale.copyBytes), scale.copyBytes);
  memoryPercent_ = 100 * static_cast<double>(arenaBytes) / static_cast<double>(std::max(free, arenaBytes));

  for (const auto& kernel : kernels_) {
    checks_.push_back(checkOf(kernel, workspace_));
    const auto shape = kernel.isProduct() ? device_->shapeFor(kernel.precision) : Shape{};
    shapes_ +=
        fmt::format(" {}/{}x{}x{}/{}", kernel.name, shape.rows, shape.columns, shape.depth, shape.algorithm);
    while (kernel.family == Family::PeerCopy && freeMailboxes_.size() < peers) {
      const size_t bytes = wholeRows(forMailboxes / peers);
      freeMailboxes_.push_back(keep(device_->allocate(bytes), bytes));
    }
  }
}

void Rig::receiveFrom(Rig& sender) {
  if (&sender == this || freeMailboxes_.empty()) return;
  sender.workspace_.mailboxes.push_back({info().name, freeMailboxes_.back()});
  freeMailboxes_.pop_back();
}

std::string Rig::platform() const {
  return fmt::format("{} with {} units; {};{}", info().model, info().units, info().software, shapes_);
}

std::span<std::byte> Rig::keep(Buffer memory, size_t bytes) {
  return {memory_.emplace_back(std::move(memory)).get(), bytes};
}

size_t Rig::bytesForProducts(size_t repeats) const {
  size_t bytes = 0;
  for (const auto& kernel : kernels_) {
    if (!kernel.isProduct()) continue;
    bytes = std::max(bytes,
                     ProductLayout(kernel.precision, device_->shapeFor(kernel.precision)).bytesFor(repeats));
  }
  return bytes;
}

}  // namespace burnin::sdc
