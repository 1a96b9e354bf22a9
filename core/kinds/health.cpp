#include "core/kinds/readers.hpp"

namespace burnin {
namespace {

class Health final : public TestKind {
 public:
  Duration defaultTimeout() const override { return std::chrono::minutes{5}; }

  Duration usualDuration(int /*groupSize*/) const override { return std::chrono::seconds{10}; }

  bool loadsTheNode() const override { return false; }

  Invocation invocation(const RunInputs& inputs, const DefaultImages& images) const override {
    return {.image = images.worker, .arguments = {"health", "--devices", std::to_string(inputs.devices)}};
  }
};

}  // namespace

std::shared_ptr<const TestKind> readHealth(const nlohmann::json& /*settings*/) {
  return std::make_shared<Health>();
}

}  // namespace burnin
