#pragma once

#include "core/formats/secrets.hpp"

namespace burnin::kube {
class Element;
}

namespace burnin::cli {

/// A report leaves the cluster, so it hides more of a spec than the operator does: all but libraries'
/// settings.
Secrets privateValuesOf(const kube::Element& spec);

}  // namespace burnin::cli
