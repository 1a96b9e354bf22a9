#pragma once

#include <string>

#include "core/api/result.hpp"

/// Where the collections that we use are served.
namespace burnin::kube::paths {

inline constexpr const char* kCampaigns = "/apis/gpuburnin.io/v1alpha1/burnincampaigns";
inline constexpr const char* kResults = "/apis/gpuburnin.io/v1alpha1/burninresults";
inline constexpr const char* kRecords = "/apis/gpuburnin.io/v1alpha1/burninnodes";
inline constexpr const char* kSchedules = "/apis/gpuburnin.io/v1alpha1/burninschedules";
inline constexpr const char* kAllDaemonSets = "/apis/apps/v1/daemonsets";
inline constexpr const char* kSlices = "/apis/resource.k8s.io/v1/resourceslices";
inline constexpr const char* kAllClaims = "/apis/resource.k8s.io/v1/resourceclaims";
inline constexpr const char* kNodes = "/api/v1/nodes";
inline constexpr const char* kAllPods = "/api/v1/pods";
/// Events about cluster-scoped objects have to be in this namespace.
inline constexpr const char* kEvents = "/apis/events.k8s.io/v1/namespaces/default/events";

inline std::string configMaps(const std::string& ns) { return "/api/v1/namespaces/" + ns + "/configmaps"; }
inline std::string secrets(const std::string& ns) { return "/api/v1/namespaces/" + ns + "/secrets"; }
inline std::string services(const std::string& ns) { return "/api/v1/namespaces/" + ns + "/services"; }

inline std::string claimTemplates(const std::string& ns) {
  return "/apis/resource.k8s.io/v1/namespaces/" + ns + "/resourceclaimtemplates";
}

inline std::string computeDomains(const std::string& ns) {
  return "/apis/resource.nvidia.com/v1beta1/namespaces/" + ns + "/computedomains";
}

inline std::string scale(const std::string& ns, const std::string& deployment) {
  return "/apis/apps/v1/namespaces/" + ns + "/deployments/" + deployment + "/scale";
}

inline std::string leases(const std::string& ns) {
  return "/apis/coordination.k8s.io/v1/namespaces/" + ns + "/leases";
}

inline std::string workloads(WorkloadKind kind, const std::string& ns) {
  if (kind == WorkloadKind::MPIJob) return "/apis/kubeflow.org/v2beta1/namespaces/" + ns + "/mpijobs";
  if (kind == WorkloadKind::Job) return "/apis/batch/v1/namespaces/" + ns + "/jobs";
  return "/api/v1/namespaces/" + ns + "/pods";
}

}  // namespace burnin::kube::paths
