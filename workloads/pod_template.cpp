#include "workloads/pod_template.hpp"

#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"
#include "core/campaign/model/platforms.hpp"
#include "workloads/claims.hpp"
#include "workloads/network.hpp"

namespace burnin::workloads {
namespace {

using nlohmann::json;

constexpr const char* kWorker = "/burnin/bin/burnin-worker";
constexpr const char* kScratchFolder = "/burnin-tmp";
constexpr int kGraceSeconds = 10;
// A pod that preempts a check waits this long at most.
constexpr int kYieldingGraceSeconds = 4;

json listOf(json item) { return json::array({std::move(item)}); }

json tolerationsFor(const CreateWorkload& workload, const Settings& settings) {
  const auto& nodes = workload.spec->nodes;
  auto tolerations = json::array();
  const auto tolerate = [&](const std::string& key, const std::optional<std::string>& value = {}) {
    tolerations.push_back(
        {{"key", key}, {value ? "value" : "operator", value.value_or("Exists")}, {"effect", "NoSchedule"}});
  };
  const auto tolerateOurs = [&](const std::string& key, bool alsoPrefixed,
                                const std::optional<std::string>& value = {}) {
    tolerate(key, value);
    if (alsoPrefixed) tolerate(Taint{.key = key, .isPrefixed = true}.storedKey(), value);
  };
  tolerateOurs(names::kTestingTaint, settings.prefixesTaints, workload.campaign.uid);
  // These two outlast a change of the setting.
  tolerateOurs(names::kPendingTaint, true);
  if (nodes.includeQuarantined) tolerateOurs(names::kFailedTaint, true);
  for (const auto& each : poolTolerations()) tolerate(each.key, each.value);
  // Clusters often taint their GPU nodes with the name of the resource.
  if (!nodes.resource.empty() && nodes.resource != defaults::kNodesResource) tolerate(nodes.resource);
  if (!nodes.gateTaint.empty()) tolerations.push_back({{"key", nodes.gateTaint}, {"operator", "Exists"}});
  if (nodes.includeCordoned) tolerate("node.kubernetes.io/unschedulable");
  return tolerations;
}

json affinityFor(const CreateWorkload& workload, const PodRole& role) {
  constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
  json affinity;
  // A term may name only one node.
  for (const auto& node : workload.nodes) {
    affinity["nodeAffinity"][kRequired]["nodeSelectorTerms"].push_back(
        {{"matchFields", listOf({{"key", "metadata.name"}, {"operator", "In"}, {"values", listOf(node)}})}});
  }
  if (workload.nodes.size() > 1 && role.occupiesNode) {
    const json occupants{{"matchLabels", {{names::kRunLabel, workload.run.name}}},
                         {"matchExpressions", listOf({{"key", names::kRoleLabel},
                                                      {"operator", "NotIn"},
                                                      {"values", listOf(names::kLauncherRole)}})}};
    affinity["podAntiAffinity"][kRequired] =
        listOf({{"topologyKey", "kubernetes.io/hostname"}, {"labelSelector", occupants}});
  }
  return affinity;
}

/// A kubelet would expand $(NAME) in a container's arguments, and reads $$ as a dollar sign.
json literally(const std::vector<std::string>& arguments) {
  auto escaped = json::array();
  for (const auto& argument : arguments) {
    std::string text;
    for (const char letter : argument) text.append(letter == '$' ? 2 : 1, letter);
    escaped.push_back(text);
  }
  return escaped;
}

json containerOf(const std::string& name, const std::string& image, const std::vector<std::string>& arguments,
                 const Settings& settings) {
  return {{"name", name},
          {"image", image},
          {"imagePullPolicy", settings.pullPolicy},
          {"command", listOf(kWorker)},
          {"args", literally(arguments)},
          {"terminationMessagePolicy", "FallbackToLogsOnError"}};
}

json unprivileged() {
  return {{"runAsNonRoot", true},
          {"runAsUser", 65532},
          {"allowPrivilegeEscalation", false},
          {"capabilities", {{"drop", listOf("ALL")}}},
          {"seccompProfile", {{"type", "RuntimeDefault"}}}};
}

json securityContextFor(const Invocation& invocation) {
  if (invocation.usesMpi || invocation.administersGpus) return {{"runAsUser", 0}};
  return invocation.runsUsersCommand ? json::object() : unprivileged();
}

void mountEmptyDir(json& spec, const std::string& name, const std::string& path, const json& emptyDir) {
  spec["volumes"].push_back({{"name", name}, {"emptyDir", emptyDir}});
  spec["containers"][0]["volumeMounts"].push_back({{"name", name}, {"mountPath", path}});
}

/// NVIDIA's runtime mounts libcuda for `compute` and NVML for `utility`, whatever the image asks for.
/// NVIDIA_VISIBLE_DEVICES is the device plugin's to set: `all` would bypass the allocation.
void askForDriverLibraries(json& container) {
  container["env"].push_back({{"name", "NVIDIA_DRIVER_CAPABILITIES"}, {"value", "compute,utility"}});
}

/// An inspection only reads NVML, and has to see the GPUs that the device plugin withholds.
void showEveryGpu(json& container) {
  container["env"].push_back({{"name", "NVIDIA_VISIBLE_DEVICES"}, {"value", "all"}});
}

void giveScratchSpace(json& spec) {
  // The image may have no /tmp, or none that its user may write to.
  mountEmptyDir(spec, "burnin-tmp", kScratchFolder, json::object());
  spec["containers"][0]["env"].push_back({{"name", "TMPDIR"}, {"value", kScratchFolder}});
}

/// Without a limit of the pod's own this is the node's allocatable memory, which its cgroup does not show.
void tellMemoryLimit(json& container) {
  container["env"].push_back({{"name", "BURNIN_MEMORY_LIMIT"},
                              {"valueFrom", {{"resourceFieldRef", {{"resource", "limits.memory"}}}}}});
}

void tellNodeName(json& container) {
  container["env"].push_back(
      {{"name", "BURNIN_NODE"}, {"valueFrom", {{"fieldRef", {{"fieldPath", "spec.nodeName"}}}}}});
}

/// Optional, so that the worker says at once what is missing, where a kubelet would wait for it.
void mountConfigMap(json& spec, const std::string& name) {
  spec["volumes"].push_back({{"name", "burnin-config"}, {"configMap", {{"name", name}, {"optional", true}}}});
  spec["containers"][0]["volumeMounts"].push_back(
      {{"name", "burnin-config"}, {"mountPath", "/burnin-config"}});
}

/// A back end is best loaded by the worker that was built with it.
bool holdsWorker(const std::string& image, const Images& images) {
  return image == images.at(kWorkerImage) || image == images.at(kWorkerCudaImage);
}

void bringWorker(json& spec, const Settings& settings) {
  mountEmptyDir(spec, "burnin-worker", "/burnin", json::object());
  auto installer =
      containerOf("install-worker", settings.images.at(kWorkerImage), {"install", "/shared"}, settings);
  installer["volumeMounts"] = listOf({{"name", "burnin-worker"}, {"mountPath", "/shared"}});
  installer["securityContext"] = unprivileged();
  spec["initContainers"] = listOf(std::move(installer));
}

/// An added item replaces one with the same `key`.
void extend(json& owner, const char* list, const json& additions, const char* key) {
  for (const auto& addition : member(additions, list)) {
    auto& items = owner[list];
    const auto same = std::find_if(items.begin(), items.end(), [&](const json& item) {
      return key != nullptr && member(item, key) == member(addition, key);
    });
    if (same == items.end()) {
      items.push_back(addition);
    } else {
      *same = addition;
    }
  }
}

void overlay(json& owner, std::initializer_list<const char*> fields, const json& additions) {
  for (const auto* name : fields) {
    if (additions.contains(name)) owner[name].merge_patch(additions.at(name));
  }
}

/// A launcher must fit beside a worker that asks for the whole node, yet a quota wants figures from it.
json takingNoRoom(const json& resources) {
  auto nominal = json::object();
  for (const auto* name : {"cpu", "memory"}) {
    nominal["requests"][name] = 0;
    const auto& limit = member(member(resources, "limits"), name);
    if (!limit.is_null()) nominal["limits"][name] = limit;
  }
  return nominal;
}

void applyPodSettings(json& pod, const json& additions, const PodRole& role) {
  overlay(pod["metadata"], {"labels", "annotations"}, additions);
  auto& spec = pod["spec"];
  overlay(spec, {"runtimeClassName", "priorityClassName", "schedulerName"}, additions);
  extend(spec, "tolerations", additions, nullptr);
  extend(spec, "imagePullSecrets", additions, "name");
  extend(spec, "volumes", additions, "name");
  if (role.occupiesNode) extend(spec, "resourceClaims", additions, "name");
  auto& container = spec["containers"][0];
  overlay(container, {"imagePullPolicy", "securityContext"}, additions);
  extend(container, "env", additions, "name");
  extend(container, "volumeMounts", additions, "mountPath");
  if (!additions.contains("resources")) return;
  const auto& resources = additions.at("resources");
  container["resources"].merge_patch(role.occupiesNode ? resources : takingNoRoom(resources));
  // Quotas and the Guaranteed class look at every container.
  if (spec.contains("initContainers")) spec["initContainers"][0]["resources"] = container["resources"];
}

/// As init containers that keep running, so that they end with the test. A test's replaces the campaign's of
/// its name.
void addSidecars(json& spec, const json& additions) {
  auto sidecars = member(additions, "sidecars");
  for (auto& sidecar : sidecars) sidecar["restartPolicy"] = "Always";
  extend(spec, "initContainers", {{"initContainers", sidecars}}, "name");
}

/// A webhook would give a launcher adapters for each network, and it would no longer fit beside its worker.
void detachNetworks(json& metadata) {
  std::erase_if(metadata["annotations"].get_ref<json::object_t&>(),
                [](const auto& entry) { return attachesNetworks(entry.first); });
}

/// Such a pod already needs Pod Security's highest level.
bool isRootWithLockedMemory(const json& container) {
  const auto& context = member(container, "securityContext");
  const auto& added = member(member(context, "capabilities"), "add");
  return member(context, "runAsUser") == 0 && std::count(added.begin(), added.end(), "IPC_LOCK") > 0;
}

void grantKernelLog(json& container) {
  auto& context = container["securityContext"];
  // Kubernetes gives no other user its capabilities.
  context["runAsUser"] = 0;
  context.erase("runAsNonRoot");
  addCapability(container, "SYSLOG");
  container["args"].push_back("--kernel-log");
}

void makeYielding(json& spec, const Settings& settings) {
  spec["terminationGracePeriodSeconds"] = kYieldingGraceSeconds;
  if (!settings.checkPriorityClass.empty()) spec["priorityClassName"] = settings.checkPriorityClass;
}

}  // namespace

json runLabels(const CreateWorkload& workload) {
  return {{names::kCampaignLabel, workload.campaign.name},
          {names::kCampaignUidLabel, workload.campaign.uid},
          {names::kTestLabel, workload.run.test},
          {names::kRunLabel, workload.run.name}};
}

namespace {

/// Before the user's settings.
json ownSpec(const CreateWorkload& workload, const Invocation& invocation, const PodRole& role,
             const Settings& settings) {
  const auto& image = invocation.imageAmong(settings.images);
  json spec{{"restartPolicy", "Never"},
            {"automountServiceAccountToken", false},
            {"enableServiceLinks", false},
            {"terminationGracePeriodSeconds", kGraceSeconds},
            {"affinity", affinityFor(workload, role)},
            {"tolerations", tolerationsFor(workload, settings)},
            {"containers", listOf(containerOf(names::kContainer, image, role.arguments, settings))}};
  if (!settings.priorityClass.empty()) spec["priorityClassName"] = settings.priorityClass;
  if (!settings.serviceAccount.empty()) spec["serviceAccountName"] = settings.serviceAccount;
  for (const auto& name : settings.pullSecrets) spec["imagePullSecrets"].push_back({{"name", name}});
  if (!holdsWorker(image, settings.images)) bringWorker(spec, settings);
  if (role.occupiesNode && workload.inputs.devices > 0) askForDriverLibraries(spec["containers"][0]);
  spec["containers"][0]["securityContext"] = securityContextFor(invocation);
  if (invocation.runsUsersCommand || invocation.needsScratch) giveScratchSpace(spec);
  if (invocation.needsScratch) tellMemoryLimit(spec["containers"][0]);
  if (invocation.runsUsersCommand || invocation.needsNodeName) tellNodeName(spec["containers"][0]);
  if (!invocation.configMap.empty()) mountConfigMap(spec, invocation.configMap);
  return spec;
}

}  // namespace

json podTemplate(const CreateWorkload& workload, const Invocation& invocation, const PodRole& role,
                 const Settings& settings) {
  auto spec = ownSpec(workload, invocation, role, settings);
  const auto& test = workload.test();
  const bool usesNetwork = invocation.usesMpi || invocation.runsUsersCommand;
  if (usesNetwork) mountEmptyDir(spec, "burnin-shm", "/dev/shm", sharedMemoryFor(test.asks));

  json pod{{"metadata",
            {{"labels", {{"sidecar.istio.io/inject", "false"}}},
             {"annotations",
              {{names::kSafeToEvictAnnotation, "false"}, {names::kNoDisruptionAnnotation, "true"}}}}},
           {"spec", std::move(spec)}};
  for (const auto& additions : test.podSettings) applyPodSettings(pod, json::parse(additions), role);
  if (usesNetwork) joinNetwork(pod["spec"], workload, role.occupiesNode);
  if (role.occupiesNode) {
    for (const auto& additions : test.podSettings) addSidecars(pod["spec"], json::parse(additions));
    addClaims(pod["spec"], workload);
    auto& container = pod["spec"]["containers"][0];
    if (test.asks.readsKernelLog.value_or(isRootWithLockedMemory(container))) grantKernelLog(container);
  } else {
    detachNetworks(pod["metadata"]);
  }
  // A queue reads it on the workload.
  pod["metadata"]["labels"].erase(names::kQueueLabel);
  if (invocation.administersGpus) addCapability(pod["spec"]["containers"][0], "SYS_ADMIN");

  if (workload.run.purpose == Purpose::Inspection) showEveryGpu(pod["spec"]["containers"][0]);

  // These come last, so that no setting can hide a pod from us or a device from the test.
  pod["metadata"]["labels"].update(runLabels(workload));
  if (workload.spec->yields) makeYielding(pod["spec"], settings);
  if (role.occupiesNode && workload.inputs.devices > 0 && !claimsGpus(workload)) {
    for (const auto* bound : {"limits", "requests"}) {
      pod["spec"]["containers"][0]["resources"][bound][workload.spec->nodes.resource] =
          workload.inputs.devices;
    }
  }
  return pod;
}

}  // namespace burnin::workloads
