#include <fmt/core.h>

#include <algorithm>

#include "cli/doctor/checkup.hpp"
#include "cli/images/registry.hpp"
#include "cli/output/words.hpp"
#include "core/formats/lines.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"
#include "workloads/manifests.hpp"

namespace burnin::cli {
namespace {

struct SamplePod {
  std::string test;
  std::string manifest;
};

std::vector<SamplePod> samplePodsOf(const Checkup& checkup) {
  std::vector<SamplePod> pods;
  pods.reserve(checkup.samples.size());
  for (const auto& sample : checkup.samples)
    pods.push_back({sample.run.test, workloads::samplePodOf(sample, checkup.settings)});
  return pods;
}

bool needsPrivileged(const std::string& manifest) {
  constexpr std::array kMarks{R"("hostNetwork":true)", R"("hostPath":)", R"("add":[)",
                              R"("privileged":true)"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return hasText(manifest, mark); });
}

/// Empty if the API server would admit it.
std::string refusalOf(Checkup& checkup, const SamplePod& pod) {
  try {
    checkup.cluster.create(kube::paths::workloads(WorkloadKind::Pod, checkup.settings.ns) + "?dryRun=All",
                           "a pod, in a dry run,", pod.manifest);
    return "";
  } catch (const Unreachable&) {
    throw;
  } catch (const UsageError& refusal) {
    // It is the user who was refused, and not the pod.
    if (hasText(refusal.what(), "cannot create resource")) throw;
    const auto why = textAfter(refusal.what(), "is forbidden: ");
    return std::string{why.empty() ? textAfter(refusal.what(), ": ") : why};
  }
}

std::string createSecret(const Checkup& checkup, const std::string& name, const std::string& registry) {
  return fmt::format(
      "kubectl -n {} create secret docker-registry {} --docker-server={} --docker-username=... "
      "--docker-password=...",
      checkup.settings.ns, name, registry);
}

}  // namespace

std::set<std::string> imagesOf(const CreateWorkload& sample, const workloads::Settings& settings) {
  std::set<std::string> images;
  const kube::Document pod{workloads::samplePodOf(sample, settings)};
  for (const auto* list : {"initContainers", "containers"})
    pod.root()["spec"][list].forEachItem(
        [&](const kube::Element& each) { images.insert(each["image"].text()); });
  return images;
}

Diagnoses checkPullSecrets(Checkup& checkup) {
  std::set<std::string> secrets;
  std::set<std::string> used;
  for (const auto& sample : checkup.samples) {
    used.merge(imagesOf(sample, checkup.settings));
    kube::Document{workloads::samplePodOf(sample, checkup.settings)}
        .root()["spec"]["imagePullSecrets"]
        .forEachItem([&](const kube::Element& secret) { secrets.insert(secret["name"].text()); });
  }
  const auto fromNgc = std::ranges::find(used, "nvcr.io", registryOf);
  Diagnoses found;
  for (const auto& name : secrets) {
    std::string type;
    const bool exists =
        isObjectName(name) &&
        checkup.cluster.get(kube::paths::secrets(checkup.settings.ns) + "/" + name, "Secret " + name,
                            [&](const kube::Element& secret) { type = secret["type"].text(); });
    if (type == "kubernetes.io/dockerconfigjson" || type == "kubernetes.io/dockercfg") continue;
    found.push_back({Grade::Problem,
                     exists ? fmt::format("Secret {} is of type {}, which a kubelet ignores", name, type)
                            : fmt::format("there is no Secret {} in namespace {}", name, checkup.settings.ns),
                     (exists ? "delete it, and then: " : "") +
                         createSecret(checkup, name, fromNgc != used.end() ? "nvcr.io" : "...")});
  }
  if (secrets.empty() && fromNgc != used.end()) {
    found.push_back(
        {Grade::Warning, fmt::format("there is none, and {} may need one", *fromNgc),
         createSecret(checkup, "ngc", "nvcr.io") + "; then name it in the Helm value imagePullSecrets"});
  }
  if (const auto local = std::ranges::find_if(
          used, [](const std::string& image) { return image.starts_with("gpu-burnin/"); });
      local != used.end()) {
    found.push_back({Grade::Warning,
                     fmt::format("{} names no registry, so it has to be on every node already", *local),
                     "make push REGISTRY=R, and helm upgrade with --set registry=R"});
  }
  if (found.empty())
    found.push_back(
        {Grade::Ok, secrets.empty() ? "none is named" : joined(secrets, ", ") + " found; no pull was tried"});
  return found;
}

Diagnoses checkAdmission(Checkup& checkup) {
  const auto& ns = checkup.settings.ns;
  const auto pods = samplePodsOf(checkup);
  const auto* level =
      std::ranges::any_of(pods, needsPrivileged, &SamplePod::manifest) ? "privileged" : "baseline";
  // By what was broken, the tests and the first one's refusal.
  std::map<std::string, std::pair<std::set<std::string>, std::string>> refused;
  for (const auto& pod : pods) {
    const auto why = refusalOf(checkup, pod);
    if (why.empty()) continue;
    const auto rule =
        why.substr(0, why.starts_with("violates PodSecurity") ? why.find("\": ") + 1 : std::string::npos);
    refused.try_emplace(rule, std::set<std::string>{}, why).first->second.first.insert(pod.test);
  }
  Diagnoses found;
  for (const auto& [rule, entry] : refused) {
    const bool isPodSecurity = rule.starts_with("violates PodSecurity");
    auto otherFix = workloads::fixForPodSecurity(entry.second, ns);
    if (otherFix.empty())
      otherFix = fmt::format("change the campaign's pod settings, or what namespace {} allows", ns);
    found.push_back(
        {Grade::Problem,
         fmt::format("a pod of {} is refused: {}", joined(entry.first, ", "),
                     isPodSecurity ? "it " + rule : entry.second),
         isPodSecurity
             ? fmt::format("kubectl label --overwrite namespace {} pod-security.kubernetes.io/enforce={}", ns,
                           level)
             : otherFix});
  }
  if (found.empty())
    found.push_back({Grade::Ok, fmt::format("in a dry run, namespace {} admits every test's pod", ns)});
  return found;
}

}  // namespace burnin::cli
