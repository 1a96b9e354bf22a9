#pragma once

#include "core/api/result_document.hpp"
#include "workload-images/worker/sdc/options.hpp"
#include "workload-images/worker/sdc/record.hpp"

namespace burnin::sdc {

/// `build` identifies our own code, for the fingerprints' key.
ResultDocument verdictOn(const Options& options, const Record& record, const std::string& build);

}  // namespace burnin::sdc
