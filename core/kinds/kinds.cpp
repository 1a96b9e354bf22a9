#include "core/kinds/kinds.hpp"

#include <stdexcept>

#include "core/api/defaults.hpp"
#include "core/api/json_fields.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

/// A test with `devices`: another kind, on some of each node's GPUs.
class OnSomeDevices final : public TestKind {
 public:
  OnSomeDevices(std::shared_ptr<const TestKind> kind, const nlohmann::json& devices)
      : kind_(std::move(kind)),
        count_(field<int>(devices, "count")),
        policy_(field<std::string>(devices, "policy", defaults::kDevicesPolicy) == "Spread" ? "spread"
                                                                                            : "pack") {}

  std::string_view name() const override { return kind_->name(); }

  Duration defaultTimeout() const override { return kind_->defaultTimeout(); }

  Duration usualDuration(int groupSize) const override { return kind_->usualDuration(groupSize); }

  bool appliesTo(const Hardware& hardware, int groupSize) const override {
    return kind_->appliesTo(partOf(hardware), groupSize);
  }

  std::vector<Limit> defaultLimits(const Hardware& hardware) const override {
    return kind_->defaultLimits(partOf(hardware));
  }

  std::vector<std::string> measurements() const override { return kind_->measurements(); }

  Invocation invocation(const RunInputs& inputs) const override {
    auto invocation = kind_->invocation(inputs);
    invocation.arguments.insert(invocation.arguments.end(),
                                {"--pick", std::to_string(count_), "--policy", policy_});
    return invocation;
  }

 private:
  Hardware partOf(const Hardware& node) const { return {node.product, std::min(node.devices, count_)}; }

  std::shared_ptr<const TestKind> kind_;
  int count_;
  std::string policy_;
};

}  // namespace

std::shared_ptr<const TestKind> readTestKind(const nlohmann::json& test) {
  for (const auto& [name, read] : kKinds) {
    if (!test.contains(name)) continue;
    auto kind = read(test.at(name));
    if (!test.contains("devices")) return kind;
    return std::make_shared<OnSomeDevices>(std::move(kind), test.at("devices"));
  }
  throw std::invalid_argument("test '" + test.value("name", "") + "' is of no kind that this operator knows");
}

nlohmann::json withDefaults(nlohmann::json test) {
  static const auto ofKinds = nlohmann::json::parse(kDefaultsOfKinds);
  for (const auto& kind : ofKinds.items()) {
    if (!member(test, kind.key().c_str()).is_object()) continue;
    for (const auto& setting : kind.value().items()) test[kind.key()].emplace(setting.key(), setting.value());
  }
  return test;
}

}  // namespace burnin
