#pragma once

#include "core/campaign/model/observed.hpp"

/// From the API server's documents to the few fields that we keep.
namespace burnin::kube {

class Element;

/// Throws unless `text` is a number, as every resourceVersion of a real API server is.
uint64_t parseVersion(std::string_view text);

Meta decodeMeta(const Element& object);
Campaign decodeCampaign(const Element& object);
Result decodeResult(const Element& object);
Node decodeNode(const Element& object);
Job decodeJob(const Element& object);
Ledger decodeLedger(const Element& object);
NodeRecord decodeRecord(const Element& object);
Schedule decodeSchedule(const Element& object);
DeviceClaim decodeClaim(const Element& object);

/// Nothing for a ResourceSlice of other devices than a node's GPUs.
std::optional<GpuSlice> decodeSlice(const Element& object);

/// Nothing for a DaemonSet that has no part in offering GPUs or adapters.
std::optional<DaemonSet> decodeGpuStack(const Element& object);

/// Nothing for a pod that is neither ours nor holding a node's devices.
std::optional<Pod> decodePod(const Element& object, std::string_view ourNamespace);

}  // namespace burnin::kube
