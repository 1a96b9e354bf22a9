#include "workload-images/worker/ranks/plan_json.hpp"

#include <nlohmann/json.hpp>

#include "core/api/text.hpp"

namespace burnin {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Adapter, name, port, transport, active, opens, gigabits, function, chip,
                                   waiting, guid, model, gpus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RdmaFabric, rails, others, dedicated)

}  // namespace burnin

namespace burnin::worker {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Affinities, gpus, cpus, memory, nics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlanRequest, devices, pick, policy, pin, affinities, acrossNodes, ranks,
                                   rail, visibleGpus, gpuListFlag, sysfs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankPlace, number, gpu, cpus, ompPlaces, memoryNodes, port)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlanWarning, device, reason, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NodePlan, request, gpus, ranks, warnings, ncclPorts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NodeNetwork, fabric, wanted, hasImexChannel, hasLibfabric, efaPlugin,
                                   firstFreePort, down)

std::string formatRequest(const PlanRequest& request) { return toLine(request); }

PlanRequest parseRequest(const std::string& text) { return nlohmann::json::parse(text).get<PlanRequest>(); }

std::string formatPlan(const NodePlan& plan) { return toLine(plan); }

NodePlan parsePlan(const std::string& text) { return nlohmann::json::parse(text).get<NodePlan>(); }

std::string formatNetwork(const NodeNetwork& network) { return toLine(network); }

NodeNetwork parseNetwork(const std::string& text) { return nlohmann::json::parse(text).get<NodeNetwork>(); }

}  // namespace burnin::worker
