#include "workload-images/worker/bundle.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "machine/system/files.hpp"

namespace burnin::worker {

namespace fs = std::filesystem;

fs::path workerExecutable() { return fs::read_symlink("/proc/self/exe"); }

fs::path bundleRoot() { return workerExecutable().parent_path().parent_path(); }

std::optional<fs::path> bundledProgram(const std::string& name) {
  auto bundled = workerExecutable().parent_path() / name;
  if (fs::exists(bundled)) return bundled;
  return findOnPath(name);
}

void installBundle(const fs::path& destination) {
  constexpr std::array kFolders{"bin", "lib", "licenses"};
  const auto root = bundleRoot();
  for (const auto* folder : kFolders) {
    if (!fs::is_directory(root / folder)) {
      throw std::runtime_error(
          fmt::format("{} is no bundle: it lacks {}/. Run this in the worker image", root.string(), folder));
    }
  }
  fs::create_directories(destination);
  for (const auto* folder : kFolders) {
    fs::copy(root / folder, destination / folder,
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
}

}  // namespace burnin::worker
