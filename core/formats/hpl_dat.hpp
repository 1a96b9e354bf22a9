#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace burnin {

/// An N x N system, in blocks of NB, on a grid of P x Q ranks.
struct HplProblem {
  int n = 0;
  int nb = 0;
  int p = 0;
  int q = 0;

  bool operator==(const HplProblem&) const = default;
};

/// The HPL.dat that solves `problem` once, checks the residual and reports on standard output.
std::string formatHplDat(const HplProblem& problem);

inline constexpr size_t kMaxHplDatBytes = 8192;

struct HplDat {
  /// As HPL reads it, reporting on standard output.
  std::string text;
  /// The first N, NB and grid.
  HplProblem first;
};

/// Reads a user's HPL.dat, with any line ends, indentation and blank lines. Throws std::invalid_argument,
/// with the line, unless it is whole, checks the residual, and has `ranks` in each of its grids. Without
/// `ranks`, the first grid gives them.
HplDat readHplDat(std::string_view text, std::optional<int> ranks);

}  // namespace burnin
