#include "core/kinds/flags.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

constexpr int kMostRails = 16;

class Nccl final : public TestKind {
 public:
  explicit Nccl(const nlohmann::json& settings)
      : image_(field<std::string>(settings, "image")),
        rails_(field(settings, "rails", defaults::kNcclRails)) {
    addEach(flags_, "--collective", settings, "collectives");
    if (const auto size = optionalField<std::string>(settings, "messageSize")) {
      flags_.insert(flags_.end(), {"--message-size", *size});
    }
    if (!rails_) flags_.emplace_back("--no-rails");
    addLaunchFlags(flags_, settings, defaults::kNcclPin);
  }

  std::string_view name() const override { return "nccl"; }

  Duration defaultTimeout() const override { return 1h; }

  Duration usualDuration(int groupSize) const override {
    if (groupSize == 1) return 2min;
    return rails_ ? 6min : 3min;
  }

  bool appliesTo(const Hardware& hardware, int groupSize) const override {
    return int64_t{hardware.devices} * groupSize > 1;
  }

  std::vector<Limit> defaultLimits(const Hardware& hardware) const override {
    if (hardware.devices == 0) return {};
    std::vector<Limit> limits;
    for (const auto* name :
         {"bandwidthAllReduce", "bandwidthAllGather", "bandwidthAllToAll", "bandwidthSlowestRail"}) {
      limits.push_back({.measurement = name, .worseThanPeers = 0.10});
    }
    return limits;
  }

  std::vector<std::string> measurements() const override {
    std::vector<std::string> names{"bandwidthAllReduce", "bandwidthAllGather", "bandwidthAllToAll",
                                   "bandwidthSlowestRail"};
    for (int rail = 0; rail < kMostRails; ++rail) names.push_back("bandwidthRail" + std::to_string(rail));
    return names;
  }

  Invocation invocation(const RunInputs& inputs) const override {
    return {.image = image_,
            .chartImage = "hpl",
            .arguments = commandLine(name(), inputs.devices, flags_),
            .usesMpi = true};
  }

 private:
  std::string image_;
  bool rails_;
  Flags flags_;
};

}  // namespace

std::shared_ptr<const TestKind> readNccl(const nlohmann::json& settings) {
  return std::make_shared<Nccl>(settings);
}

}  // namespace burnin
