#pragma once

#include <sys/types.h>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/api/duration.hpp"
#include "core/formats/lines.hpp"
#include "machine/system/stop.hpp"

namespace burnin {

/// Changes to the worker's own environment; an empty optional removes a variable.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Command {
  /// The first is the program's path. No shell is involved.
  std::vector<std::string> arguments;
  Environment environment;
  std::string inputFile = "/dev/null";
};

/// `strings` as the exec calls take them.
std::vector<char*> pointersTo(std::vector<std::string>& strings);

struct ExitStatus {
  int code = 0;
  int signal = 0;
  /// Its standard output stopped in the middle of a line.
  bool endedInLine = false;

  bool succeeded() const { return code == 0 && signal == 0; }
  /// "exited with code 1" or "was killed by signal 9".
  std::string describe() const;
};

/// A child in a process group of its own, which ends with this object. For the main thread only.
class Process {
 public:
  /// Hands each line of both output streams to `onLine`; a carriage return ends one too, as a progress
  /// display could otherwise outgrow any limit. Throws std::system_error if it cannot start.
  explicit Process(const Command& command, LineHandler onLine = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Waits up to `limit` for any child, delivers the output of all, and reaps those that have ended,
  /// including the orphans that fall to process 1.
  static void serviceAll(Duration limit);
  /// Pauses for all of `duration`, and services the children meanwhile.
  static void serviceFor(Duration duration);

  /// Services all children until this one has ended. Throws Inconclusive when `stop` is due.
  ExitStatus awaitExit(const Stop& stop) const;

  /// To the whole process group, unless the child has ended.
  void send(int signal) const;

  /// SIGTERM, then SIGKILL if that takes too long.
  void terminate();

  /// Set once the child has ended and its output is delivered.
  const std::optional<ExitStatus>& exitStatus() const { return exitStatus_; }
  std::string logTail() const { return tail_.text(); }

 private:
  /// The pipe behind one output stream.
  class Stream {
   public:
    explicit Stream(LineHandler onLine);
    ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    int readEnd() const { return ends_[0]; }
    int writeEnd() const { return ends_[1]; }
    void deliverWaiting();
    /// Returns whether the last line lacked its end.
    bool finish();

   private:
    void feed(std::string_view chunk);

    std::array<int, 2> ends_{};
    LineSplitter lines_;
    /// A carriage return has just ended a line, so a newline adds nothing.
    bool afterReturn_ = false;
  };

  void deliver(std::string_view line);
  void markEnded(int waitStatus);
  void signalAndWait(int signal, Duration limit);

  LineHandler onLine_;
  LogTail tail_;
  // Apart, so that an error message cannot land in the middle of a result line.
  Stream output_;
  Stream errors_;
  pid_t pid_ = 0;
  std::optional<ExitStatus> exitStatus_;
};

/// How a program ended.
struct ProgramRun {
  ExitStatus exit;
  /// Set if it was ended for a timeout, a signal or a lost GPU, or a rank could not start. `exit` then tells
  /// nothing.
  std::optional<Inconclusive> endedEarly;
  /// The end of its output.
  std::string log;
};

/// Runs `command` to its end, or terminates it when `stop` is due. Throws as Process does.
ProgramRun runUntilStopped(const Command& command, const Stop& stop, LineHandler onLine);

}  // namespace burnin
