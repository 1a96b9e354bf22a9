#include "core/kinds/flags.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

class Rdma final : public TestKind {
 public:
  explicit Rdma(const nlohmann::json& settings)
      : image_(field<std::string>(settings, "image")),
        soak_(durationField(settings, "soak", defaults::kRdmaSoak)) {}

  std::string_view name() const override { return "rdma"; }

  Duration defaultTimeout() const override { return soak_ + 20min; }

  Duration usualDuration(int groupSize) const override { return groupSize == 1 ? 1min : 1min + soak_; }

  bool appliesTo(const Hardware& /*hardware*/, int groupSize) const override { return groupSize <= 2; }

  std::vector<Limit> defaultLimits(const Hardware& /*hardware*/) const override {
    return {{.measurement = "bandwidthLoopback", .worseThanPeers = 0.10},
            {.measurement = "bandwidthLoopbackOther", .worseThanPeers = 0.20},
            {.measurement = "latencyLoopbackUs", .worseThanPeers = 0.50, .higherIsWorse = true},
            // A link's latency has no limit, since it follows from the switches between the two nodes.
            {.measurement = "bandwidthLink", .worseThanPeers = 0.10}};
  }

  std::vector<std::string> measurements() const override {
    return {"bandwidthLoopback",
            "bandwidthLoopbackOther",
            "latencyLoopbackUs",
            "adaptersTested",
            "repeats",
            "bandwidthLink",
            "latencyLinkUs",
            "bandwidthSlowestRail",
            "railsTested",
            "flaps",
            "errors",
            "gigabytes",
            "rail"};
  }

  Invocation invocation(const RunInputs& inputs) const override {
    return {.image = image_,
            .chartImage = "tools",
            .arguments = commandLine(name(), inputs.devices, {"--soak", formatDuration(soak_)}),
            .usesMpi = true,
            .testsAdapters = true};
  }

 private:
  std::string image_;
  Duration soak_;
};

}  // namespace

std::shared_ptr<const TestKind> readRdma(const nlohmann::json& settings) {
  return std::make_shared<Rdma>(settings);
}

}  // namespace burnin
