#pragma once

#include "core/campaign/member.hpp"

/// A node that crashes or hangs on its own has failed only if its peers finish the same work.
namespace burnin {

/// A first crash is simply tried again.
bool awaitsWeighing(const FinishedRun& record);

void weighCrashes(const Context& context, const Members& members);

}  // namespace burnin
