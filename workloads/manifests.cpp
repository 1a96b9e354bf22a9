#include "workloads/manifests.hpp"

#include <nlohmann/json.hpp>

#include <utility>

#include "core/api/names.hpp"
#include "core/api/result_json.hpp"
#include "core/campaign/model/vendors.hpp"
#include "workloads/claims.hpp"
#include "workloads/network.hpp"
#include "workloads/pod_template.hpp"
#include "workloads/ssh_key.hpp"

namespace burnin::workloads {
namespace {

using nlohmann::json;
using Arguments = std::vector<std::string>;

// Not /root/.ssh: dropbear refuses keys in a Secret volume's world-writable folder.
constexpr const char* kSshFolder = "/burnin-ssh";
constexpr const char* kSshKey = "/burnin-ssh/id_rsa";

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Builder {
 public:
  Builder(const CreateWorkload& workload, const Settings& settings)
      : workload_(workload),
        settings_(settings),
        test_(workload.test()),
        inputs_(workload.inputs),
        invocation_(test_.kind->invocation(inputs_)) {
    if (invocation_.runsUsersCommand && inputs_.devices > 0 &&
        !isNvidiaResource(workload.spec->nodes.resource)) {
      keepNvmlOut();
    }
  }

  Manifests pod() const { return {.workload = asWorkload("v1", "Pod", podRunning({testArguments({})}))}; }

  Manifests job() const {
    const auto& name = workload_.run.name;
    const auto size = workload_.nodes.size();
    auto pod = podRunning({testArguments({"--nodes", std::to_string(size), "--job", name, "--domain",
                                          name + "." + settings_.ns + ".svc", "--ssh-key", kSshKey})});
    auto& spec = pod["spec"];
    spec["subdomain"] = name;
    spec["volumes"].push_back(
        {{"name", "burnin-ssh"}, {"secret", {{"secretName", name}, {"defaultMode", 0400}}}});
    spec["containers"][0]["volumeMounts"].push_back({{"name", "burnin-ssh"}, {"mountPath", kSshFolder}});
    // With a limit for each index, one pod's failure does not delete the others and their reports.
    const json jobSpec{{"completionMode", "Indexed"},
                       {"completions", size},
                       {"parallelism", size},
                       {"backoffLimitPerIndex", 0},
                       {"template", pod}};
    const json serviceSpec{
        {"clusterIP", "None"}, {"publishNotReadyAddresses", true}, {"selector", {{names::kRunLabel, name}}}};
    return {
        .workload = asWorkload("batch/v1", "Job", {{"spec", jobSpec}}),
        .samplePods = {asPod(pod)},
        .service = object("v1", "Service", {{"spec", serviceSpec}}),
        .secret = object("v1", "Secret", {{"immutable", true}, {"stringData", {{"id_rsa", newSshKey()}}}})};
  }

  Manifests mpiJob() const {
    json spec{{"slotsPerWorker", std::max(1, workload_.inputs.devices)},
              {"sshAuthMountPath", kSshFolder},
              {"runPolicy", {{"cleanPodPolicy", "None"}, {"backoffLimit", 0}}}};
    // The default counts the launcher too, which is made only once the workers are ready.
    spec["runPolicy"]["schedulingPolicy"]["minAvailable"] = workload_.nodes.size();
    auto& roles = spec["mpiReplicaSpecs"];
    if (workload_.nodes.size() == 1) {
      // Any other launcher has its GPUs hidden from it.
      spec["runLauncherAsWorker"] = true;
      roles["Launcher"] = replicas(1, podRunning({testArguments({})}));
    } else {
      spec["launcherCreationPolicy"] = "WaitForWorkersReady";
      roles["Launcher"] = replicas(1, mpiLauncher());
      roles["Worker"] = replicas(workload_.nodes.size(), mpiWorker());
    }
    Manifests manifests{.workload = asWorkload("kubeflow.org/v2beta1", "MPIJob", {{"spec", spec}})};
    for (const auto& role : roles) manifests.samplePods.push_back(asPod(role.at("template")));
    return manifests;
  }

  void addClaimSources(Manifests& manifests) const {
    if (claimsGpus(workload_)) {
      manifests.claimTemplate = object("resource.k8s.io/v1", "ResourceClaimTemplate",
                                       {{"spec", gpuTemplateSpec(workload_)}}, gpuTemplateName(workload_));
    }
    if (workload_.attachments.hasComputeDomain)
      manifests.computeDomain =
          object("resource.nvidia.com/v1beta1", "ComputeDomain", {{"spec", computeDomainSpec(workload_)}});
  }

 private:
  /// A user's command may test any devices, and the worker can watch only NVIDIA's.
  void keepNvmlOut() {
    const auto devices = std::exchange(inputs_.devices, 0);
    invocation_ = test_.kind->invocation(inputs_);
    invocation_.arguments = joined(invocation_.arguments, {"--other-devices", std::to_string(devices)});
  }

  static json replicas(size_t count, const json& pod) {
    return {{"replicas", count}, {"restartPolicy", "Never"}, {"template", pod}};
  }

  static Arguments reporting(Arguments arguments) {
    return joined(std::move(arguments), {"--termination-log", "/dev/termination-log"});
  }

  Arguments testArguments(const Arguments& launch) const {
    auto arguments = joined(joined(invocation_.arguments, launch),
                            {"--timeout", formatDuration(test_.timeoutFor(workload_.run.groupSize))});
    for (const auto& name : workload_.judged) arguments.insert(arguments.end(), {"--judged", name});
    return reporting(std::move(arguments));
  }

  json podRunning(const PodRole& role) const { return podTemplate(workload_, invocation_, role, settings_); }

  json mpiWorker() const {
    auto pod =
        podRunning({reporting({"node", "--devices", std::to_string(inputs_.devices), "--ssh-key", kSshKey})});
    pod["metadata"]["labels"][names::kRoleLabel] = names::kNodeRole;
    pod["spec"]["containers"][0]["readinessProbe"] = {
        {"tcpSocket", {{"port", sshPortOf(workload_)}}}, {"periodSeconds", 2}, {"timeoutSeconds", 5}};
    return pod;
  }

  json mpiLauncher() const {
    auto pod =
        podRunning({.arguments = testArguments({"--hostfile", "/etc/mpi/hostfile", "--ssh-key", kSshKey}),
                    .occupiesNode = false});
    pod["metadata"]["labels"][names::kRoleLabel] = names::kLauncherRole;
    return pod;
  }

  std::string asPod(json pod) const { return object("v1", "Pod", std::move(pod)); }

  std::string asWorkload(const char* apiVersion, const char* kind, json body) const {
    if (!test_.asks.queue.empty()) body["metadata"]["labels"][names::kQueueLabel] = test_.asks.queue;
    return object(apiVersion, kind, std::move(body));
  }

  /// It is the run's, unless it has a name of its own.
  std::string object(const char* apiVersion, const char* kind, json body,
                     const std::string& name = "") const {
    body["apiVersion"] = apiVersion;
    body["kind"] = kind;
    auto& metadata = body["metadata"];
    metadata["name"] = name.empty() ? workload_.run.name : name;
    if (name.empty()) metadata["labels"].update(runLabels(workload_));
    metadata["labels"][names::kManagedByLabel] = names::kManager;
    metadata["ownerReferences"] =
        json::array({ownedByCampaign(workload_.campaign.name, workload_.campaign.uid)});
    return body.dump();
  }

  const CreateWorkload& workload_;
  const Settings& settings_;
  const Test& test_;
  /// As the worker is told them.
  RunInputs inputs_;
  Invocation invocation_;
};

}  // namespace

Manifests manifestsFor(const CreateWorkload& workload, const Settings& settings) {
  const Builder builder{workload, settings};
  const auto kind = workload.run.kind;
  auto manifests = kind == WorkloadKind::Pod   ? builder.pod()
                   : kind == WorkloadKind::Job ? builder.job()
                                               : builder.mpiJob();
  builder.addClaimSources(manifests);
  return manifests;
}

std::string samplePodOf(const CreateWorkload& workload, const Settings& settings) {
  auto manifests = manifestsFor(workload, settings);
  return manifests.samplePods.empty() ? std::move(manifests.workload)
                                      : std::move(manifests.samplePods.back());
}

std::string fixForPodSecurity(std::string_view refusal, const std::string& ns) {
  if (refusal.find("violates PodSecurity") != std::string_view::npos)
    return "run: kubectl label --overwrite namespace " + ns +
           " pod-security.kubernetes.io/enforce=privileged";
  if (refusal.find("security context constraint") != std::string_view::npos)
    return "upgrade the chart with --set openshift=true, which gives the tests their SCC";
  return "";
}

}  // namespace burnin::workloads
