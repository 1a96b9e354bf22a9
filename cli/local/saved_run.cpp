#include "cli/local/saved_run.hpp"

#include <fmt/core.h>

#include "core/api/json_fields.hpp"
#include "core/api/result_json.hpp"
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

/// Of a pod's settings, only its way to the network decides what runs here.
void dropPodSettings(json& owner) {
  const auto rdma = member(member(owner, "pod"), "rdma");
  owner.erase("pod");
  if (!rdma.is_null()) owner["pod"]["rdma"] = rdma;
}

void requireConsistent(const SavedRun& run, const json& output) {
  const auto steps = campaignOf(run).spec->steps;
  const auto status = readResultStatus(json::parse(run.status));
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
          {"status", std::move(status)}};
}

std::optional<SavedRun> readSavedRun(const json& output) {
  if (!output.contains("seed") || !output.contains("node")) return std::nullopt;
  const auto& saved = member(output, "saved");
  if (member(saved, "schema") != kSavedSchema) throw std::runtime_error("another version of burnin wrote it");
  SavedRun run{.campaign = parseMachineName(output.at("campaign")),
               .node = parseMachineName(output.at("node")),
               .seed = output.at("seed"),
               .gpus = output.at("gpus"),
               .started = parseTime(saved.at("startTime").get<std::string>()),
               .completed = parseTime(saved.at("completionTime").get<std::string>()),
               .work = toLine(saved.at("spec")),
               .drilledFault = saved.at("drilledFault"),
               .status = toLine(saved.at("status"))};
  requireConsistent(run, output);
  return run;
}

LocalCampaign campaignOf(const SavedRun& run) {
  const auto spec = std::make_shared<json>(json::parse(run.work));
  return forThisMachine({run.campaign, spec, std::make_shared<CampaignSpec>(readCampaignSpec(*spec))},
                        run.node, true);
}

}  // namespace burnin::cli
