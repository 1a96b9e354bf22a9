#pragma once

#include "core/api/run.hpp"

/// The two sorts of a group's run, by why a node is in it.
namespace burnin {

/// One of a step's own, whether it is the node's turn or the node stands in.
inline bool isPlanned(const CurrentRun& run) {
  return run.purpose == Purpose::Turn || run.purpose == Purpose::StandIn;
}

/// Evidence in an inquiry, so that its comparison comes before its judgement.
inline bool isEvidence(const CurrentRun& run) {
  return run.purpose == Purpose::Trial || run.purpose == Purpose::Partner || run.purpose == Purpose::Replay;
}

}  // namespace burnin
