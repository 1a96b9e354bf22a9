#include "workload-images/worker/network/node_network.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "core/formats/lines.hpp"
#include "machine/system/environment.hpp"
#include "machine/system/files.hpp"
#include "machine/system/resources.hpp"
#include "workload-images/worker/network/needs.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

// perftest's own.
constexpr int kFirstPort = 18515;
constexpr int kLastPort = 19999;

// Where AWS's installers and NVIDIA's images put them.
constexpr std::array kLibraryPrefixes{"/opt/amazon/ofi-nccl",
                                      "/opt/amazon/aws-ofi-nccl",
                                      "/opt/amazon/efa",
                                      "/opt/aws-ofi-nccl",
                                      "/opt/aws-ofi-nccl/install",
                                      "/usr/local",
                                      "/usr"};
constexpr std::array kLibraryFolders{"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"};

std::vector<fs::path> librariesNamed(const char* name) {
  std::vector<fs::path> paths;
  std::istringstream searched(variableOrEmpty("LD_LIBRARY_PATH"));
  for (std::string folder; std::getline(searched, folder, ':');) paths.push_back(fs::path{folder} / name);
  for (const auto* prefix : kLibraryPrefixes) {
    for (const auto* folder : kLibraryFolders) paths.push_back(fs::path{prefix} / folder / name);
  }
  std::error_code hidden;
  std::erase_if(paths, [&](const fs::path& path) { return !fs::exists(path, hidden); });
  return paths;
}

std::string findEfaPlugin() {
  for (const auto* name : {"libnccl-net-ofi.so", "libnccl-net-aws-ofi.so", "libnccl-net.so"}) {
    for (const auto& path : librariesNamed(name)) {
      // HPC-X's plugin for InfiniBand has the last name too.
      if (hasText(path.string(), "ofi")) return path;
    }
  }
  return {};
}

bool hasImexChannel() {
  std::error_code absent;
  return std::ranges::any_of(fs::directory_iterator(devFolder() / "nvidia-caps-imex-channels", absent),
                             [](const auto& entry) { return canOpenDevice(entry.path()); });
}

int firstOfFreePorts(size_t count) {
  int first = kFirstPort;
  for (int port = first; port < first + static_cast<int>(count) && port < kLastPort; ++port) {
    if (errorOfListening(static_cast<uint16_t>(port)) != 0) first = port + 1;
  }
  return first;
}

bool servesAnyOf(const Adapter& adapter, const std::vector<int>& gpus) {
  return gpus.empty() || std::ranges::find_first_of(adapter.gpus, gpus) != adapter.gpus.end();
}

std::vector<Adapter> wantedOf(const RdmaFabric& fabric, const std::vector<int>& gpus,
                              const std::set<std::string>& listed) {
  auto wanted = fabric.rails;
  if (!listed.empty()) wanted.insert(wanted.end(), fabric.others.begin(), fabric.others.end());
  std::erase_if(wanted, [&](const Adapter& adapter) {
    if (!listed.empty()) return !listed.contains(adapter.portName());
    return !servesAnyOf(adapter, gpus) || !adapter.active || !(fabric.dedicated || adapter.opens);
  });
  return wanted;
}

}  // namespace

NodeNetwork examineNetwork(RdmaFabric fabric, const std::vector<int>& gpus,
                           const std::set<std::string>& listed) {
  auto wanted = wantedOf(fabric, gpus, listed);
  auto down = railsDown(fabric);
  std::erase_if(down, [&](const Adapter& rail) { return !listed.empty() || !servesAnyOf(rail, gpus); });
  const auto ports = std::max<size_t>(fabric.rails.size(), 1);
  return {
      std::move(fabric), std::move(wanted),       hasImexChannel(), !librariesNamed("libfabric.so.1").empty(),
      findEfaPlugin(),   firstOfFreePorts(ports), std::move(down)};
}

}  // namespace burnin::worker
