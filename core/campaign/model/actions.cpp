#include "core/campaign/model/actions.hpp"

namespace burnin {
namespace {

std::string target(const SetFinalizers& change) { return campaignTarget(change.campaign.name); }
std::string target(const SetCampaignStatus& change) { return campaignTarget(change.campaign.name); }
std::string target(const CreateResult& change) {
  return "result/" + change.spec.campaign.text() + "/" + change.spec.node;
}
std::string target(const UpdateResults& change) { return "result/" + change.updates.front().result.name; }
std::string target(const EditNode& change) { return nodeTarget(change.node.name); }
std::string target(const CreateWorkload& change) { return runTarget(change.run.name); }
std::string target(const DeleteWorkload& change) { return "workload/" + change.object.name; }
std::string target(const TryPods& change) { return "admission/" + change.campaign.name; }
std::string target(const DeleteCompanion& change) { return "companion/" + change.object.uid; }

std::string target(const SetLedger& /*change*/) { return kLedgerTarget; }

std::string target(const CreateCampaign& change) { return campaignTarget(change.name); }
std::string target(const DeleteObject& change) { return "deletion/" + change.object.uid; }
std::string target(const SetScheduleStatus& change) { return "schedule/" + change.schedule.name; }
std::string target(const UpdateRecord& change) { return recordTarget(change.node); }
std::string target(const FleetChange& change) {
  return std::visit([](const auto& inner) { return target(inner); }, change);
}

}  // namespace

void EditNode::applyTo(Node& target) const {
  if (condition) target.condition = condition;
  target.taints = taints;
  for (const auto& [key, value] : annotations) target.annotate(key, value);
  for (const auto& [key, value] : labels) {
    target.labels.erase(key);
    if (value) target.labels.add(key, *value);
  }
}

std::string campaignTarget(const std::string& campaign) { return "campaign/" + campaign; }

std::string recordTarget(const std::string& node) { return "record/" + node; }

std::string nodeTarget(const std::string& node) { return "node/" + node; }

std::string runTarget(const std::string& run) { return "run/" + run; }

std::string targetOf(const Action& action) {
  return std::visit([](const auto& change) { return target(change); }, action.change);
}

}  // namespace burnin
