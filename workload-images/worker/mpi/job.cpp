#include "workload-images/worker/mpi/job.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <list>

#include "core/api/reasons.hpp"
#include "core/formats/hostfile.hpp"
#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/group/group.hpp"
#include "workload-images/worker/group/node.hpp"
#include "workload-images/worker/health/judge.hpp"
#include "workload-images/worker/ranks/plan_json.hpp"
#include "workload-images/worker/ranks/ranks.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

/// With the program's path in place of its name.
std::vector<std::string> resolved(std::vector<std::string> arguments) {
  auto& name = arguments.at(0);
  const auto path = hasText(name, "/") ? std::optional<std::filesystem::path>{name} : findOnPath(name);
  if (!path || access(path->c_str(), X_OK) != 0 || std::filesystem::is_directory(*path)) {
    throw Inconclusive(reasons::kToolMissing, name + " is not a program in this image");
  }
  name = *path;
  return arguments;
}

}  // namespace

MpiJob::MpiJob(const MpiOptions& options, const Group* group, Stop& stop)
    : options_(options),
      group_(group),
      stop_(stop),
      hosts_(isGroup() ? group->hosts() : std::vector<std::string>{"localhost"}),
      facts_(isGroup() ? group->assemble(options.devices)
                       : std::vector{examineThisNode(options.devices, stop)}) {
  stop.startClock();
  if (options.pick > options.devices) {
    throw Inconclusive(reasons::kInvalidPlacement,
                       fmt::format("cannot pick {} of {} GPUs", *options.pick, options.devices));
  }
  for (auto& node : facts_) node.ranks = options.pick.value_or(node.ranks);
}

std::optional<std::string> MpiJob::variable(const std::string& name) const {
  if (options_.variables.contains(name)) return options_.variables.at(name);
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>{value} : std::nullopt;
}

std::filesystem::path MpiJob::distribute(const std::string& name, std::string_view content) {
  writeFile(folder_.path() / name, content);
  if (isGroup()) group_->distribute(folder_.path() / name);
  return nodeFolder() / name;
}

std::vector<std::string> MpiJob::ask(const std::string& words, const std::vector<std::string>& inputs,
                                     Duration work) const {
  return group_->ask(words, inputs, work);
}

const std::vector<NodeNetwork>& MpiJob::networks() {
  if (!networks_.empty()) return networks_;
  if (!isGroup()) return networks_ = {networkOfThisNode(planRequest(), stop_)};
  for (const auto& answer : ask("network", std::vector(hosts_.size(), formatRequest(planRequest()))))
    networks_.push_back(parseNetwork(answer));
  return networks_;
}

GroupNetwork MpiJob::groupNetwork() {
  return {options_.network, hosts_, networks(), std::bind_front(&MpiJob::variable, this)};
}

void MpiJob::refuseDoubtedNodes(
    const std::function<std::optional<Inconclusive>(size_t node)>& doubtAbout) const {
  std::vector<std::string> records;
  std::string first;
  for (size_t node = 0; node < hosts_.size(); ++node) {
    const auto doubt = doubtAbout(node);
    records.push_back(formatDocument(doubt ? doubt->document() : ResultDocument{.verdict = Verdict::Passed}));
    if (doubt && first.empty()) first = fmt::format("on {}, {}", hosts_[node], doubt->what());
  }
  if (first.empty()) return;
  ask("record", records);
  // With the doubt's reason, it would fall on the launcher's node too.
  throw Inconclusive(reasons::kPartnerFailed, first);
}

Command MpiJob::mpirunFor(const Program& program) {
  const int ranksPerNode = program.rail ? 1 : program.ranksPerNode.value_or(least().ranks);
  const auto hostfile = folder_.path() / "hostfile";
  writeFile(hostfile, formatHostfile(hosts_, ranksPerNode));
  return mpirunCommand({.program = place(program, ranksPerNode, options_.pin),
                        .hostfile = hostfile,
                        .nodes = nodes(),
                        .ranks = nodes() * ranksPerNode,
                        .variables = variablesFor(program),
                        .options = options_.mpirunOptions,
                        .ssh = isGroup() ? &group_->client().command() : nullptr});
}

ProgramRun MpiJob::run(const Program& program, const LineHandler& onLine) {
  if (nodes() > 1 && program.traffic) return runBetweenNodes(program, onLine);
  return await(mpirunFor(program), stop_, onLine);
}

