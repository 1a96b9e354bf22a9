#include "cli/run/driver.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "core/api/names.hpp"
#include "core/campaign/decide.hpp"

namespace burnin::cli {
namespace {

// No image is on its way, and no device plugin will bring back a GPU.
constexpr Patience kPatience{.start = {}, .devices = {}};
constexpr const char* kPod = "burnin-worker";

ResultDocument readableDocument(const WorkerRun& run) {
  try {
    return parseDocument(run.documentText());
  } catch (const std::invalid_argument&) {
    // `decide` reads the same text, and says what is wrong with it.
    return {};
  }
}

/// Plays the API server and the kubelet.
class Driver {
 public:
  Driver(const LocalCampaign& campaign, const std::string& workerProgram, Progress& progress,
         Outcome& outcome)
      : workerProgram_(workerProgram), progress_(progress), outcome_(outcome) {
    // The tests' seeds follow from the campaign's UID.
    observed_.campaigns[campaign.name] = {.meta = {campaign.name, std::to_string(outcome.seed)},
                                          .spec = campaign.spec};
    observed_.nodes[outcome.node] = {
        .meta = {outcome.node, "this-machine"},
        .devices = {{campaign.spec->nodes.resource, outcome.gpus, outcome.gpus}}};
  }

  void runToEnd() {
    while (!campaign().status.completed && campaign().status.phase != Phase::Suspended) {
      if (const auto signal = worker::Stop{}.cause(); signal && !interruption_) interrupt(signal->document());
      const auto actions = decide(observed_, kPatience, now());
      for (const auto& action : actions)
        std::visit([this](const auto& change) { apply(change); }, action.change);
      if (actions.empty()) waitAMoment();
    }
    const auto& status = result().status;
    const bool concluded = status.verdict && (!interruption_ || status.verdict != Verdict::Inconclusive);
    outcome_.verdict = concluded ? *status.verdict : Verdict::Inconclusive;
    outcome_.cause = concluded ? status.cause : interruption_.value_or(status.cause);
    outcome_.drill = status.drill;
  }

 private:
  Campaign& campaign() { return observed_.campaigns.begin()->second; }
  Result& result() { return observed_.results[outcome_.node]; }

  /// A new machine's wall clock may be stepped in the middle of a test.
  static Time now() { return Time{std::chrono::floor<Duration>(worker::Clock::now().time_since_epoch())}; }

  void apply(const SetFinalizers& change) { campaign().finalizers = change.finalizers; }
  void apply(const SetCampaignStatus& change) { campaign().status = change.status; }
  void apply(const CreateResult& change) { result() = {{outcome_.node, "result"}, change.spec}; }

  void apply(const UpdateResults& change) {
    const auto before = std::exchange(result().status, change.updates.at(0).status);
    const auto& current = result().status.current;
    if (before.current && (!current || current->name != before.current->name)) record(*before.current);
    result().status.newEvidence.clear();
  }

  void apply(const EditNode& change) {
    auto& node = observed_.nodes.at(change.node.name);
    node.taints = change.taints;
    for (const auto& [key, value] : change.annotations) {
      if (key == names::kReservedByAnnotation) node.reservedBy = value.value_or("");
    }
  }

  void apply(const CreateWorkload& change) {
    const auto step = static_cast<size_t>(change.run.step);
    const auto& test = *change.spec->steps.at(step).test;
    auto arguments = test.kind->invocation(change.inputs, {}).arguments;
    arguments.insert(arguments.begin(), workerProgram_);
    arguments.insert(arguments.end(), {"--timeout", formatDuration(test.timeout)});
    for (const auto& name : change.judged) arguments.insert(arguments.end(), {"--judged", name});
    progress_.begin(outcome_, step);

    auto& pod = observed_.pods[kPod] = {.meta = {kPod, change.run.name},
                                        .node = outcome_.node,
                                        .run = change.run.name,
                                        .campaignUid = change.campaign.uid};
    try {
      run_.emplace(worker::Command{arguments, environmentOf(test)},
                   [this](std::string_view line) { progress_.workerSaid(line); });
      pod.started = true;
    } catch (const std::system_error& error) {
      pod.trouble = {"NotStarted", error.what()};
    }
  }

  void apply(const DeleteWorkload& change) {
    // The next test's pod may have taken its place.
    if (observed_.pods.at(kPod).meta.uid != change.object.uid) return;
    run_.reset();
    observed_.pods.clear();
  }

  void apply(const SetLedger& /*change*/) { throw std::logic_error("no machine is quarantined here"); }

  void waitAMoment() {
    if (!run_) return worker::Process::serviceAll(worker::kTick);
    run_->service();
    progress_.tick(run_->elapsed());
    if (run_->exitStatus()) finishPod();
  }

  void finishPod() {
    auto& pod = observed_.pods.at(kPod);
    pod.finished = true;
    pod.trouble = interruption_;
    // The exit carries the whole document, so the log has nothing to add.
    observed_.logs[pod.meta.uid] = std::nullopt;
    if (const auto& exit = run_->exitStatus()) {
      const int code = exit->signal != 0 ? 128 + exit->signal : exit->code;
      pod.exit = {code, exit->signal != 0 ? exit->describe() : "", run_->documentText()};
    }
  }

  /// The worker reports first: suspending keeps what a finished run has found, a failure above all.
  void interrupt(const ResultDocument& signal) {
    interruption_ = {signal.reason, signal.message};
    if (run_) {
      run_->stop();
      finishPod();
    }
    auto spec = std::make_shared<CampaignSpec>(*campaign().spec);
    spec->suspend = true;
    campaign().spec = spec;
  }

  /// The verdict is the campaign's, and the rest is the worker's whole document.
  void record(const CurrentRun& ended) {
    const auto& status = result().status;
    const auto finished = std::ranges::find(status.runs, ended.test, &FinishedRun::test);
    if (finished == status.runs.end()) return;
    auto& test = outcome_.tests.at(static_cast<size_t>(ended.step));
    auto& document = test.document;
    if (run_) {
      test.time = run_->elapsed();
      run_->stop();
      document = readableDocument(*run_);
      if (document.log.empty()) document.log = run_->logTail();
    }
    document.verdict = finished->verdict;
    if (document.reason != finished->cause.reason || !document.message.starts_with(finished->cause.message)) {
      document.message = finished->cause.message;
    }
    document.reason = finished->cause.reason;
    for (const auto& evidence : status.newEvidence) {
      if (evidence.test == test.name) document.findings = evidence.findings;
    }
    progress_.end(test);
  }

  const std::string& workerProgram_;
  Progress& progress_;
  Outcome& outcome_;
  Observed observed_;
  std::optional<WorkerRun> run_;
  std::optional<Cause> interruption_;
};

}  // namespace

void drive(const LocalCampaign& campaign, const std::string& workerProgram, Progress& progress,
           Outcome& outcome) {
  Driver{campaign, workerProgram, progress, outcome}.runToEnd();
}

}  // namespace burnin::cli
