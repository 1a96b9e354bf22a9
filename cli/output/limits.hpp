#pragma once

#include <array>
#include <set>

#include "cli/output/table.hpp"
#include "core/api/limit.hpp"

/// Limits, as plans and reports show them.
namespace burnin::cli {

/// Such as "at most 8% below peers, at least 300000".
std::string boundsOf(const Limit& limit);

/// A row for each limit, in the order of their first use, with all the group sizes that it applies to.
class LimitTable {
 public:
  /// `model` is shown only for a limit that is that model's own.
  void add(const std::string& test, int groupSize, const Limit& limit, const std::string& model);
  Table table() const;

 private:
  using Cells = std::array<std::string, 5>;

  std::vector<std::pair<Cells, std::set<int>>> sizesByLimit_;
};

}  // namespace burnin::cli
