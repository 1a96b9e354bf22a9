#include "cli/run/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "cli/output/words.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/decide.hpp"
#include "core/campaign/model/progress.hpp"

namespace burnin::cli {
namespace {

// No image is on its way, and no device plugin will bring back a GPU.
constexpr Timeouts kTimeouts{.start = {}, .devices = {}};
constexpr const char* kPod = "burnin-worker";

ResultDocument readableDocument(const WorkerRun& run) {
  try {
    return parseDocument(run.documentText());
  } catch (const std::invalid_argument&) {
    // `decide` reads the same text, and says what is wrong with it.
    return {};
  }
}

/// Of a warning that every run repeats, the last is kept.
void mergeFindings(std::vector<Finding>& findings, const std::vector<Finding>& newer) {
  std::set<std::pair<std::string, std::string>> repeated;
  for (const auto& finding : newer) repeated.emplace(finding.reason, finding.device);
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.severity == Severity::Warn && repeated.contains({finding.reason, finding.device});
  });
  findings.insert(findings.end(), newer.begin(), newer.end());
}

/// Such as "lap 2, run 1 of 5"; empty for a test's only run.
std::string whichRun(const CampaignSpec& spec, const CurrentRun& run, int turn) {
  std::vector<std::string> parts;
  if (spec.repeat.duration) parts.push_back(fmt::format("lap {}", run.lap + 1));
  if (spec.repeat.count > 1) parts.push_back(fmt::format("lap {} of {}", run.lap + 1, spec.repeat.count));
  const int iterations = spec.steps.at(static_cast<size_t>(run.step)).test->iterations;
  if (run.purpose == Purpose::Repeat) {
    parts.emplace_back("repeated, as it broke a limit");
  } else if (iterations > 1) {
    parts.push_back(fmt::format("run {} of {}", turn + 1, iterations));
  }
  return joined(parts, ", ");
}

std::vector<std::string> argumentsOf(const CreateWorkload& workload, const Test& test) {
  auto inputs = workload.inputs;
  const int others = hasOtherDevices(*workload.spec) ? std::exchange(inputs.devices, 0) : 0;
  auto arguments = test.kind->invocation(inputs).arguments;
  if (others > 0) arguments.insert(arguments.end(), {"--other-devices", std::to_string(others)});
  arguments.insert(arguments.end(), {"--timeout", formatDuration(test.timeout)});
  for (const auto& name : workload.judged) arguments.insert(arguments.end(), {"--judged", name});
  return arguments;
}

/// Plays the API server and the kubelet.
class Driver {
 public:
  Driver(const LocalCampaign& campaign, const std::string& workerProgram, Progress& progress,
         Outcome& outcome, RunReport& report)
      : workerProgram_(workerProgram), progress_(progress), outcome_(outcome), report_(report) {
    // The tests' seeds follow from the campaign's UID.
    observed_.campaigns[campaign.name] = {.meta = {campaign.name, std::to_string(outcome.seed)},
                                          .spec = campaign.spec};
    observed_.nodes[outcome.node] = {
        .meta = {outcome.node, "this-machine"},
        .devices = {{campaign.spec->nodes.resource, outcome.gpus, outcome.gpus}}};
  }

  void runToEnd() {
    while (!campaign().status.completed && campaign().status.phase != Phase::Suspended) {
      const auto time = now();
      if (const auto cause = interruption_ ? std::nullopt : whyToStop(time)) interrupt(*cause);
      const auto actions = decide(observed_, kTimeouts, time);
      for (const auto& action : actions)
        std::visit([this](const auto& change) { apply(change); }, action.change);
      if (actions.empty()) waitAMoment();
    }
    const auto& status = result().status;
    const bool concluded = status.verdict && (!interruption_ || status.verdict != Verdict::Inconclusive);
    outcome_.verdict = concluded ? *status.verdict : Verdict::Inconclusive;
    outcome_.cause = concluded ? status.cause : interruption_.value_or(status.cause);
    outcome_.drill = status.drill;
    if (interruption_) markCutShort(*interruption_);
  }

 private:
  Campaign& campaign() { return observed_.campaigns.begin()->second; }
  Result& result() { return observed_.results[outcome_.node]; }

  /// A new machine's wall clock may be stepped in the middle of a test.
  static Time now() { return Time{std::chrono::floor<Duration>(Clock::now().time_since_epoch())}; }

  std::optional<Cause> whyToStop(Time time) {
    if (const auto signal = Stop{}.cause()) return {{signal->document().reason, signal->document().message}};
    const auto& deadline = campaign().spec->deadline;
    const auto& started = campaign().status.started;
    if (!deadline || !started || time < *started + *deadline) return std::nullopt;
    return {{reasons::kDeadlineExceeded,
             fmt::format("the campaign's deadline of {} passed", formatDuration(*deadline))}};
  }

  void apply(const SetFinalizers& change) { campaign().finalizers = change.finalizers; }
  void apply(const SetCampaignStatus& change) { campaign().status = change.status; }
  void apply(const CreateResult& change) { result() = {{outcome_.node, "result"}, change.spec}; }

