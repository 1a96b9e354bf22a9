#pragma once

#include <span>
#include "core/campaign/model/observed.hpp"

/// The DaemonSets that give a node its GPUs. Under a taint that they do not tolerate, their pods cannot
/// return.
namespace burnin {

bool tolerates(std::span<const Toleration> tolerations, const Taint& taint);

/// The names of those whose pods `taint` keeps away.
std::vector<std::string> intolerantOf(const ByName<DaemonSet>& stack, const Taint& taint);

/// Names a taint of ours on the node that keeps some of them away. `gateTaint` counts as ours.
std::optional<Cause> whyStackIsBlocked(const ByName<DaemonSet>& stack, const Node& node,
                                       std::string_view gateTaint);

}  // namespace burnin
