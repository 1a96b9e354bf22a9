#pragma once

#include <filesystem>

#include "machine/system/process.hpp"

// GKE mounts NVIDIA's driver in a folder of its own, and sets no search path.
namespace burnin {

/// $BURNIN_DRIVER or /usr/local/nvidia.
std::filesystem::path driverFolder();

/// The changes to this process's PATH and LD_LIBRARY_PATH by which that folder is searched after all of the
/// image's own. Empty if it is absent or already searched.
Environment pathsToDriver(const std::filesystem::path& loaderCache = "/etc/ld.so.cache");

/// Makes those changes, for this process and all that it starts. The loader reads its path only at the start,
/// so this may execute the program anew: call it first.
void findDriver(char** arguments);

}  // namespace burnin
