#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// PCI functions, each given by its folder in sysfs.
namespace burnin::worker {

std::vector<std::filesystem::path> pciFunctionsIn(const std::string& sysfs);

/// The functions on the way from `device` to the root, nearest first, with `device` itself if it is one.
std::vector<std::filesystem::path> pciPathOf(const std::filesystem::path& device);

bool isNvidiaGpu(const std::filesystem::path& function);
bool isStorageController(const std::filesystem::path& function);

/// A guest sees no physical function, and so takes a virtual one for the adapter.
bool isVirtualFunction(const std::filesystem::path& function);

/// Of a file such as max_link_speed.
std::optional<unsigned> pcieGenerationIn(const std::filesystem::path& file);
/// Of a file such as max_link_width.
std::optional<unsigned> pcieWidthIn(const std::filesystem::path& file);

}  // namespace burnin::worker
