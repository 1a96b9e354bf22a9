#include "core/formats/hpl_dat.hpp"

#include <fmt/core.h>

namespace burnin {

std::string formatHplDat(const HplProblem& problem) {
  // HPL reads by position: the first word of each line counts, and the rest is comment.
  return fmt::format(R"(HPL input
written by gpu-burnin
HPL.out    output file, unused
6          report on standard output
1          count of N
{0:<10} N
1          count of NB
{1:<10} NB
1          ranks are mapped column-major
1          count of grids
{2:<10} P
{3:<10} Q
16.0       residual threshold
1          count of panel factorizations
2          right-looking
1          count of recursion limits
4          NBMIN
1          count of recursion splits
2          NDIV
1          count of recursive factorizations
1          Crout
1          count of broadcasts
1          modified ring
1          count of look-ahead depths
1          DEPTH
1          swap by spread-roll
{1:<10} swap threshold
1          L1 is not transposed
0          U is transposed
0          no equilibration
8          alignment, in doubles
)",
                     problem.n, problem.nb, problem.p, problem.q);
}

}  // namespace burnin
