#pragma once

#include "core/campaign/member.hpp"

/// Like nodes get the same work, so their fingerprints must agree.
namespace burnin {

/// Records each comparison that no report still to come can change, and the verdicts that follow.
/// It counts only stored fingerprints, so any of its writes may be lost and made again.
void compareNodes(const Context& context, const Members& members);

}  // namespace burnin
