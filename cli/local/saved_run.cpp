#include "cli/local/saved_run.hpp"

#include <fmt/core.h>

#include "core/api/digest.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/result_json.hpp"
#include "core/api/stored_evidence.hpp"
#include "core/api/text.hpp"
#include "core/formats/credentials.hpp"
#include "core/spec/campaign_reader.hpp"

namespace burnin::cli {
namespace {

using nlohmann::json;

constexpr int kSavedSchema = 1;
constexpr int kMostGpus = 1024;

/// In all text at any depth below one of `keys`.
void hideBelow(json& root, const std::set<std::string>& keys, const Secrets& secrets) {
  std::vector<std::pair<json*, bool>> open{{&root, false}};
  while (!open.empty()) {
    const auto [value, isBelow] = open.back();
    open.pop_back();
    if (value->is_string() && isBelow) hideCredentials(value->get_ref<std::string&>(), secrets);
    if (!value->is_structured()) continue;
    for (const auto& item : value->items())
      open.emplace_back(&item.value(), isBelow || keys.contains(item.key()));
  }
}

/// Empty for none. A secret is left out, since a digest would let it be guessed.
std::string digestOfVariables(const json& variables) {
  std::map<std::string, std::string> values;
  for (const auto& variable : variables) {
    const auto name = field<std::string>(variable, "name");
    auto value = field<std::string>(variable, "value");
    if (variable.contains("valueFrom") || looksSecret(name, value)) continue;
    hideCredentials(value);
    values[name] = std::move(value);
  }
  return values.empty() ? "" : shortDigest(toLine(json(values)));
}

/// Of a pod's settings, only its variables and its way to the network decide what runs here.
void dropPodSettings(json& owner) {
  const auto rdma = member(member(owner, "pod"), "rdma");
  const auto variables = digestOfVariables(member(member(owner, "pod"), "env"));
  owner.erase("pod");
  if (!rdma.is_null()) owner["pod"]["rdma"] = rdma;
  if (!variables.empty()) owner["pod"]["envDigest"] = variables;
}

void requireAllPasses(const CampaignSpec& spec, const ResultStatus& status, int gpus) {
  const auto laps = std::max(int64_t{status.lap} + 1, int64_t{spec.repeat.duration ? 1 : spec.repeat.count});
  for (const auto& step : spec.steps) {
    const auto& test = *step.test;
    if (std::ranges::count(status.skipped, test.name) > 0) continue;
    const auto tally = std::ranges::find(status.runs, test.name, &StepTally::test);
    const bool hasRun = tally != status.runs.end();
    const bool hasWork = step.shape == Shape::Fixed && test.medium != Medium::NVLink &&
                         test.kind->appliesTo({.devices = gpus}, 1) &&
                         !(test.testsAdapters && test.asks.wantsTcp());
    const int passes = hasRun ? tally->passes : 0;
    if ((hasRun || hasWork) && passes < laps * test.iterations)
      throw std::runtime_error(fmt::format("test {} has passed only {} of its {} runs", test.name, passes,
                                           laps * test.iterations));
  }
}

/// It goes by several fields, so that the loss of one does not make it some other file.
bool isOutputOfRun(const json& output) {
  return output.contains("saved") ||
         (output.contains("node") && (output.contains("seed") || output.contains("leftOut")));
}

void requireConsistent(const SavedRun& run, const json& output) {
  const auto spec = campaignOf(run).spec;
  const auto& steps = spec->steps;
  const auto stored = json::parse(run.status);
  const auto status = readResultStatus(stored);
  readEvidence(stored);
  const auto isOfAStep = [&](const StepTally& tally) {
    return tally.step >= 0 && tally.step < std::ssize(steps) && tally.groupSize == 1 &&
           steps[static_cast<size_t>(tally.step)].test->name == tally.test;
  };
  if (!status.verdict || status.verdict != verdictField(output))
    throw std::runtime_error("its two verdicts differ");
  const bool endedEarly = status.verdict == Verdict::Passed && status.nextStep != std::ssize(steps);
  if (status.nextStep < 0 || status.current || endedEarly || !std::ranges::all_of(status.runs, isOfAStep))
    throw std::runtime_error("its runs are not those of its tests");
  if (run.gpus < 0 || run.gpus > kMostGpus) throw std::runtime_error("its count of GPUs cannot be right");
  if (status.verdict == Verdict::Passed) requireAllPasses(*spec, status, run.gpus);
}

}  // namespace

json savedFieldOf(const SavedRun& run, const Secrets& secrets) {
  auto work = json::parse(run.work);
  dropPodSettings(work);
  for (auto& test : work.at("tests")) dropPodSettings(test);
  hideBelow(work, {"command", "args", "mpirunOptions"}, secrets);
  auto status = json::parse(run.status);
  hideBelow(status, {"message", "text", "logExcerpt", "details", "parameters", "values"}, secrets);
  return {{"schema", kSavedSchema},
          {"startTime", formatTime(run.started)},
          {"completionTime", formatTime(run.completed)},
          {"spec", std::move(work)},
          {"drilledFault", run.drilledFault},
          {"continuesIfSuspect", run.continuesIfSuspect},
          {"status", std::move(status)}};
}

std::optional<SavedRun> readSavedRun(const json& output) {
  if (!isOutputOfRun(output)) return std::nullopt;
  for (const auto* name : {"campaign", "node", "seed", "gpus"}) {
    if (!output.contains(name)) throw std::runtime_error(fmt::format("it has no {}", name));
  }
  const auto& saved = member(output, "saved");
  if (member(saved, "schema") != kSavedSchema) throw std::runtime_error("another version of burnin wrote it");
  SavedRun run{.campaign = parseMachineName(output.at("campaign")),
               .node = parseMachineName(output.at("node")),
               .seed = output.at("seed"),
               .gpus = wholeNumberOf<int>(output.at("gpus"), "its count of GPUs"),
               .started = parseTime(saved.at("startTime").get<std::string>()),
               .completed = parseTime(saved.at("completionTime").get<std::string>()),
               .work = toLine(saved.at("spec")),
               .drilledFault = saved.at("drilledFault"),
               .status = toLine(saved.at("status")),
               .continuesIfSuspect = field<bool>(saved, "continuesIfSuspect")};
  requireConsistent(run, output);
  return run;
}

LocalCampaign campaignOf(const SavedRun& run) {
  const auto spec = std::make_shared<json>(json::parse(run.work));
  return forThisMachine({run.campaign, spec, std::make_shared<CampaignSpec>(readCampaignSpec(*spec))},
                        run.node, true);
}

}  // namespace burnin::cli
