#include "workload-images/worker/health/pci.hpp"

#include <algorithm>
#include <array>

#include "core/formats/lines.hpp"
#include "machine/system/kernel_files.hpp"

namespace burnin::worker {

namespace fs = std::filesystem;

std::vector<fs::path> pciFunctionsIn(const std::string& sysfs) {
  return entriesOf(fs::path{sysfs} / "bus/pci/devices");
}

std::vector<fs::path> pciPathOf(const fs::path& device) {
  std::vector<fs::path> functions;
  for (auto folder = resolved(device); folder.has_relative_path(); folder = folder.parent_path()) {
    // Named like 0000:18:00.0.
    const auto name = folder.filename().string();
    if (std::ranges::count(name, ':') == 2 && name[name.size() - 2] == '.') functions.push_back(folder);
  }
  return functions;
}

bool isNvidiaGpu(const fs::path& function) {
  return firstWordOf(function / "vendor") == "0x10de" && firstWordOf(function / "class").starts_with("0x03");
}

bool isStorageController(const fs::path& function) {
  return firstWordOf(function / "class").starts_with("0x01");
}

bool isVirtualFunction(const fs::path& function) { return isPresent(function / "physfn"); }

// The file reads like "16.0 GT/s PCIe".
std::optional<unsigned> pcieGenerationIn(const fs::path& file) {
  constexpr std::array kGigatransfers{2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0};
  const auto* found = std::ranges::find(kGigatransfers, numberIn<double>(firstWordOf(file)).value_or(0));
  if (found == kGigatransfers.end()) return std::nullopt;
  return static_cast<unsigned>(found - kGigatransfers.begin()) + 1;
}

std::optional<unsigned> pcieWidthIn(const fs::path& file) {
  // A function that does not know says 0, 63 or 255.
  const auto width = numberIn<unsigned>(firstWordOf(file));
  return width > 0U && width <= 32U ? width : std::nullopt;
}

}  // namespace burnin::worker
