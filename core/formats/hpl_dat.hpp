#pragma once

#include <string>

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

}  // namespace burnin
