#pragma once

#include <algorithm>

#include "cli/report/facts.hpp"

namespace burnin::cli {

/// Follows each GPU from campaign to campaign, and from node to node.
class GpuRegister {
 public:
  explicit GpuRegister(std::map<std::string, Gpu>& gpus) : gpus_(gpus) {}

  Gpu& of(const DeviceReport& device) {
    for (const auto* id : {&device.uuid, &device.serial}) {
      const auto [first, last] = byId_.equal_range(*id);
      for (auto known = first; known != last; ++known) {
        if (isSameGpu(known->second->identity, device)) return *known->second;
      }
    }
    auto& gpu = gpus_[device.serial + "/" + device.uuid];
    gpu.identity = device;
    for (const auto* id : {&device.uuid, &device.serial}) {
      if (!id->empty()) byId_.emplace(*id, &gpu);
    }
    return gpu;
  }

  void add(NodeSignOff& node, const StoredResult& result) {
    for (const auto& device : gpusOf(result)) {
      auto& gpu = of(device);
      gpu.identity.name = device.name;
      for (const auto field :
           {&DeviceReport::model, &DeviceReport::uuid, &DeviceReport::serial, &DeviceReport::pciAddress}) {
        if (!(device.*field).empty()) gpu.identity.*field = device.*field;
      }
      gpu.node = node.name;
      gpu.underLoad += result.status.timeUnderLoad;
      if (blames(result, device) && !result.status.drill) {
        gpu.failure = result.status.cause.reason;
        gpu.failedIn = node.name;
      }
      if (std::ranges::count(node.gpus, &gpu) == 0) node.gpus.push_back(&gpu);
    }
  }

 private:
  std::map<std::string, Gpu>& gpus_;
  std::multimap<std::string, Gpu*> byId_;
};

}  // namespace burnin::cli
