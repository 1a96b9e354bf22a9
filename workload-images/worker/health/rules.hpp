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

/// Whether `holds` for more than half of the node's other GPUs of the same model.
template <typename Predicate>
bool mostSiblings(const GpuHistory& gpu, const NodeHistory& node, Predicate holds) {
  int balance = 0;
  for (const auto& other : node.gpus) {
    if (&other != &gpu && other.identity.model == gpu.identity.model) balance += holds(other) ? 1 : -1;
  }
  return balance > 0;
}

// The parts of judgeGpu.
void judgeMemory(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings);
void judgePcie(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings);
void judgeNvlink(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings);
void judgeClocks(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings);

void judgeXid(uint64_t code, uint64_t count, DeviceFindings& findings);

void judgeGpu(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings findings);
void judgePort(const PortHistory& port, const NodeHistory& node, DeviceFindings findings);
void judgeErrorCounters(const NodeHistory& node, HealthReport& report);
void judgeKernelLog(const NodeHistory& node, HealthReport& report);

}  // namespace burnin::worker
