#pragma once

#include <vector>

#include "core/formats/perftest_log.hpp"
#include "machine/system/stop.hpp"

// What a node does for the rdma test: it runs its ends of some transfers.
namespace burnin::worker {

/// A server or a client of perftest.
struct Endpoint {
  /// The first is a name on PATH.
  std::vector<std::string> arguments;
  std::string adapter;
  int port = 1;
};

struct EndpointRequest {
  /// They run at the same time.
  std::vector<Endpoint> endpoints;
  /// One that outlasts this is ended.
  int limitSeconds = 0;
  std::string sysfs;
};

struct EndpointRun {
  PerftestReport report;
  /// Such as "exited with code 1"; empty if it succeeded.
  std::string failure;
  bool hung = false;
  std::string log;
  /// What its port went through meanwhile.
  bool portIsDown = false;
  uint64_t flaps = 0, errors = 0;
  bool hasCounters = false;
};

/// By endpoint. A client tries again until its server listens. Throws Inconclusive if perftest is missing.
std::vector<EndpointRun> runEndpoints(const EndpointRequest& request, const Stop& stop);

}  // namespace burnin::worker
