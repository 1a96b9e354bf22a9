#include "workload-images/worker/report.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>
#include <mutex>

#include "core/api/reasons.hpp"
#include "core/formats/secrets.hpp"
#include "machine/system/inconclusive.hpp"

namespace burnin::worker {
namespace {

/// Formatted in advance, because a signal handler cannot allocate.
struct Report {
  std::string line;
  std::string summary;
  int exitCode;
};

int terminationLog = -1;
std::atomic<const Report*> crashReport;

/// Only here are the values known that came from Secrets.
Secrets secretsInEnvironment() {
  Secrets secrets;
  for (auto** each = environ; *each != nullptr; ++each) {
    const std::string_view variable{*each};
    const auto equals = variable.find('=');
    const auto value = variable.substr(equals + 1);
    if (looksSecret(variable.substr(0, equals), value)) secrets.add(value);
  }
  return secrets;
}

Report reportOf(ResultDocument document) {
  forEachText(document, std::bind_front(&Secrets::hideIn, secretsInEnvironment()));
  const int notPassed = document.verdict == Verdict::Failed ? kExitFailed : kExitInconclusive;
  return {formatDocument(document) + '\n', formatSummary(document),
          document.verdict == Verdict::Passed ? kExitPassed : notPassed};
}

void writeAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const auto written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(written);
  }
}

[[noreturn]] void deliver(const Report& report) {
  // Several threads can crash together; only the first reports.
  static std::atomic_flag delivering;
  while (delivering.test_and_set()) pause();
  if (terminationLog >= 0) writeAll(terminationLog, report.summary);
  writeAll(STDOUT_FILENO, report.line);
  _exit(report.exitCode);
}

}  // namespace

void printLine(std::string_view line) { writeAll(STDOUT_FILENO, std::string{line} + '\n'); }

void openTerminationLog(const std::string& path) {
  if (path.empty()) return;
  terminationLog = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  if (terminationLog < 0) printLine(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

ResultDocument crashDocument() {
  return Inconclusive(reasons::kWorkerError, "burnin-worker crashed").document();
}

void reportOnCrash(const ResultDocument& document) {
  // Earlier reports stay alive, as a handler may be reading one.
  static std::list<Report> reports;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  crashReport = &reports.emplace_back(reportOf(document));
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    std::signal(signal, [](int /*signal*/) { deliver(*crashReport); });
  }
}

void reportAndExit(const ResultDocument& document) { deliver(reportOf(document)); }

}  // namespace burnin::worker