  void apply(const UpdateResults& change) {
    const auto before = std::exchange(result().status, change.updates.at(0).status);
    const auto& current = result().status.current;
    if (before.current && (!current || current->name != before.current->name)) record(*before.current);
    for (const auto& stored : result().status.runs) takeVerdict(stored);
    report_.store(result().status);
    result().status.newEvidence.clear();
  }

  void apply(const EditNode& change) { change.applyTo(observed_.nodes.at(change.node.name)); }

  void apply(const CreateWorkload& change) {
    const auto step = static_cast<size_t>(change.run.step);
    const auto& test = *change.spec->steps.at(step).test;
    auto arguments = argumentsOf(change, test);
    arguments.insert(arguments.begin(), workerProgram_);
    progress_.begin(outcome_, step, whichRun(*change.spec, change.run, result().status.turn));

    auto& pod = observed_.pods[kPod] = {.meta = {kPod, change.run.name},
                                        .node = outcome_.node,
                                        .run = change.run.name,
                                        .campaignUid = change.campaign.uid};
    try {
      run_.emplace(Command{arguments, environmentOf(test)},
                   [this](std::string_view line) { progress_.workerSaid(line); });
      pod.started = true;
    } catch (const std::system_error& error) {
      pod.trouble = {reasons::kNotStarted, error.what()};
    }
  }

  void apply(const DeleteWorkload& change) {
    // The next test's pod may have taken its place.
    if (observed_.pods.at(kPod).meta.uid != change.object.uid) return;
    run_.reset();
    observed_.pods.clear();
  }

  void apply(const TryPods& /*change*/) { throw std::logic_error("no pod is admitted here"); }
  void apply(const DeleteCompanion& /*change*/) { throw std::logic_error("no group runs here"); }
  void apply(const SetLedger& /*change*/) { throw std::logic_error("no machine is quarantined here"); }
  void apply(const FleetChange& /*change*/) { throw std::logic_error("no fleet is tended here"); }

  void waitAMoment() {
    if (!run_) return Process::serviceAll(kTick);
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
  void interrupt(const Cause& cause) {
    interruption_ = cause;
    if (run_) {
      run_->stop();
      finishPod();
    }
    auto spec = std::make_shared<CampaignSpec>(*campaign().spec);
    spec->suspend = true;
    campaign().spec = spec;
  }

  /// Keeps the worker's whole document, and the findings of the test's earlier runs.
  void record(const CurrentRun& ended) {
    const auto* stored = tallyOf(result().status, ended.test, 1);
    if (stored == nullptr || stored->name != ended.name) return;
    auto& test = outcome_.tests.at(static_cast<size_t>(ended.step));
    RunOutcome run{ended.lap + 1, ended.purpose == Purpose::Repeat, stored->verdict, stored->cause.reason};
    ResultDocument document;
    if (run_) {
      run.time = run_->elapsed();
      run_->stop();
      document = readableDocument(*run_);
      if (document.log.empty()) document.log = run_->logTail();
      test.time = test.time.value_or(Duration{}) + run.time;
    }
    if (document.verdict == Verdict::Passed && run.verdict == Verdict::Failed) {
      run.verdict = Verdict::Passed;
      run.reason = reasons::kPassed;
    }
    run.measurements = document.measurements;
    document.findings = std::move(test.document.findings);
    test.document = std::move(document);
    progress_.end(test.runs.emplace_back(std::move(run)));
  }

  /// The verdict is the campaign's, and a limit may change it after the run.
  void takeVerdict(const StepTally& stored) {
    auto& test = outcome_.tests.at(static_cast<size_t>(stored.step));
    auto& document = test.document;
    const bool changes = std::exchange(document.verdict, stored.verdict) != stored.verdict;
    if (document.reason != stored.cause.reason || !document.message.starts_with(stored.cause.message)) {
      document.message = stored.cause.message;
    }
    document.reason = stored.cause.reason;
    for (const auto& evidence : result().status.newEvidence) {
      if (evidence.test == test.name) mergeFindings(document.findings, evidence.findings);
    }
    if (changes && !test.runs.empty() && test.runs.back().verdict != stored.verdict) progress_.overrule(test);
  }

  /// A test that was stopped before its last run has not passed.
  void markCutShort(const Cause& cause) {
    const auto& status = result().status;
    for (const auto& stored : status.runs) {
      auto& document = outcome_.tests.at(static_cast<size_t>(stored.step)).document;
      const bool hasRunsLeft =
          (status.nextStep == stored.step && status.turn > 0) || stored.review != Review::Done;
      if (document.reason != reasons::kInterrupted && !(document.verdict == Verdict::Passed && hasRunsLeft))
        continue;
      document.verdict = Verdict::Inconclusive;
      if (std::exchange(document.reason, cause.reason) != cause.reason) document.message = cause.message;
    }
  }

  const std::string& workerProgram_;
  Progress& progress_;
  Outcome& outcome_;
  RunReport& report_;
  Observed observed_;
  std::optional<WorkerRun> run_;
  std::optional<Cause> interruption_;
};

}  // namespace

void drive(const LocalCampaign& campaign, const std::string& workerProgram, Progress& progress,
           Outcome& outcome, RunReport& report) {
  Driver{campaign, workerProgram, progress, outcome, report}.runToEnd();
}

}  // namespace burnin::cli
