#include "tests/unit/worker/program_fixture.hpp"

#include "machine/system/stop.hpp"
#include "tests/fixtures/matrix.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

// Only so that a hang ends in a failed test.
void waitFor(const std::function<bool()>& condition, const std::string& output) {
  const auto deadline = Clock::now() + std::chrono::minutes{3};
  while (!condition()) {
    if (Clock::now() > deadline) throw std::runtime_error("the worker hangs after printing:\n" + output);
    Process::serviceAll(kTick);
  }
}

void writeScript(const fs::path& path, const std::string& body) {
  writeFile(path, "#!/bin/sh\n" + body);
  fs::permissions(path, fs::perms::owner_all);
}

}  // namespace

WorkerRun::WorkerRun(const Command& command, fs::path terminationLog)
    : terminationLog_(std::move(terminationLog)), process_(command, [this](std::string_view line) {
        lastLine_ = line;
        output_ += lastLine_ + '\n';
      }) {}

void WorkerRun::awaitOutput(const std::string& text) const {
  waitFor([&] { return output_.find(text) != std::string::npos || process_.exitStatus(); }, output_);
  EXPECT_THAT(output_, testing::HasSubstr(text));
}

int WorkerRun::exitCode() const {
  waitFor([&] { return process_.exitStatus().has_value(); }, output_);
  EXPECT_EQ(process_.exitStatus()->signal, 0) << output_;
  return process_.exitStatus()->code;
}

const std::string& WorkerRun::output() const {
  exitCode();
  return output_;
}

ResultDocument WorkerRun::document() const {
  const std::map<Verdict, int> codes{{Verdict::Passed, 0}, {Verdict::Failed, 1}, {Verdict::Inconclusive, 3}};
  const int code = exitCode();
  auto document = parseDocument(lastLine_);
  EXPECT_EQ(code, codes.at(document.verdict)) << output_;
  EXPECT_EQ(readFile(terminationLog_), formatSummary(document));
  return document;
}

WorkerProgram::WorkerProgram() {
  environment_ = {{"PATH", folder_.path().string() + ":/usr/sbin:/usr/bin:/bin"},
                  {"LD_LIBRARY_PATH", STAND_IN_NVML_FOLDER},
                  {"STAND_IN_GPUS", file("gpus")},
                  {"BURNIN_SYSFS", file("sys")},
                  {"BURNIN_DEV", file("dev")},
                  {"BURNIN_DRIVER", file("driver")},
                  {"CUDA_VISIBLE_DEVICES", std::nullopt},
                  {"BURNIN_WATCH_PERIOD", "5ms"},
                  {"JOB_COMPLETION_INDEX", std::nullopt}};
  writeScript(file("orted"), "");
  setMatrix(fixtures::matrixOf(8));
}

WorkerRun& WorkerProgram::start(const std::string& arguments) {
  Command command{{program_}, environment_};
  for (const auto word : wordsOf(arguments)) command.arguments.emplace_back(word);
  const auto terminationLog = command.arguments.back();
  return runs_.emplace_back(command, terminationLog);
}

WorkerRun& WorkerProgram::startTest(const std::string& arguments) {
  return start(arguments + " --termination-log " + file("summary-" + std::to_string(runs_.size())).string());
}

void WorkerProgram::setGpus(const std::string& gpus) const {
  // In one step, as a worker may be reading it.
  writeFile(file("gpus.new"), gpus);
  fs::rename(file("gpus.new"), file("gpus"));
}

void WorkerProgram::setMpirun(const std::string& output, const std::string& script) const {
  writeFile(file("output"), output);
  writeScript(file("mpirun"), "for word; do [ \"$last\" = --dat ] && dat=$word; last=$word; done\ncat " +
                                  file("output").string() + "\n" + script);
}

void WorkerProgram::setMpirunToStartRanks(const std::string& launcher) const {
  writeScript(file("mpirun"), R"sh(quote() { printf "'%s' " "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
echo "mpirun $*"
while [ "${1#/}" = "$1" ]; do
  case $1 in
    --hostfile) ranks=$(sed -n '1s/.*slots=//p' "$2"); shift ;;
    -x) case $2 in *=*) words=$words$(quote "$2") ;; esac; shift ;;
  esac
  shift
done
for word; do words=$words$(quote "$word"); done
for rank in $(seq 0 $((ranks - 1))); do
  )sh" + launcher + R"sh( "env OMPI_COMM_WORLD_LOCAL_RANK=$rank $words" || exit
done
)sh");
}

std::string WorkerProgram::setProgram(const std::string& name, const std::string& script) const {
  writeScript(file(name), script);
  return file(name);
}

void WorkerProgram::setMatrix(const std::string& matrix) const {
  writeFile(file("matrix"), matrix);
  writeScript(file("nvidia-smi"), "[ \"$*\" = 'topo -m' ] && cat " + file("matrix").string());
}

}  // namespace burnin::worker
