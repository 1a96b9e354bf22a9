#include "workload-images/worker/rdma/endpoints_json.hpp"

#include <nlohmann/json.hpp>

#include "core/api/text.hpp"

namespace burnin {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PerftestReport, trouble, line, figure, bytes)

namespace worker {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Endpoint, arguments, adapter, port)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EndpointRequest, endpoints, limitSeconds, sysfs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EndpointRun, report, failure, hung, log, portIsDown, flaps, errors,
                                   hasCounters)

std::string formatEndpoints(const EndpointRequest& request) { return toLine(request); }

EndpointRequest parseEndpoints(const std::string& text) {
  return nlohmann::json::parse(text).get<EndpointRequest>();
}

std::string formatEndpointRuns(const std::vector<EndpointRun>& runs) { return toLine(runs); }

std::vector<EndpointRun> parseEndpointRuns(const std::string& text) {
  return nlohmann::json::parse(text).get<std::vector<EndpointRun>>();
}

}  // namespace worker
}  // namespace burnin
