#include "core/campaign/actions.hpp"

namespace burnin {
namespace {

std::string target(const SetFinalizers& change) { return "campaign/" + change.campaign.name; }
std::string target(const SetCampaignStatus& change) { return "campaign/" + change.campaign.name; }
std::string target(const CreateResult& change) {
  return "result/" + change.spec.campaign + "/" + change.spec.node;
}
std::string target(const UpdateResults& change) { return "result/" + change.updates.front().result.name; }
std::string target(const EditNode& change) { return nodeTarget(change.node.name); }
std::string target(const CreateWorkload& change) { return runTarget(change.run.name); }
std::string target(const DeleteWorkload& change) { return "workload/" + change.object.name; }

std::string target(const SetLedger& /*change*/) { return kLedgerTarget; }

}  // namespace

std::string nodeTarget(const std::string& node) { return "node/" + node; }

std::string runTarget(const std::string& run) { return "run/" + run; }

std::string targetOf(const Action& action) {
  return std::visit([](const auto& change) { return target(change); }, action.change);
}

}  // namespace burnin
