#pragma once

namespace burnin::worker {

/// How much of their fabric the nodes of a run must use.
enum class FabricDemand { All, Some, None };

enum class NvlinkDemand {
  /// The libraries choose.
  Any,
  /// The nodes share an NVLink domain, which the run is to test.
  Require,
  /// The run is to test the network, even where NVLink joins the nodes.
  Off,
};

struct NetworkDemands {
  FabricDemand fabric = FabricDemand::All;
  NvlinkDemand nvlink = NvlinkDemand::Any;
  /// The campaign gave the pods RDMA, so any adapter that they can open is meant for the job.
  bool rdmaGiven = false;

  bool needsFabric() const { return fabric != FabricDemand::None && nvlink != NvlinkDemand::Require; }
  bool needsAllAdapters() const { return needsFabric() && fabric == FabricDemand::All; }
};

}  // namespace burnin::worker
