#include "core/spec/pod_reader.hpp"

#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"

namespace burnin {

PodAsks readPodAsks(const nlohmann::json& ofCampaign, const nlohmann::json& ofTest) {
  PodAsks asks;
  auto pod = nlohmann::json::object();
  for (const auto* layer : {&ofCampaign, &ofTest}) {
    if (!layer->is_object()) continue;
    pod.update(*layer);
    asks.queue = field(*layer, "queueName", field(member(*layer, "labels"), names::kQueueLabel, asks.queue));
    for (const auto& each : member(*layer, "annotations").items()) asks.annotations.insert(each.key());
    for (const auto& bound : member(*layer, "resources")) {
      for (const auto& each : bound.items()) asks.resources.insert(each.key());
    }
    for (const auto& each : member(*layer, "tolerations")) {
      const bool takesAnyValue = member(each, "operator") == "Exists";
      asks.tolerations.push_back(
          {field<std::string>(each, "key"),
           takesAnyValue ? std::nullopt : std::optional{field<std::string>(each, "value")},
           field<std::string>(each, "effect")});
    }
    asks.hasSidecars = asks.hasSidecars || !member(*layer, "sidecars").empty();
  }
  asks.hasRdma = pod.contains("rdma");
  asks.rdmaResource = field<std::string>(member(pod, "rdma"), "resource");
  asks.rdmaCount = optionalField<int>(member(pod, "rdma"), "count");
  asks.locksMemory = optionalField<bool>(pod, "lockMemory");
  asks.sharedMemory = field<std::string>(pod, "sharedMemory");
  asks.hostNetwork = field<bool>(pod, "hostNetwork");
  asks.readsKernelLog = optionalField<bool>(pod, "kernelLog");
  asks.scheduler = field<std::string>(pod, "schedulerName");
  return asks;
}

}  // namespace burnin
