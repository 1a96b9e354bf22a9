#pragma once

#include "core/campaign/model/fleet_changes.hpp"
#include "core/fleet/history.hpp"

namespace burnin {

/// Makes `update` in `record`, which is empty if it is new. Only the entry of a result looks at `facts`.
void chronicle(WholeRecord& record, const UpdateRecord& update, const ResultFacts& facts);

}  // namespace burnin
