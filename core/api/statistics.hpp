#pragma once

#include <vector>

namespace burnin {

/// `values` must not be empty.
double medianOf(std::vector<double> values);

/// Rounded to six digits, which is more than any measurement has and keeps its JSON short.
double significant(double value);

}  // namespace burnin
