#include "core/spec/schedule_reader.hpp"

#include "core/api/cron.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/reasons.hpp"
#include "core/api/schedule_json.hpp"
#include "core/spec/campaign_reader.hpp"

namespace burnin {
namespace {

using nlohmann::json;

Gate readGate(const json& object) {
  Gate gate;
  gate.taintKey = field(object, "taintKey", gate.taintKey);
  gate.batchWindow = durationField(object, "batchWindow", gate.batchWindow);
  gate.deviceTimeout = durationField(object, "deviceTimeout", gate.deviceTimeout);
  return gate;
}

ScheduleSpec readAllButCron(const json& object) {
  const auto triggers = field<std::set<std::string>>(object, "onChange");
  ScheduleSpec spec{.campaignJson = member(object, "template").dump(),
                    .campaign = readCampaignSpec(member(object, "template")),
                    .startWindow = optionalDuration(object, "startWindow"),
                    .every = optionalDuration(object, "every"),
                    .onDriverChange = triggers.contains("Driver"),
                    .onReboot = triggers.contains("Reboot"),
                    .onDeviceChange = triggers.contains("Devices"),
                    .suspend = field(object, "suspend", defaults::kScheduleSuspend)};
  if (object.contains("gate")) spec.gate = readGate(object.at("gate"));
  if (spec.gate) spec.campaign.nodes.gateTaint = spec.gate->taintKey;
  if (object.contains("maxNodes")) spec.maxNodes = readNodeCap(object.at("maxNodes"));
  spec.retryAfter = durationField(object, "retryAfter", spec.retryAfter);
  spec.historyLimit = field(object, "historyLimit", spec.historyLimit);
  return spec;
}

}  // namespace

Schedule readSchedule(Meta meta, const json& object) {
  Schedule schedule{std::move(meta), field<int64_t>(member(object, "metadata"), "generation")};
  schedule.status = readScheduleStatus(member(object, "status"));
  const auto& stored = member(object, "spec");
  Cause problem{reasons::kInvalidSpec, "the spec cannot be read: "};
  try {
    auto spec = readAllButCron(stored);
    if (const auto line = optionalField<std::string>(stored, "cron")) {
      problem = {"InvalidCron", "cron '" + *line + "' cannot be used: "};
      spec.cron = std::make_shared<Cron>(*line, field<std::string>(stored, "timeZone", "UTC"));
    }
    schedule.spec = std::make_shared<ScheduleSpec>(std::move(spec));
  } catch (const std::exception& error) {
    schedule.specError = {problem.reason, problem.message + error.what()};
  }
  return schedule;
}

}  // namespace burnin