ProgramRun MpiJob::runBetweenNodes(Program program, const LineHandler& onLine) {
  const auto network = groupNetwork();
  const auto traffic = *program.traffic;
  const auto judge = [&](const NetworkUsage& usage) {
    auto objection =
        traffic == Traffic::Tcp ? std::nullopt : network.objectionTo(usage, program.rail.has_value());
    if (objection || !program.rail) usage_ = usage;
    return objection;
  };
  if (traffic != Traffic::Tcp) refuseDoubtedNodes([&](size_t node) { return network.doubtAbout(node); });
  if (const auto objection = judge(network.expected(traffic))) throw Inconclusive(*objection);
  for (const auto& [name, value] : network.variablesFor(traffic)) program.variables[name] = value;

  NcclNetwork log;
  // NCCL names a network even where NVLink will carry it all, so only a crossing ends the run early.
  auto stop = stop_;
  stop.alsoFor(
      [&] { return log.crossingLine.empty() ? std::nullopt : judge(network.observed(traffic, log)); });
  auto run = await(mpirunFor(program), stop, [&](std::string_view line) {
    log.read(line);
    if (onLine) onLine(line);
  });
  // The wrong network can explain a crash or a hang, but a run that NCCL never joined has used none.
  const auto objection = judge(network.observed(traffic, log));
  if (objection && (log.named || (run.exit.succeeded() && !run.endedEarly))) run.endedEarly = objection;
  return run;
}

ProgramRun MpiJob::runRanks(const Program& program, const LineHandler& onLine) {
  if (isGroup()) return run(program, onLine);
  const int count = program.ranksPerNode.value_or(least().ranks);
  const auto variables = variablesFor(program);
  Command command{place(program, count, options_.pin), {variables.begin(), variables.end()}};
  ProgramRun run;
  LogTail log;
  const auto read = [&](std::string_view line) {
    printLine(line);
    log.add(line);
    if (!run.endedEarly) run.endedEarly = refusalIn(line);
    onLine(line);
  };
  std::list<Process> ranks;
  for (int rank = 0; rank < count; ++rank) {
    for (const std::string prefix : {"OMPI_COMM_WORLD_", "OMPI_COMM_WORLD_LOCAL_"}) {
      command.environment[prefix + "RANK"] = std::to_string(rank);
      command.environment[prefix + "SIZE"] = std::to_string(count);
    }
    ranks.emplace_back(command, read);
  }
  const auto hasEnded = [](const Process& rank) { return rank.exitStatus().has_value(); };
  while (!run.endedEarly && run.exit.succeeded() && !std::ranges::all_of(ranks, hasEnded)) {
    Process::serviceAll(kTick);
    for (const auto& rank : ranks) {
      if (run.exit.succeeded()) run.exit = rank.exitStatus().value_or(ExitStatus{});
    }
    if (!run.endedEarly) run.endedEarly = stop_.cause();
  }
  for (const auto& rank : ranks) rank.send(SIGKILL);
  for (auto& rank : ranks) rank.terminate();
  run.log = log.text();
  return run;
}

ProgramRun MpiJob::runWithoutMpi(const Program& program, const LineHandler& onLine) {
  const auto variables = variablesFor(program);
  return await({place(program, 1, false), {variables.begin(), variables.end()}}, stop_, onLine);
}

ResultDocument MpiJob::complete(ResultDocument document) const {
  if (!isGroup()) return withRanks(std::move(document), nodeFolder());
  addPowerLimit(document.traits, least().powerLimitWatts);
  if (usage_) document.traits.merge(usage_->traits());
  return document;
}

std::filesystem::path MpiJob::nodeFolder() const { return isGroup() ? groupFolder() : folder_.path(); }

PlanRequest MpiJob::planRequest() const {
  return {.devices = options_.devices,
          .pick = options_.pick.value_or(0),
          .policy = options_.policy,
          .affinities = options_.affinities,
          .acrossNodes = nodes() > 1,
          .visibleGpus = variable("CUDA_VISIBLE_DEVICES").value_or(""),
          .sysfs = options_.sysfs};
}

std::vector<std::string> MpiJob::place(const Program& program, int ranks, bool pin) {
  auto arguments = resolved(program.arguments);
  if (options_.devices == 0 && options_.affinities == Affinities{}) return arguments;
  auto request = planRequest();
  request.pin = pin;
  request.ranks = ranks;
  request.rail = program.rail.value_or(-1);
  request.gpuListFlag = program.gpuListFlag;
  if (isGroup()) {
    ask("plan", std::vector(hosts_.size(), formatRequest(request)));
  } else {
    planThisNode(request, nodeFolder(), stop_);
  }
  arguments.insert(arguments.begin(), {workerExecutable(), "rank", nodeFolder()});
  return arguments;
}

Variables MpiJob::variablesFor(const Program& program) const {
  auto variables = options_.variables;
  variables.insert(program.variables.begin(), program.variables.end());
  return variables;
}

ProgramRun MpiJob::await(const Command& command, const Stop& stop, const LineHandler& onLine) {
  std::optional<Inconclusive> refusal;
  auto run = runUntilStopped(command, stop, [&](std::string_view line) {
    printLine(line);
    if (!refusal) refusal = refusalIn(line);
    if (onLine) onLine(line);
  });
  if (refusal) run.endedEarly = refusal;
  return run;
}

}  // namespace burnin::worker
