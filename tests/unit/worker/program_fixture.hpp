#pragma once

#include <gmock/gmock.h>

#include <csignal>
#include <list>

#include "core/api/result_document.hpp"
#include "machine/system/files.hpp"
#include "machine/system/process.hpp"

namespace burnin::worker {

/// One run of the built burnin-worker.
class WorkerRun {
 public:
  WorkerRun(const Command& command, std::filesystem::path terminationLog);

  void awaitOutput(const std::string& text) const;
  void terminate() { process_.send(SIGTERM); }

  // These wait for the end.
  int exitCode() const;
  const std::string& output() const;
  /// The last line of the output. Also checks that the exit code and termination message agree with it.
  ResultDocument document() const;

 private:
  std::filesystem::path terminationLog_;
  std::string output_;
  std::string lastLine_;
  Process process_;
};

/// Runs the worker with stand-ins for what a test machine lacks: NVML, nvidia-smi and mpirun.
class WorkerProgram : public testing::Test {
 protected:
  WorkerProgram();

  /// Starts the worker with the words of `arguments`.
  WorkerRun& start(const std::string& arguments);
  /// The same with a termination log, as the operator starts a test.
  WorkerRun& startTest(const std::string& arguments);

  /// See tests/fixtures/stand_in_nvml.cpp.
  void setGpus(const std::string& gpus) const;
  /// mpirun will print `output` and then run `script`, in which $dat is the path given with --dat.
  void setMpirun(const std::string& output, const std::string& script = "") const;

  /// mpirun will start the ranks of one node, one after the other, with the variables that it is given.
  /// `launcher` is put before each, as an SSH client would be.
  void setMpirunToStartRanks(const std::string& launcher = "sh -c") const;
  /// A shell script on the worker's PATH. Returns its path.
  std::string setProgram(const std::string& name, const std::string& script) const;
  /// What `nvidia-smi topo -m` will print. At first, eight GPUs with NV18 between them.
  void setMatrix(const std::string& matrix) const;

  std::filesystem::path file(const std::string& name) const { return folder_.path() / name; }

  std::string program_ = WORKER_PROGRAM;
  Environment environment_;

 private:
  ScratchFolder folder_;
  std::list<WorkerRun> runs_;
};

}  // namespace burnin::worker
