#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace burnin::worker {

std::filesystem::path workerExecutable();

/// The folder above the worker's own: /burnin in a pod.
std::filesystem::path bundleRoot();

/// A program that travels with the worker. Outside a bundle, the one on PATH.
std::optional<std::filesystem::path> bundledProgram(const std::string& name);

/// Copies the bundle into `destination`, over any earlier copy. Throws when there is no bundle.
void installBundle(const std::filesystem::path& destination);

}  // namespace burnin::worker
