#include <fmt/format.h>

#include <algorithm>

#include "cli/output/hpl_cells.hpp"
#include "cli/output/words.hpp"
#include "cli/verify/verification.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kShownHosts = 4;

Span spanOfLog(Verdict verdict) {
  return verdict == Verdict::Untested ? Span{"Not read", Style::Doubtful} : spanOf(verdict);
}

std::string formatHosts(const HostNames& hosts) {
  const auto shown = std::min(hosts.size(), kShownHosts);
  const auto names = fmt::format(
      "{}", fmt::join(hosts.begin(), std::next(hosts.begin(), static_cast<ptrdiff_t>(shown)), ","));
  return shown == hosts.size() ? names : fmt::format("{} and {} more", names, hosts.size() - shown);
}

std::string formatVariant(const HplRun& run) {
  if (run.mxp) return run.precision.empty() ? "MxP" : "MxP " + run.precision;
  return run.variant.empty() ? "?" : run.variant;
}

void printHpl(const Console& console, const Verification& verification) {
  if (verification.hpl.empty()) return;
  Table table{.columns = {{"VARIANT"},
                          {"N", true},
                          {"NB", true},
                          {"PxQ"},
                          {"JOBS", true},
                          {"SLOW", true},
                          {"FAILED", true},
                          {"UNCHECKED", true},
                          {"INCOMPLETE", true},
                          {"BEST", true},
                          {"WORST", true},
                          {"SPREAD", true},
                          {"HOSTS"}}};
  for (const auto& row : verification.hpl) {
    const auto [n, nb, p, q] = row.example.problem;
    table.rows.push_back({formatVariant(row.example), sizeCell(n), sizeCell(nb),
                          sizeCell(p) + "x" + sizeCell(q), std::to_string(row.total),
                          countCell(row.slow, Style::Bad), countCell(row.failed, Style::Bad),
                          countCell(row.unknown, Style::Doubtful), countCell(row.incomplete, Style::Doubtful),
                          speedCell(row.bestGflops), speedCell(row.worstGflops),
                          rangeCell(row.rangePercent()), row.hosts.empty() ? "-" : formatHosts(row.hosts)});
  }
  console.print({hplCaption(verification.slowFactor)});
  printTable(console, table);
  console.print();
}

std::string figuresOf(const Unreadable& /*unused*/) { return ""; }

std::string figuresOf(const HplReport& report) {
  uint64_t runs = 0;
  uint64_t passed = 0;
  for (const auto* list : {&report.runs, &report.laterRuns}) {
    for (const auto& run : *list) {
      runs += run.count;
      if (run.passed) passed += run.count;
    }
  }
  if (runs == 0) return "no result";
  if (runs == 1 && passed == 1) return formatNumber(report.runs.front().gflops) + " GFLOPS";
  return fmt::format("{} of {} passed", passed, counted(runs, "run"));
}

std::string figuresOf(const NcclTest& test) {
  std::vector<std::string> parts;
  if (test.ranks) parts.push_back(counted(*test.ranks, "rank"));
  if (test.avgBusBandwidth) parts.push_back(formatNumber(*test.avgBusBandwidth) + " GB/s average");
  parts.push_back(test.peakBusBandwidth ? formatNumber(*test.peakBusBandwidth) + " GB/s peak" : "no result");
  if (test.wrong && test.validated) parts.push_back(fmt::format("{} wrong", *test.wrong));
  return fmt::format("{}{}{}", test.name, test.name.empty() ? "" : ": ", fmt::join(parts, ", "));
}

std::string figuresOf(const NcclReport& report) {
  if (report.testCount == 1) return figuresOf(report.main);
  return counted(report.testCount, "test");
}

std::string figuresOf(const DcgmReport& report) {
  auto text =
      fmt::format("{} of {} passed", std::ranges::count(report.tests, DcgmResult::Pass, &DcgmTest::result),
                  counted(report.tests.size(), "test"));
  if (!report.failedGpus.empty())
    text += fmt::format("; failed on GPU {}", fmt::join(report.failedGpus, ", "));
  return report.tests.empty() ? "no result" : text;
}

std::string figuresOf(const KernelReport& report) { return counted(report.eventCount, "event"); }

std::string figuresOf(const CpBenchReport& report) {
  const auto& run = report.run;
  const auto& name = run.model.empty() ? run.family : run.model;
  auto text = fmt::format("{}{}{} {}, {} agreed", name, name.empty() ? "" : ": ", run.processes.size(),
                          run.processes.size() == 1 ? "process" : "processes",
                          counted(report.agreed.size(), "checksum"));
  if (report.stepTimeMs) text += fmt::format(", {} ms a step", formatNumber(*report.stepTimeMs));
  return text;
}

using Details = std::vector<Line>;

void addDetails(const Unreadable& /*unused*/, const JudgedLog& /*unused*/, Details& /*unused*/) {}

