#pragma once

#include "cli/report/sign_off.hpp"

/// What one stored result says.
namespace burnin::cli {

/// Equal for tests that do the same work, whatever they are called.
std::string settingsOf(const Test& test);

/// Null if the campaign's spec cannot be read or has none of that name.
const Test* testNamed(const Campaign& campaign, std::string_view name);

/// The kind of its GPUs, as far as it is known.
std::string modelOf(const StoredResult& result);

/// With all that sets its kind of node apart, such as "NVIDIA-H200, p5e.48xlarge, 8 GPUs".
std::string kindInWords(const StoredResult& result);

/// With what its findings say of devices that an abridged report has left out.
std::vector<DeviceReport> gpusOf(const StoredResult& result);

/// Whether it failed, with a finding against the device.
bool blames(const StoredResult& result, const DeviceReport& device);

/// Those that applied to the node in a step.
std::vector<Limit> limitsOf(const Test& test, const StoredResult& result, int groupSize);

bool isSameGpu(const DeviceReport& a, const DeviceReport& b);

/// The images that ran on it, with their digests where the kubelet told them.
std::set<std::string> imagesOf(const NodeSignOff& node);

/// Those of its findings. Otherwise, what repeats each test that it did not pass.
std::vector<std::string> replayCommandsOf(const Attempt& attempt);

std::vector<std::string> logLinesOf(const StoredResult& result);

/// The growth of its devices' error counters during each test.
std::vector<Figure> countersOf(const StoredResult& result);

/// Of the node as it is now, and of what its runs reported.
std::map<std::string, std::string> versionsOf(const Sources& sources, const Attempt& attempt);

}  // namespace burnin::cli
