#include <fmt/core.h>

#include <algorithm>

#include "cli/doctor/checkup.hpp"
#include "cli/embedded.hpp"
#include "cli/input/yaml.hpp"
#include "cli/output/words.hpp"
#include "kube/document.hpp"

namespace burnin::cli {
namespace {

constexpr int kOldestMinor = 31;
constexpr const char* kCrds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";
constexpr const char* kInstall = "helm install gpu-burnin charts/gpu-burnin -n gpu-burnin --create-namespace";
constexpr const char* kApplyCrds = "kubectl apply --server-side --force-conflicts -f charts/gpu-burnin/crds/";

/// Absent if the CRD does not serve that version.
kube::Element schemaOf(const kube::Element& crd, std::string_view version) {
  kube::Element schema;
  crd["spec"]["versions"].forEachItem([&](const kube::Element& each) {
    if (each["name"].view() == version && each["served"].isTrue()) schema = each["schema"]["openAPIV3Schema"];
  });
  return schema;
}

void addMissingFields(const YamlValue& ours, const kube::Element& theirs, const std::string& path,
                      std::vector<std::string>& missing) {
  if (const auto* items = ours.find("items")) addMissingFields(*items->value, theirs["items"], path, missing);
  const auto* properties = ours.find("properties");
  if (properties == nullptr) return;
  for (const auto& entry : properties->value->entries) {
    const auto name = path.empty() ? entry.key : path + "." + entry.key;
    if (const auto known = theirs["properties"][entry.key]) {
      addMissingFields(*entry.value, known, name, missing);
    } else {
      missing.push_back(name);
    }
  }
}

void takeArgument(workloads::Settings& settings, std::string_view argument) {
  const auto flag = argument.substr(0, argument.find('='));
  const std::string value{argument.substr(std::min(argument.size(), flag.size() + 1))};
  for (const auto& image : defaults::kImages) {
    if (flag == image.flag) settings.images[image.key] = value;
  }
  if (flag == "--image-pull-secret") settings.pullSecrets.push_back(value);
  if (flag == "--service-account") settings.serviceAccount = value;
  if (flag == "--autoscaler-taints") settings.prefixesTaints = true;
  if (flag == "--priority-class") settings.priorityClass = value;
  if (flag == "--check-priority-class") settings.checkPriorityClass = value;
}

}  // namespace

Diagnoses checkKubernetes(Checkup& checkup) {
  Diagnosis diagnosis{Grade::Warning, "its version is not known"};
  checkup.cluster.get("/version", "the version", [&](const kube::Element& version) {
    diagnosis = {Grade::Ok, version["gitVersion"].text()};
    // A provider's build has a minor version such as 31+.
    const auto minor = std::strtol(version["minor"].text().c_str(), nullptr, 10);
    if (minor > 0 && minor < kOldestMinor)
      diagnosis = {Grade::Problem, diagnosis.message + " is too old",
                   fmt::format("upgrade to 1.{} or later", kOldestMinor)};
  });
  return {diagnosis};
}

Diagnoses checkCrds(Checkup& checkup) {
  auto ours = parseYaml({"the built-in schema", kCampaignCrd}).at(0);
  for (const auto* step : {"spec", "versions", "[0]", "schema", "openAPIV3Schema"})
    ours = ours->find(step)->value;
  std::vector<std::string> absent;
  std::vector<std::string> missing;
  const auto plurals =
      std::to_array<std::string>({"burnincampaigns", "burninresults", "burninnodes", "burninschedules"});
  for (const auto& plural : plurals) {
    const auto compare = [&](const kube::Element& crd) {
      if (plural == plurals.front()) addMissingFields(*ours, schemaOf(crd, "v1alpha1"), "", missing);
    };
    if (!checkup.cluster.get(kCrds + plural + ".gpuburnin.io", "the CRDs", compare)) absent.push_back(plural);
  }
  if (absent.size() == plurals.size()) return {{Grade::Problem, "gpu-burnin is not installed", kInstall}};
  if (!absent.empty()) return {{Grade::Problem, "the cluster lacks " + joined(absent, ", "), kApplyCrds}};
  if (!missing.empty())
    return {{Grade::Problem, "they are older than this program, and lack " + listed(missing, 3), kApplyCrds}};
  return {{Grade::Ok, "installed, with every field of a campaign that this program knows"}};
}

Diagnoses checkOperator(Checkup& checkup) {
  auto& settings = checkup.settings;
  const auto alive = whereAlive(checkup.cluster, kOperatorLease);
  if (alive.size() > 1)
    return {{Grade::Problem, "several run, in the namespaces " + joined(alive, ", "),
             "uninstall all releases but one"}};
  if (!alive.empty() && !checkup.isNamespaceGiven) settings.ns = alive.front();
  const bool isKnown = checkup.isNamespaceGiven || !alive.empty();
  std::string deployment;
  const auto path =
      fmt::format("/apis/apps/v1/{}deployments?labelSelector=app.kubernetes.io/name%3Dgpu-burnin",
                  isKnown ? "namespaces/" + settings.ns + "/" : "");
  checkup.cluster.list(path, "the deployments", [&](const kube::Element& object) {
    if (!deployment.empty()) return;
    deployment = object["metadata"]["name"].text();
    settings.ns = object["metadata"]["namespace"].text();
    object["spec"]["template"]["spec"]["containers"].forEachItem([&](const kube::Element& container) {
      container["args"].forEachItem(
          [&](const kube::Element& argument) { takeArgument(settings, argument.view()); });
    });
  });
  if (std::ranges::count(alive, settings.ns) > 0)
    return {{Grade::Ok,
             "running in namespace " + settings.ns +
                 (deployment.empty() ? ", with no Deployment; the chart's settings are assumed" : "")}};
  if (deployment.empty())
    return {{Grade::Problem, "none runs in namespace " + settings.ns,
             alive.empty() ? kInstall : "use --namespace " + alive.front()}};
  return {{Grade::Problem, fmt::format("Deployment {} is not running: nothing renews its lease", deployment),
           fmt::format("see why with: kubectl -n {} describe pods -l app.kubernetes.io/name=gpu-burnin",
                       settings.ns)}};
}

Diagnoses checkMpiOperator(Checkup& checkup) {
  const auto& spec = *checkup.spec;
  const bool isRequired = spec.launcher == LauncherChoice::MPIJob;
  const bool hasGroups = std::ranges::any_of(spec.steps, [](const Step& step) { return step.groupSize > 1; });
  if (spec.launcher == LauncherChoice::Job || (!isRequired && !hasGroups)) return {{Grade::Ok, "not needed"}};
  bool isServed = false;
  std::vector<std::string> missing;
  const bool hasCrd = checkup.cluster.get(std::string{kCrds} + "mpijobs.kubeflow.org", "the CRDs",
                                          [&](const kube::Element& crd) {
                                            const auto schema = schemaOf(crd, "v2beta1");
                                            isServed = static_cast<bool>(schema);
                                            const auto fields = schema["properties"]["spec"]["properties"];
                                            if (fields && !fields["launcherCreationPolicy"])
                                              missing.emplace_back("launcherCreationPolicy");
                                            if (fields && isRequired && !fields["runLauncherAsWorker"])
                                              missing.emplace_back("runLauncherAsWorker");
                                          });
  const std::string otherwise = ", or set spec.launcher to Job";
  if (!isServed) {
    const std::string seen =
        hasCrd ? "the MPIJob CRD does not serve v2beta1, like the old Training Operator's" : "not installed";
    if (isRequired)
      return {
          {Grade::Problem, seen + ", and spec.launcher is MPIJob", "install the MPI Operator" + otherwise}};
    return {{Grade::Ok, seen + "; groups run as Indexed Jobs"}};
  }
  if (!missing.empty())
    return {{Grade::Problem, "it is too old: its MPIJob has no " + joined(missing, " and no "),
             "upgrade it (v0.8.2 is tested)" + otherwise}};
  const auto alive = whereAlive(checkup.cluster, "mpi-operator");
  if (alive.empty())
    return {{Grade::Problem,
             "MPIJobs are served, but nothing renews the lease mpi-operator, so none would start",
             "start the MPI Operator" + otherwise}};
  return {{Grade::Ok, "serves v2beta1, and is running in namespace " + alive.front()}};
}

}  // namespace burnin::cli
