#include <fmt/core.h>

#include <map>

#include "cli/doctor/checkup.hpp"
#include "cli/output/words.hpp"
#include "core/formats/lines.hpp"
#include "machine/system/process.hpp"

namespace burnin::cli {
namespace {

/// Every image has it, and asking a registry takes a login and a way out.
constexpr std::string_view kUsualArchitecture = "amd64";
/// For CUDA 13, which workload-images/training has.
constexpr int kOldestDriverForTraining = 580;

/// Nothing if the registry has the image for that architecture. skopeo reads the user's logins.
std::optional<Diagnosis> lackOfBuild(const std::string& image, const std::string& architecture,
                                     const std::vector<std::string>& nodes) {
  std::string output;
  const Process skopeo{{{"/usr/bin/env", "skopeo", "--command-timeout=20s", "--override-os=linux",
                         "--override-arch=" + architecture, "inspect", "--no-tags",
                         "--format={{.Architecture}}", "docker://" + image}},
                       [&](std::string_view line) { output = line; }};
  while (!skopeo.exitStatus()) Process::serviceAll(std::chrono::seconds{1});
  const bool answered = skopeo.exitStatus()->succeeded();
  if (answered && output == architecture) return std::nullopt;
  if (answered || hasText(output, "no image found in")) {
    return {{Grade::Problem,
             fmt::format("{} has no build for {}, which {} need", image, architecture, namedNodes(nodes)),
             hasText(image, "gpu-burnin/") ? "make push publishes amd64 and arm64 under one tag"
                                           : "name an image that has one"}};
  }
  return {{Grade::Warning,
           fmt::format("whether {} has a build for {} is not known: {}", image, architecture, output),
           "install skopeo, and log in to the registry"}};
}

}  // namespace

Diagnoses checkArchitectures(Checkup& checkup) {
  std::map<std::string, std::vector<std::string>> nodesByArchitecture;
  for (const auto& node : checkup.nodes)
    nodesByArchitecture[std::string{node.labels.find("kubernetes.io/arch").value_or(kUsualArchitecture)}]
        .push_back(node.meta.name);
  nodesByArchitecture.erase(std::string{kUsualArchitecture});
  if (nodesByArchitecture.empty()) return {{Grade::Ok, "every node is amd64"}};
  std::set<std::string> images;
  for (const auto& sample : checkup.samples) images.merge(imagesOf(sample, checkup.settings));
  Diagnoses found;
  for (const auto& [architecture, nodes] : nodesByArchitecture) {
    for (const auto& image : images) {
      if (image.starts_with("gpu-burnin/")) {
        found.push_back(
            {Grade::Warning,
             fmt::format("{} is in no registry, so it has to be on the nodes for {}", image, architecture),
             "make push REGISTRY=R, and helm upgrade with --set registry=R"});
      } else if (auto lack = lackOfBuild(image, architecture, nodes)) {
        found.push_back(std::move(*lack));
      }
    }
  }
  if (found.empty())
    found.push_back({Grade::Ok, "the registries have every image for every node's architecture"});
  return found;
}

Diagnoses checkDriver(Checkup& checkup) {
  const auto& image = checkup.settings.images.at("training");
  const auto usesIt = [&](const auto& sample) { return imagesOf(sample, checkup.settings).contains(image); };
  if (!hasText(image, "gpu-burnin/training:") || std::ranges::none_of(checkup.samples, usesIt)) return {};
  const auto tooOld = nodesWhere(checkup, [](const Node& node) {
    const auto version = driverOf(node);
    const auto major = numberIn<int>(version.substr(0, version.find('.')));
    return major && *major < kOldestDriverForTraining;
  });
  if (tooOld.empty()) return {{Grade::Ok, "no node is labelled with a driver too old for training"}};
  return {{Grade::Problem,
           fmt::format("{} needs driver {} or later, unlike that of {}", image, kOldestDriverForTraining,
                       namedNodes(tooOld)),
           "upgrade the driver, or set training.image to an image with PyTorch for CUDA 12"}};
}

}  // namespace burnin::cli
