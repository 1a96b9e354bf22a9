#include <fmt/core.h>

#include "core/formats/pattern_log.hpp"
#include "core/kinds/flags.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

PatternRules readRules(const nlohmann::json& settings) {
  PatternRules rules{.pass = field<Flags>(settings, "pass"),
                     .fail = field<Flags>(settings, "fail"),
                     .crash = field<Flags>(settings, "crash")};
  for (const auto& rule : member(settings, "measurements")) {
    rules.measurements.push_back({field<std::string>(rule, "name"), field<std::string>(rule, "pattern"),
                                  enumField<Take>(rule, "take", kTakeNames)});
  }
  for (const auto& rule : member(settings, "values"))
    rules.values.push_back({field<std::string>(rule, "name"), field<std::string>(rule, "pattern")});
  return rules;
}

class Custom final : public TestKind {
 public:
  explicit Custom(const nlohmann::json& settings)
      : image_(field<std::string>(settings, "image")), usesMpi_(settings.contains("mpi")) {
    const auto rules = readRules(settings);
    // Refuses a bad pattern before any node is reserved.
    const PatternLogReader trial(rules);
    addEach(flags_, "--arg", settings, "command");
    addEach(flags_, "--pass", settings, "pass");
    addEach(flags_, "--fail", settings, "fail");
    addEach(flags_, "--crash", settings, "crash");
    for (const auto& [name, pattern, take] : rules.measurements) {
      const auto how = kTakeNames.at(static_cast<size_t>(take));
      flags_.insert(flags_.end(), {"--measure", fmt::format("{}:{}:{}", name, how, pattern)});
    }
    for (const auto& [name, pattern] : rules.values)
      flags_.insert(flags_.end(), {"--value", fmt::format("{}:{}", name, pattern)});
    if (!usesMpi_) return;
    flags_.emplace_back("--mpi");
    addLaunchFlags(flags_, settings.at("mpi"), defaults::kCustomMpiPin);
  }

  std::string_view name() const override { return "custom"; }

  Duration defaultTimeout() const override { return std::chrono::hours{1}; }

  Invocation invocation(const RunInputs& inputs) const override {
    return {.image = image_,
            .chartImage = inputs.devices > 0 ? "hpl" : "hplCpu",
            .arguments = commandLine(name(), inputs.devices, flags_),
            .usesMpi = usesMpi_,
            .runsUsersCommand = true};
  }

 private:
  std::string image_;
  bool usesMpi_;
  Flags flags_;
};

}  // namespace

std::shared_ptr<const TestKind> readCustom(const nlohmann::json& settings) {
  return std::make_shared<Custom>(settings);
}

}  // namespace burnin
