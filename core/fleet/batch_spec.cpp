#include "core/fleet/batch_spec.hpp"

#include <nlohmann/json.hpp>

#include "core/api/names.hpp"

namespace burnin {

std::string batchSpec(const ScheduleSpec& schedule, std::string_view trigger,
                      const std::set<std::string>& nodes) {
  auto spec = nlohmann::json::parse(schedule.campaignJson);
  auto& choice = spec["nodes"];
  choice.erase("selector");
  choice.erase("exclude");
  choice["names"] = nodes;
  if (trigger == names::kGateTrigger) {
    choice["gateTaint"] = schedule.gate->taintKey;
  } else {
    spec["yield"] = true;
  }
  if (trigger == names::kInventoryTrigger) {
    for (const auto* work : {"profile", "repeat", "drill"}) spec.erase(work);
    spec["tests"] = {{{"name", "inventory"}, {"health", nlohmann::json::object()}}};
  }
  if (const auto& drill = schedule.campaign.drill; drill && !nodes.contains(drill->node)) spec.erase("drill");
  return spec.dump();
}

}  // namespace burnin
