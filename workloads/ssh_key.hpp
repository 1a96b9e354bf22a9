#pragma once

#include <string>

namespace burnin::workloads {

/// A private key of the kind that the MPI Operator makes, so that the worker reads one format.
std::string newSshKey();

}  // namespace burnin::workloads
