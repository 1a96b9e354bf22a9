#pragma once

#include <filesystem>

#include "workload-images/worker/network/node_network.hpp"
#include "workload-images/worker/ranks/plan.hpp"

// A node's ranks find their plan in the job's folder on that node, and leave there a record of where they
// ran.
namespace burnin::worker {

/// Why a rank gave up before its program started, if `line` of its output says so.
std::optional<Inconclusive> refusalIn(std::string_view line);

/// Plans for this node as it is now. Throws Inconclusive when it cannot do as asked.
void planThisNode(const PlanRequest& request, const std::filesystem::path& folder, const Stop& stop);

/// This node's adapters, and which of them are for the GPUs that `request` will use.
NodeNetwork networkOfThisNode(PlanRequest request, const Stop& stop);

/// `burnin-worker rank`: takes this rank's place in the plan, records it, and becomes `program`.
[[noreturn]] void becomeRank(const std::filesystem::path& folder, std::vector<std::string> program);

/// Leaves parameters, devices and findings for the node's report.
void keepRecord(const std::filesystem::path& folder, const std::string& name, const ResultDocument& record);

/// Adds the plan's warnings and the ranks' records, if there are any.
ResultDocument withRanks(ResultDocument document, const std::filesystem::path& folder);

/// Removes what an earlier job has left.
void forgetRanks(const std::filesystem::path& folder);

}  // namespace burnin::worker
