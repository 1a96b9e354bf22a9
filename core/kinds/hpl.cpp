#include <cmath>

#include "core/kinds/flags.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

constexpr std::array<std::string_view, 2> kVariants{"HPL", "MxP"};
enum class Variant { Plain, Mxp };

// The published figures are for nodes of this many GPUs.
constexpr int kPublishedDevices = 8;

/// GFLOPS for each GPU: about 80% of the figure in docs/tests/hpl.md. The names must match whole, because
/// PCIe, NVL, MIG and shared products only add to them.
constexpr auto kFloors = std::to_array<std::pair<std::string_view, double>>({
    {"A100-SXM4-40GB", 12000},
    {"A100-SXM4-80GB", 12800},
    {"H100-80GB-HBM3", 32800},
    {"H200", 36800},
    {"B200", 27500},
});

std::optional<double> floorOf(std::string_view product) {
  // Older drivers leave the maker out.
  constexpr std::string_view kMaker = "NVIDIA-";
  if (product.starts_with(kMaker)) product.remove_prefix(kMaker.size());
  for (const auto& [name, gflops] : kFloors) {
    if (product == name) return gflops;
  }
  return std::nullopt;
}

Flags sizingFlags(const json& settings) {
  Flags flags;
  for (const auto& [name, flag] : {std::pair{"problemSize", "--problem-size"},
                                   {"blockSize", "--block-size"},
                                   {"memoryPercent", "--memory-percent"}}) {
    if (const auto value = optionalField<int>(settings, name))
      flags.insert(flags.end(), {flag, std::to_string(*value)});
  }
  if (const auto& grid = member(settings, "grid"); !grid.is_null()) {
    flags.insert(flags.end(), {"--grid", std::to_string(field<int>(grid, "p")) + "x" +
                                             std::to_string(field<int>(grid, "q"))});
  }
  return flags;
}

/// Empty for plain HPL at its own size.
Flags problemFlags(const json& settings) {
  auto flags = sizingFlags(settings);
  if (enumField<Variant>(settings, "variant", kVariants) == Variant::Mxp) {
    flags.emplace_back("--mxp");
    if (const auto type = field<std::string>(settings, "sloppyType"); !type.empty())
      flags.insert(flags.end(), {"--sloppy-type", type});
  } else if (settings.contains("sloppyType")) {
    throw std::invalid_argument("hpl.sloppyType needs the variant MxP");
  }
  const auto dat = optionalField<std::string>(settings, "dat");
  if (dat && !flags.empty()) throw std::invalid_argument("hpl.dat excludes the sizing fields and MxP");
  return dat ? Flags{"--dat-text", *dat} : flags;
}

Flags launchFlags(const json& settings) {
  Flags flags;
  const auto& affinity = member(settings, "affinity");
  addEach(flags, "--gpu-affinity", affinity, "gpus");
  addEach(flags, "--cpu-affinity", affinity, "cpus");
  addEach(flags, "--memory-affinity", affinity, "memory");
  addEach(flags, "--nic-affinity", affinity, "nics");
  addEach(flags, "--mpirun-option", settings, "mpirunOptions");
  if (!field(settings, "pin", defaults::kHplPin)) flags.emplace_back("--no-pin");
  std::string transports;
  for (const auto& name : field<Flags>(settings, "ucxTransports"))
    transports += (transports.empty() ? "" : ",") + name;
  if (!transports.empty()) flags.insert(flags.end(), {"--env", "UCX_TLS=" + transports});
  return flags;
}

class Hpl final : public TestKind {
 public:
  explicit Hpl(const json& settings)
      : image_(field<std::string>(settings, "image")),
        problem_(problemFlags(settings)),
        launch_(launchFlags(settings)) {}

  std::string_view name() const override { return "hpl"; }

  Duration defaultTimeout() const override { return 1h; }

  // The work grows with N cubed and N squared with the nodes, so the solve takes longer by their root.
  Duration usualDuration(int groupSize) const override {
    return 90s + std::chrono::duration_cast<std::chrono::seconds>(90s * std::sqrt(groupSize));
  }

  std::vector<Limit> defaultLimits(const Hardware& hardware) const override {
    if (hardware.devices == 0) return {};
    std::vector<Limit> limits{{.measurement = "gflopsPerNode", .worseThanPeers = kUsualLimit}};
    const auto floor = floorOf(hardware.product);
    if (floor && problem_.empty() && hardware.devices == kPublishedDevices) {
      limits.push_back(
          {.measurement = "gflopsPerDevice", .min = floor, .groupSize = 1, .severity = Severity::Warn});
    }
    return limits;
  }

  std::vector<std::string> measurements() const override {
    return {"gflops", "gflopsPerNode", "gflopsPerDevice", "seconds"};
  }

  Invocation invocation(const RunInputs& inputs) const override {
    auto arguments = commandLine(name(), inputs.devices, problem_);
    arguments.insert(arguments.end(), launch_.begin(), launch_.end());
    return {.image = image_,
            .chartImage = inputs.devices > 0 ? "hpl" : "hplCpu",
            .arguments = std::move(arguments),
            .usesMpi = true};
  }

 private:
  std::string image_;
  Flags problem_;
  Flags launch_;
};

}  // namespace

std::shared_ptr<const TestKind> readHpl(const json& settings) { return std::make_shared<Hpl>(settings); }

}  // namespace burnin
