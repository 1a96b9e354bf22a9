#pragma once

#include "core/api/meta.hpp"
#include "core/api/result_document.hpp"
#include "machine/system/process.hpp"
#include "machine/system/stop.hpp"

namespace burnin::cli {

/// The path of burnin-worker: `given`, or else beside this program, or else on PATH. Throws UsageError.
std::string findWorker(const std::string& given);

/// One run of burnin-worker, which ends with this object.
class WorkerRun {
 public:
  /// Hands `onLine` all output but result documents. Throws std::system_error if it cannot start.
  WorkerRun(Command command, LineHandler onLine);

  /// Waits a moment for output or the end.
  void service();
  /// Asks it to report and end, and kills it if it does not.
  void stop();

  const std::optional<ExitStatus>& exitStatus() const { return process_.exitStatus(); }
  Duration elapsed() const;
  /// The last line of its standard output, if that looks like a document.
  const std::string& documentText() const { return document_; }
  std::string logTail() const { return log_.text(); }

 private:
  /// Process cuts lines at 64 KiB and mixes the two streams, and a document of hundreds of CPUs is
  /// longer. So standard output goes through a pipe of ours.
  class OutputPipe {
   public:
    OutputPipe();
    ~OutputPipe();
    OutputPipe(const OutputPipe&) = delete;
    OutputPipe& operator=(const OutputPipe&) = delete;

    Command redirect(Command command) const;
    std::string takeWaiting() const;

   private:
    std::array<int, 2> ends_{};
  };

  void readOutput();
  void endLine();
  void log(std::string_view line);

  LineHandler onLine_;
  LogTail log_;
  std::string line_;
  std::string document_;
  Clock::time_point started_ = Clock::now();
  OutputPipe output_;
  Process process_;
};

}  // namespace burnin::cli
