#pragma once

#include "workload-images/worker/sdc/rig.hpp"

namespace burnin::sdc {

/// Writes full-mantissa operands into the arena. The product has no repeats if it does not fit there.
Product plainProduct(Workspace& workspace, Precision precision, const Shape& shape);

/// Of the device's own shape and all others that its library offers, the fastest in a short trial.
Shape fastestShape(Workspace& workspace, Precision precision);

}  // namespace burnin::sdc
