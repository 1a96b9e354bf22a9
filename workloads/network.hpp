#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

namespace burnin::workloads {

inline constexpr int kSshPort = 2222;

/// Keeps the capabilities that the container already has.
void addCapability(nlohmann::json& container, const char* name);

/// The fields of `pod` that serve the network, with the test's on top of the campaign's.
class NetworkSettings {
 public:
  explicit NetworkSettings(const std::vector<std::string>& podSettings);

  /// The `emptyDir` for /dev/shm.
  nlohmann::json sharedMemory() const;

  /// Gives the pod what was asked for, and has its worker check that it came.
  void applyTo(nlohmann::json& podSpec, bool occupiesNode, bool inGroup) const;

 private:
  /// Zero without RDMA.
  int rdmaCount_ = 0;
  std::string rdmaResource_;
  bool locksMemory_ = false;
  std::string sharedMemory_;
  bool hostNetwork_ = false;
};

}  // namespace burnin::workloads
