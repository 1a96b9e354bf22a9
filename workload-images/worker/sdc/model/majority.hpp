#pragma once

#include <algorithm>
#include <iterator>
#include <optional>

namespace burnin::sdc {

/// The position of a value that more than half of `values` are `same` as, if there is one.
template <typename Values, typename Same = std::ranges::equal_to>
std::optional<size_t> majorityIn(const Values& values, Same same = {}) {
  size_t leader = 0;
  size_t lead = 0;
  for (size_t at = 0; at < values.size(); ++at) {
    if (lead == 0) leader = at;
    lead = lead == 0 || same(values[at], values[leader]) ? lead + 1 : lead - 1;
  }
  if (lead == 0) return std::nullopt;
  const auto votes =
      std::ranges::count_if(values, [&](const auto& value) { return same(value, values[leader]); });
  return 2 * votes > std::ssize(values) ? std::optional{leader} : std::nullopt;
}

}  // namespace burnin::sdc
