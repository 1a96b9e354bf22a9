#pragma once

#include "cli/output/figures.hpp"
#include "cli/report/analysis.hpp"

/// The parts of a report that read the same on a terminal, on a page and in an archive.
namespace burnin::cli {

/// The furthest first, such as "gpu-7 gpu3 (-9.1%)" and "gpu-9 (8 devices, up to -4.0%)".
std::vector<std::string> outliersByNode(const Distribution& distribution);

Table campaignTable(const Report& report);
Table findingTable(const Report& report);
Table limitTable(const Report& report);
Table imageTable(const Report& report);
Table releaseTable(const Report& report);
Table laterTable(const Report& report);
Table warningTable(const Report& report);
Table hplTable(const Analysis& analysis);

/// With `all`, also the GPUs that no finding names.
Table deviceTable(const Attempt& attempt, bool all);
Table counterTable(const Attempt& attempt);
/// Empty if the record is of another machine.
Table historyTable(const Sources& sources, const Attempt& attempt);
Table comparisonTable(const std::vector<Comparison>& comparisons);

}  // namespace burnin::cli
