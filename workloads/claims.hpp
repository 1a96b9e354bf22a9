#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/campaign/model/actions.hpp"

/// Devices that come by Dynamic Resource Allocation.
namespace burnin::workloads {

/// Whether the run's pods claim their GPUs, instead of asking for a resource.
bool claimsGpus(const CreateWorkload& workload);

/// All of a campaign's runs on so many GPUs share one template, which goes with the campaign.
std::string gpuTemplateName(const CreateWorkload& workload);
nlohmann::json gpuTemplateSpec(const CreateWorkload& workload);

/// NVIDIA's driver makes a template from it, whose claim gives a pod its IMEX channel.
nlohmann::json computeDomainSpec(const CreateWorkload& workload);

/// Gives a pod that occupies its node the run's claims, and its container these and the user's.
void addClaims(nlohmann::json& podSpec, const CreateWorkload& workload);

}  // namespace burnin::workloads