/// The problem, without the quotation of its cause, which gets a line of its own.
void addProblem(const JudgedLog& judged, Details& details) {
  auto problem = judged.problem;
  const auto& cause = judged.cause;
  const auto quotation = cause ? " (" + cause->line + ")" : "";
  if (const auto at = problem.find(quotation); at != std::string::npos) problem.erase(at, quotation.size());
  if (!problem.empty()) details.push_back({problem});
  if (!cause) return;
  details.push_back({"cause: ", {std::string{cause->name}, Style::Heading}});
  if (!cause->line.empty()) details.push_back({"| ", cause->line});
  details.push_back({"hint: ", std::string{cause->hint}});
}

template <typename Report>
void addProblemAndHosts(const Report& report, const JudgedLog& judged, Details& details) {
  addProblem(judged, details);
  if (judged.verdict != Verdict::Passed && !report.hosts.empty()) {
    details.push_back({fmt::format("hosts: {}", fmt::join(report.hosts, ", "))});
  }
}

void addDetails(const HplReport& report, const JudgedLog& judged, Details& details) {
  addProblemAndHosts(report, judged, details);
}

void addDetails(const NcclReport& report, const JudgedLog& judged, Details& details) {
  addProblemAndHosts(report, judged, details);
  if (report.testCount == 1) return;
  for (const auto& test : report.tests)
    details.push_back({fmt::format("{:12}{}", nameOf(test.status), figuresOf(test))});
}

void addDetails(const DcgmReport& report, const JudgedLog& judged, Details& details) {
  if (report.failures.empty()) addProblem(judged, details);
  for (const auto& [test, gpus, errorId, message, blame] : report.failures) {
    details.push_back({test + " failed", gpus.empty() ? "" : fmt::format(" on GPU {}", fmt::join(gpus, ", ")),
                       errorId != 0 ? fmt::format(", error {}", errorId) : "",
                       message.empty() ? "" : ": " + message});
  }
}

void addDetails(const KernelReport& report, const JudgedLog& judged, Details& details) {
  if (report.status == LogStatus::Incomplete) addProblem(judged, details);
  for (const auto& [event, hardware, meaning, count] : report.findings) {
    details.push_back({hardware ? Span{"fault    ", Style::Bad} : Span{"warning  ", Style::Doubtful},
                       fmt::format("{} {}{} on {}{}: {}", event.sxid ? "SXid" : "Xid", event.code,
                                   event.implied ? " (implied)" : "", event.pci.empty() ? "a GPU" : event.pci,
                                   count > 1 ? fmt::format(", {} times", count) : "", meaning)});
  }
}

void addDetails(const CpBenchReport& report, const JudgedLog& judged, Details& details) {
  addProblem(judged, details);
  for (size_t i = 1; i < report.culprits.size(); ++i) {
    const auto& [name, rank, step, checksum, expected] = report.culprits[i];
    details.push_back({fmt::format("at step {}, {} logs {} in place of {}", step, name, checksum, expected)});
  }
}

void printDetails(const Console& console, const JudgedLog& judged) {
  Details details;
  std::visit([&](const auto& report) { addDetails(report, judged, details); }, judged.log.report);
  for (const auto& note : judged.notes) details.push_back({"note: ", note});
  if (details.empty()) return;
  console.print({{judged.log.file, Style::Heading}, ": ", spanOfLog(judged.verdict)});
  for (auto& line : details) {
    line.insert(line.begin(), "  ");
    console.print(line);
  }
  console.print();
}

void printFiles(const Console& console, const Verification& verification) {
  Table table{.columns = {{"FILE"}, {"KIND"}, {"VERDICT"}, {"RESULT"}}};
  for (const auto& judged : verification.logs) {
    auto result = std::visit([](const auto& report) { return figuresOf(report); }, judged.log.report);
    if (judged.slowRuns > 0) result += ", slow";
    if (judged.cause) result += fmt::format(" ({})", judged.cause->name);
    table.rows.push_back({judged.log.file, std::string{judged.kind}, spanOfLog(judged.verdict), result});
  }
  printTable(console, table);
}

}  // namespace

// The summary comes last, so that it is what stays on the screen.
void printVerification(const Verification& verification) {
  const auto unread = verification.count(Verdict::Untested);
  if (unread == verification.logs.size()) return;
  const Console console{stdout};
  printHpl(console, verification);
  for (const auto& judged : verification.logs) printDetails(console, judged);
  printFiles(console, verification);
  console.print();
  console.print({spanOfLog(verification.verdict()),
                 fmt::format(": {} passed, {} failed, {} inconclusive", verification.count(Verdict::Passed),
                             verification.count(Verdict::Failed), verification.count(Verdict::Inconclusive)),
                 unread > 0 ? fmt::format(", {} not read", unread) : ""});
}

}  // namespace burnin::cli
