#include "machine/gpu/driver_paths.hpp"

#include <unistd.h>

#include <cstdlib>

#include "machine/system/environment.hpp"
#include "machine/system/files.hpp"
#include "machine/system/kernel_files.hpp"

namespace burnin {
namespace {

namespace fs = std::filesystem;

std::string withFolder(const std::string& list, const fs::path& folder) {
  if (folder.empty() || hasText(":" + list + ":", ":" + folder.string() + ":")) return list;
  // An empty entry would stand for the working folder.
  return (list.empty() ? "" : list + ":") + folder.string();
}

/// The cache holds each library's whole path as a C string.
fs::path cachedFolderOf(const std::string& library, const std::string& cache) {
  const auto end = cache.find("/" + library + '\0');
  if (end == std::string::npos) return {};
  const auto start = cache.rfind('\0', end) + 1;
  return cache.substr(start, end - start);
}

std::string libraryPathWith(const fs::path& folder, const fs::path& loaderCache) {
  auto path = variableOrEmpty("LD_LIBRARY_PATH");
  if (!isPresent(folder) || withFolder(path, folder) == path) return path;
  const auto cache = access(loaderCache.c_str(), R_OK) == 0 ? readFile(loaderCache) : "";
  // A container runtime has put the driver where the loader looks.
  if (!cachedFolderOf("libnvidia-ml.so.1", cache).empty()) return path;
  // LD_LIBRARY_PATH comes before the cache, where an image may have listed its CUDA compat libraries.
  return withFolder(withFolder(path, cachedFolderOf("libcuda.so.1", cache)), folder);
}

}  // namespace

fs::path driverFolder() {
  const auto folder = variableOrEmpty("BURNIN_DRIVER");
  return folder.empty() ? "/usr/local/nvidia" : folder;
}

Environment pathsToDriver(const fs::path& loaderCache) {
  Environment paths{{"LD_LIBRARY_PATH", libraryPathWith(driverFolder() / "lib64", loaderCache)}};
  if (const auto programs = driverFolder() / "bin"; isPresent(programs)) {
    // With no PATH, the C library has a default, which must not be lost.
    const auto path = variableOrEmpty("PATH");
    paths["PATH"] = withFolder(path.empty() ? "/bin:/usr/bin" : path, programs);
  }
  std::erase_if(paths,
                [](const auto& entry) { return entry.second == variableOrEmpty(entry.first.c_str()); });
  return paths;
}

void findDriver(char** arguments) {
  const auto paths = pathsToDriver();
  for (const auto& [name, value] : paths) setenv(name.c_str(), value->c_str(), 1);
  // Should this fail, the children still have the path, and NVML is looked for by its folder.
  if (paths.contains("LD_LIBRARY_PATH")) execv(resolved("/proc/self/exe").c_str(), arguments);
}

}  // namespace burnin
