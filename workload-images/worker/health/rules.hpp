#pragma once

#include "workload-images/worker/health/history.hpp"

// A Fail taints a node, so it needs evidence that no healthy machine gives. The rest is a Warn.
namespace burnin::worker {

inline constexpr auto kGpuLost = "GpuLost";
inline constexpr auto kResetRequired = "ResetRequired";

/// Collects the findings about one device.
class DeviceFindings {
 public:
  DeviceFindings(const DeviceReport& device, std::vector<Finding>& findings)
      : device_(device), findings_(findings) {}

  void add(Severity severity, const char* reason, const std::string& message,
           std::map<std::string, std::string> details = {});
  void fail(const char* reason, const std::string& message) { add(Severity::Fail, reason, message); }
  void warn(const char* reason, const std::string& message) { add(Severity::Warn, reason, message); }

 private:
  const DeviceReport& device_;
  std::vector<Finding>& findings_;
};

void judgeGpu(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings findings);
void judgePort(const PortHistory& port, const NodeHistory& node, DeviceFindings findings);

}  // namespace burnin::worker
