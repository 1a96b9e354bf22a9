#include "core/api/schedule_json.hpp"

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

using nlohmann::json;

ScheduleStatus readScheduleStatus(const json& status) {
  ScheduleStatus read;
  codec::Fields<ScheduleStatus>::list(codec::Reader{status}, read);
  return read;
}

json statusPatch(const ScheduleStatus& status) {
  auto patch = json::object();
  codec::Fields<ScheduleStatus>::list(codec::Writer{patch, false}, status);
  return patch;
}

}  // namespace burnin
