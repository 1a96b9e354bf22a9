#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

class Health final : public TestKind {
 public:
  std::string_view name() const override { return "health"; }

  Duration defaultTimeout() const override { return std::chrono::minutes{5}; }

  Duration usualDuration(int /*groupSize*/) const override { return std::chrono::seconds{10}; }

  bool loadsTheNode() const override { return false; }

  std::vector<std::string> measurements() const override {
    return {"gpusChecked", "portsChecked", "portsActive", "cpusUsable"};
  }

  Invocation invocation(const RunInputs& inputs) const override {
    return {.chartImage = kWorkerImage, .arguments = {"health", "--devices", std::to_string(inputs.devices)}};
  }
};

}  // namespace

std::shared_ptr<const TestKind> readHealth(const nlohmann::json& /*settings*/) {
  return std::make_shared<Health>();
}

}  // namespace burnin
