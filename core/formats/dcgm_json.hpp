#pragma once

#include <nlohmann/json_fwd.hpp>

#include <array>

#include "core/formats/dcgm_report.hpp"

namespace burnin {

/// Of DCGM 4, and of the versions before.
inline constexpr auto kDcgmRootKeys =
    std::to_array<std::string_view>({"DCGM Diagnostic", "DCGM GPU Diagnostic"});

/// Adds one document of `dcgmi diag -j`.
void addDcgmDocument(const nlohmann::json& document, DcgmReport& report);

}  // namespace burnin
