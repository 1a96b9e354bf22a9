#include "core/kinds/flags.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

struct Times {
  Duration usual;
  Duration timeout;
};

/// By level. They grow with the GPUs' number and memory, so the timeouts are generous.
constexpr std::array<Times, 4> kTimes{{{30s, 10min}, {5min, 30min}, {20min, 2h}, {90min, 6h}}};

class Dcgm final : public TestKind {
 public:
  explicit Dcgm(const nlohmann::json& settings)
      : image_(field<std::string>(settings, "image")),
        level_(field(settings, "level", defaults::kDcgmLevel)),
        times_(kTimes.at(static_cast<size_t>(level_) - 1)),
        flags_{"--level", std::to_string(level_)} {
    addEach(flags_, "--parameter", settings, "parameters");
  }

  std::string_view name() const override { return "dcgm"; }

  Duration defaultTimeout() const override { return times_.timeout; }

  Duration usualDuration(int /*groupSize*/) const override { return times_.usual; }

  bool loadsTheNode() const override { return level_ > 1; }

  bool appliesTo(const Hardware& hardware, int /*groupSize*/) const override { return hardware.devices > 0; }

  std::vector<std::string> measurements() const override { return {"tests", "seconds"}; }

  Invocation invocation(const RunInputs& inputs) const override {
    return {.image = image_,
            .chartImage = "dcgm",
            .arguments = commandLine(name(), inputs.devices, flags_),
            .administersGpus = true};
  }

 private:
  std::string image_;
  int level_;
  Times times_;
  Flags flags_;
};

}  // namespace

std::shared_ptr<const TestKind> readDcgm(const nlohmann::json& settings) {
  return std::make_shared<Dcgm>(settings);
}

}  // namespace burnin
