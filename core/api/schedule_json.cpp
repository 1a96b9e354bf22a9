#include "core/api/schedule_json.hpp"

#include "core/api/campaign_json.hpp"
#include "core/api/cron.hpp"
#include "core/api/names.hpp"
#include "core/api/status_codec.hpp"

namespace burnin {
namespace codec {

template <>
struct Fields<Condition> {
  static void list(const auto& field, auto& condition) {
    field("type", condition.type);
    field("status", condition.status);
    Fields<Cause>::list(field, condition.cause);
    field.always("lastTransitionTime", condition.changed);
  }
};

template <>
struct Fields<ScheduleStatus> {
  static void list(const auto& field, auto& status) {
    field("observedGeneration", status.observedGeneration);
    field("lastScheduleTime", status.lastTime);
    field("nextScheduleTime", status.nextTime);
    field("batchStartTime", status.batchOpened);
    field.always("nodes", status.nodes);
    field.always("gatedNodes", status.gatedNodes);
    field.always("dueNodes", status.dueNodes);
    field.always("overdueNodes", status.overdueNodes);
    field("active", status.active);
    field("conditions", status.conditions);
  }
};

}  // namespace codec
namespace {

using nlohmann::json;

Gate readGate(const json& object) {
  Gate gate{field<std::string>(object, "taintKey", names::kPendingTaint)};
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
                    .suspend = field<bool>(object, "suspend")};
  if (object.contains("gate")) spec.gate = readGate(object.at("gate"));
  if (object.contains("maxNodes")) spec.maxNodes = readNodeCap(object.at("maxNodes"));
  spec.retryAfter = durationField(object, "retryAfter", spec.retryAfter);
  spec.historyLimit = field(object, "historyLimit", spec.historyLimit);
  return spec;
}

}  // namespace

Schedule readSchedule(Meta meta, const json& object) {
  Schedule schedule{std::move(meta), field<int64_t>(member(object, "metadata"), "generation")};
  codec::Fields<ScheduleStatus>::list(codec::Reader{member(object, "status")}, schedule.status);
  const auto& stored = member(object, "spec");
  Cause problem{"InvalidSpec", "the spec cannot be read: "};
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

json statusPatch(const ScheduleStatus& status) {
  auto patch = json::object();
  codec::Fields<ScheduleStatus>::list(codec::Writer{patch, false}, status);
  return patch;
}

}  // namespace burnin
