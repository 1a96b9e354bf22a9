#include "cli/local/local_campaign.hpp"

#include <fmt/core.h>

#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/formats/regex.hpp"

namespace burnin::cli {
namespace {

using nlohmann::json;

bool isLiteral(const json& variable) { return !variable.contains("valueFrom"); }

void addPodFields(const json& owner, const std::string& path, std::vector<std::string>& fields) {
  for (const auto& setting : member(owner, "pod").items()) {
    if (setting.key() != "env" && setting.key() != "kernelLog")
      fields.push_back(fmt::format("{}.pod.{}", path, setting.key()));
  }
  const auto& variables = member(member(owner, "pod"), "env");
  for (size_t i = 0; i < variables.size(); ++i) {
    if (!isLiteral(variables[i])) fields.push_back(fmt::format("{}.pod.env[{}].valueFrom", path, i));
  }
}

/// Choosing and tainting nodes is not listed: nobody expects it here.
std::vector<std::string> clusterOnlyFields(const json& spec) {
  std::vector<std::string> fields;
  if (field<bool>(spec, "suspend")) fields.emplace_back("spec.suspend");
  addPodFields(spec, "spec", fields);
  const auto& tests = member(spec, "tests");
  for (size_t i = 0; i < tests.size(); ++i) {
    const auto path = fmt::format("spec.tests[{}]", i);
    for (const auto& setting : tests[i].items()) {
      if (setting.value().contains("image"))
        fields.push_back(fmt::format("{}.{}.image", path, setting.key()));
    }
    addPodFields(tests[i], path, fields);
  }
  return fields;
}

/// As in a container: $(NAME) is an earlier variable's value, if there is one, and $$ is a dollar sign.
std::string expanded(std::string_view text, const Environment& earlier) {
  // Linux passes no longer variable, and values that repeat each other would grow without end.
  constexpr size_t kLongest = size_t{128} << 10U;
  std::string value;
  while (!text.empty() && value.size() <= kLongest) {
    const auto end = text.starts_with("$(") ? text.substr(0, 256).find(')') : std::string_view::npos;
    const auto known =
        end == std::string_view::npos ? earlier.end() : earlier.find(std::string{text.substr(2, end - 2)});
    if (known != earlier.end()) {
      value += *known->second;
      text.remove_prefix(end + 1);
    } else {
      value += text.front();
      text.remove_prefix(text.starts_with("$$") ? 2 : 1);
    }
  }
  return value;
}

}  // namespace

LocalCampaign forThisMachine(const CampaignFile& file, const std::string& host, bool isOneOfMany) {
  const auto spec = std::make_shared<CampaignSpec>(*file.settings);
  LocalCampaign campaign{.name = file.name, .spec = spec, .notes = file.notes};
  spec->nodes.selector.reset();
  spec->nodes.names = {host};
  spec->nodes.exclude.clear();
  spec->launcher = LauncherChoice::Auto;
  spec->suspend = false;
  spec->stop = false;
  spec->retest.reset();
  spec->taintFailures = false;
  spec->nodes.holdUntilPassed = false;
  spec->startInterval = {};
  spec->domainCaps.clear();
  spec->failureDomains.clear();
  // Nothing evicts a test here, and no peer could show that a crash is this machine's fault.
  spec->retries = 0;
  std::erase_if(spec->steps, [&](const Step& step) {
    const bool isLadder = step.shape == Shape::Whole && step.test->maxSize != 1;
    if (isLadder || step.shape == Shape::AllPairs || (step.shape == Shape::Fixed && step.groupSize > 1))
      campaign.leftOut.push_back({step.test->name, step.groupSize, isLadder && step.test->maxSize != 2});
    return step.groupSize > 1;
  });

  for (const auto& step : campaign.leftOut) {
    campaign.notes.push_back(fmt::format("test {} is left out: it needs a cluster", step.describe()));
  }
  for (const auto& path : clusterOnlyFields(*file.spec)) {
    campaign.notes.push_back(path + " is ignored: it needs a cluster");
  }
  if (hasOtherDevices(*spec) && spec->nodes.expectedDevices) {
    campaign.notes.push_back(fmt::format(
        "spec.nodes.expectedDevices is taken on trust: nothing here counts {}", spec->nodes.resource));
  }
  if (isOneOfMany && spec->drill && spec->drill->node != host) spec->drill.reset();
  if (auto& drill = spec->drill) {
    campaign.notes.push_back(fmt::format("this is a drill: the fault {} is injected here{}", drill->fault,
                                         isOneOfMany ? "" : ", in place of node " + drill->node));
    drill->node = host;
  }
  return campaign;
}

std::string parseMachineName(const std::string& text) {
  static const Regex kName{"^[A-Za-z0-9][-A-Za-z0-9_.]{0,252}$"};
  if (kName.isIn(text)) return text;
  throw std::invalid_argument(fmt::format(
      "'{}' is not a machine name, which has up to 253 letters, digits, '-', '_' and '.'", head(text, 80)));
}

bool hasOtherDevices(const CampaignSpec& spec) {
  return !spec.nodes.resource.empty() && !isNvidiaResource(spec.nodes.resource);
}

Environment environmentOf(const Test& test) {
  Environment environment;
  for (const auto& settings : test.podSettings) {
    const auto pod = json::parse(settings);
    for (const auto& variable : member(pod, "env")) {
      if (!isLiteral(variable)) continue;
      environment[field<std::string>(variable, "name")] =
          expanded(field<std::string>(variable, "value"), environment);
    }
  }
  return environment;
}

}  // namespace burnin::cli
