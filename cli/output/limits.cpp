#include "cli/output/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/words.hpp"
#include "core/api/result_document.hpp"

namespace burnin::cli {

std::string boundsOf(const Limit& limit) {
  std::vector<std::string> bounds;
  if (limit.worseThanPeers)
    bounds.push_back(fmt::format("at most {:g}% {} peers", 100 * *limit.worseThanPeers,
                                 limit.higherIsWorse ? "above" : "below"));
  const auto unit = unitOf(limit.measurement);
  const auto suffix = unit.empty() ? "" : fmt::format(" {}", unit);
  if (limit.min) bounds.push_back(fmt::format("at least {:.10g}{}", *limit.min, suffix));
  if (limit.max) bounds.push_back(fmt::format("at most {:.10g}{}", *limit.max, suffix));
  return joined(bounds, ", ");
}

void LimitTable::add(const std::string& test, int groupSize, const Limit& limit, const std::string& model) {
  const Cells cells{test, limit.measurement, boundsOf(limit),
                    limit.severity == Severity::Warn ? "warning only" : "node fails",
                    limit.required || limit.worseThanPeers ? "" : model};
  auto found = std::ranges::find_if(sizesByLimit_, [&](const auto& entry) { return entry.first == cells; });
  if (found == sizesByLimit_.end()) found = sizesByLimit_.insert(found, {cells, {}});
  found->second.insert(groupSize);
}

Table LimitTable::table() const {
  Table limits{
      .columns = {{"TEST"}, {"MEASUREMENT"}, {"LIMIT"}, {"IF NOT MET"}, {"MODEL"}, {"NODES PER JOB"}}};
  for (const auto& [cells, sizes] : sizesByLimit_) {
    limits.rows.emplace_back(cells.begin(), cells.end())
        .emplace_back(sizes.size() == 1 ? std::to_string(*sizes.begin())
                                        : fmt::format("{} to {}", *sizes.begin(), *sizes.rbegin()));
  }
  return limits;
}

}  // namespace burnin::cli
