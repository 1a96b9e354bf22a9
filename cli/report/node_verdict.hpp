#pragma once

#include "cli/report/sign_off.hpp"

namespace burnin::cli {

/// Decides the node's verdict from its attempts and releases. Returns the GPUs that it has now.
std::vector<DeviceReport> judgeNode(const Sources& sources, NodeSignOff& node);

}  // namespace burnin::cli
