#include "core/spec/limits_reader.hpp"

#include <fmt/format.h>
#include <utility>

#include "core/api/json_fields.hpp"

namespace burnin {
namespace {

using nlohmann::json;

constexpr std::array<std::string_view, 2> kSeverityNames{"Fail", "Warn"};

Limit readLimit(const json& object) {
  Limit limit{.measurement = field<std::string>(object, "measurement"),
              .min = optionalField<double>(object, "min"),
              .max = optionalField<double>(object, "max"),
              .groupSize = optionalField<int>(object, "groupSize"),
              .severity = enumField<Severity>(object, "severity", kSeverityNames),
              .required = true};
  if (const auto percentage = optionalField<std::string>(object, "worseThanPeers")) {
    limit.worseThanPeers = std::stod(*percentage) / 100;
  }
  const auto unit = unitOf(limit.measurement);
  const std::string usuallyWorse =
      unit == "s" || unit == "ms" || unit == "µs" || unit == "ns" || unit == "°C" ? "Higher" : "Lower";
  limit.higherIsWorse = field(object, "worseIs", usuallyWorse) == "Higher";
  return limit;
}

std::string inWords(const Limit& limit) {
  std::vector<std::string> parts;
  if (limit.min) parts.push_back(fmt::format("at least {}", *limit.min));
  if (limit.max) parts.push_back(fmt::format("at most {}", *limit.max));
  if (limit.worseThanPeers) {
    parts.push_back(fmt::format("at most {:g}% {} its peers", 100 * *limit.worseThanPeers,
                                limit.higherIsWorse ? "above" : "below"));
  }
  return fmt::format("{} {}{}{}", limit.measurement, fmt::join(parts, " and "),
                     limit.groupSize ? fmt::format(" in groups of {}", *limit.groupSize) : "",
                     limit.severity == Severity::Warn ? " (a warning)" : "");
}

}  // namespace

std::optional<std::vector<Limit>> readLimits(const json& test) {
  if (!test.contains("limits")) return std::nullopt;
  std::vector<Limit> limits;
  for (const auto& limit : member(test, "limits")) limits.push_back(readLimit(limit));
  return limits;
}

void takeLimits(json& tests, const json& entries) {
  for (const auto& entry : entries) {
    const auto name = field<std::string>(entry, "name");
    const auto test = std::find_if(tests.begin(), tests.end(),
                                   [&](const json& each) { return member(each, "name") == name; });
    if (test == tests.end()) throw std::invalid_argument(fmt::format("its profile has no test '{}'", name));
    if (entry.contains("limits")) (*test)["limits"] = entry.at("limits");
  }
}

std::string describeLimits(const std::vector<Step>& steps) {
  std::vector<std::string> tests;
  const Test* last = nullptr;
  for (const auto& step : steps) {
    if (std::exchange(last, step.test.get()) == step.test.get() || !last->limits) continue;
    std::vector<std::string> limits;
    std::ranges::transform(*last->limits, std::back_inserter(limits), inWords);
    if (limits.empty()) limits.emplace_back("none");
    tests.push_back(fmt::format("{}: {}", last->name, fmt::join(limits, ", ")));
  }
  return fmt::format("{}", fmt::join(tests, "; "));
}

CampaignSpec withLimitsOf(CampaignSpec spec, const CampaignSpec& other) {
  std::map<std::string, std::shared_ptr<Test>> changed;
  for (auto& step : spec.steps) {
    const auto theirs =
        std::ranges::find(other.steps, step.test->name, [](const Step& each) { return each.test->name; });
    if (theirs == other.steps.end()) continue;
    auto& test = changed[step.test->name];
    if (!test) test = std::make_shared<Test>(*step.test);
    test->limits = theirs->test->limits;
    step.test = test;
  }
  spec.limits = describeLimits(spec.steps);
  return spec;
}

}  // namespace burnin
