#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// Judges the members' measurements and traits against their limits and peers, where enough are known.
void reviewMeasurements(const Context& context, const Members& members);

}  // namespace burnin
