#include "core/api/json_fields.hpp"
#include "core/kinds/test_kind.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

class Sdc final : public TestKind {
 public:
  explicit Sdc(const nlohmann::json& settings)
      : duration_(durationField(settings, "duration", 10min)),
        backend_(optionalField<std::string>(settings, "backend")) {}

  Duration defaultTimeout() const override { return duration_ + 5min; }

  bool canInjectFaults() const override { return true; }

  Invocation invocation(const RunInputs& inputs, const DefaultImages& images) const override {
    std::vector<std::string> arguments{"sdc",
                                       "--backend",
                                       backend_.value_or(inputs.devices > 0 ? "cuda" : "cpu"),
                                       "--duration",
                                       formatDuration(duration_),
                                       "--seed",
                                       std::to_string(inputs.seed)};
    if (!inputs.fault.empty()) arguments.insert(arguments.end(), {"--inject", inputs.fault});
    return {.image = images.worker, .arguments = std::move(arguments)};
  }

 private:
  Duration duration_;
  std::optional<std::string> backend_;
};

}  // namespace

std::shared_ptr<const TestKind> readSdc(const nlohmann::json& settings) {
  return std::make_shared<Sdc>(settings);
}

}  // namespace burnin
