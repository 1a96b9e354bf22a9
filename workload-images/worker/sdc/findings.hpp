#pragma once

#include "core/api/result_document.hpp"
#include "workload-images/worker/sdc/options.hpp"
#include "workload-images/worker/sdc/record.hpp"

namespace burnin::sdc {

/// Only a ruling that blames the device is more than a warning.
Finding findingOf(const Options& options, const Record& record, const Ruling& ruling);

/// For a device that has `trouble`.
Finding troubleFinding(const Options& options, const DeviceRecord& device);

/// Warns of each device that is far behind its like siblings, or that was not tested in full.
std::vector<Finding> warningsOf(const Record& record, const std::vector<DeviceReport>& reports);

}  // namespace burnin::sdc
