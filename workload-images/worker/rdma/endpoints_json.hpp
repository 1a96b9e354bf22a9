#pragma once

#include "workload-images/worker/rdma/endpoints.hpp"

namespace burnin::worker {

/// A request travels from the launcher to a node, and its runs back.
std::string formatEndpoints(const EndpointRequest& request);
EndpointRequest parseEndpoints(const std::string& text);
std::string formatEndpointRuns(const std::vector<EndpointRun>& runs);
std::vector<EndpointRun> parseEndpointRuns(const std::string& text);

}  // namespace burnin::worker
