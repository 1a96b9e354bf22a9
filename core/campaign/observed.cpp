#include "core/campaign/observed.hpp"

#include <algorithm>

namespace burnin {

const Taint* Node::taint(std::string_view key) const {
  const auto found = std::ranges::find(taints, key, &Taint::key);
  return found == taints.end() ? nullptr : &*found;
}

DeviceCount Node::count(std::string_view resource) const {
  const auto found = std::ranges::find(devices, resource, &DeviceCount::resource);
  return found == devices.end() ? DeviceCount{} : *found;
}

}  // namespace burnin
