#pragma once

#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/health/history.hpp"

// A Fail taints a node, so it needs evidence that no healthy machine gives, even behind a faulty switch.
namespace burnin::worker {

struct HealthReport {
  /// Failures come first, and a lost GPU before all, since it brings its siblings' links down.
  std::vector<Finding> findings;
  std::vector<DeviceReport> gpus;
  std::vector<DeviceReport> ports;
  size_t expectedGpus = 0;
  /// Why no test can pass, though nothing proves the node faulty.
  std::optional<Inconclusive> doubt;
  /// Why the GPUs went unwatched. A test with evidence of its own may still pass.
  std::optional<Inconclusive> unwatched;
  std::map<std::string, std::string> traits;
};

/// Collects the findings about one device.
class DeviceFindings {
 public:
  DeviceFindings(const DeviceReport& device, HealthReport& report) : device_(device), report_(report) {}

  void add(Severity severity, const char* reason, const std::string& message,
           std::map<std::string, std::string> details = {});
  void fail(const char* reason, const std::string& message) { add(Severity::Fail, reason, message); }
  void warn(const char* reason, const std::string& message) { add(Severity::Warn, reason, message); }
  /// A warning that keeps the test from passing: the fault is real, but may lie outside the node.
  void doubt(const char* reason, const std::string& message);

 private:
  const DeviceReport& device_;
  HealthReport& report_;
};

void judgeGpu(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings findings);
void judgePort(const PortHistory& port, const NodeHistory& node, DeviceFindings findings);

}  // namespace burnin::worker
