#pragma once

#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/context.hpp"

namespace burnin {

/// A way in which most of the like nodes that ran a test have failed, which says more about the test than
/// about them.
struct SuspectTest {
  /// Empty for a failure outside any test, such as too few devices.
  std::string_view test;
  std::string_view reason;
  /// Those on which it is suspect. On the others, like nodes have shown that it can be passed.
  std::set<std::string, std::less<>> products;

  Cause cause() const;
};

using SuspectTests = std::vector<SuspectTest>;

/// Whether a result is a failure that counts against its test. That of a node which had already failed does
/// not, though a suspect test covers it.
bool maySuspect(const CampaignSpec& spec, const ResultStatus& status);

/// Counts only what is stored. Once a result says that its test is suspect, it stays so.
SuspectTests findSuspectTests(const Context& context);

bool covers(const Context& context, const SuspectTests& suspects, const Result& result);

/// The writes that take back what a suspect test did in the earlier batches of the campaign's schedule.
Actions retractEarlierBatches(const Context& context, const SuspectTests& suspects);

/// Whether a suspect test of the campaign still has a mark on some node.
bool hasMarksToRetract(const Context& context);

}  // namespace burnin
