#include "core/formats/hpl_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <span>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

constexpr size_t kRowWords = 7;
constexpr size_t kMaxWordBytes = 40;
constexpr std::string_view kCheckTheCopy =
    "Lines are missing or mixed with another job's. Save each job's output whole, in its own file.";

bool startsWithDigit(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) != 0;
}

bool isVariant(std::string_view word) {
  return (word.starts_with("WR") || word.starts_with("WC")) && startsWithDigit(word.substr(2)) &&
         word.size() <= kMaxWordBytes;
}

std::optional<HplRun> runAt(std::span<const std::string_view> words) {
  const auto variant = withoutPrefix(words[0]);
  if (!isVariant(variant)) return std::nullopt;
  const auto n = numberIn<int>(words[1]);
  const auto nb = numberIn<int>(words[2]);
  const auto p = numberIn<int>(words[3]);
  const auto q = numberIn<int>(words[4]);
  const auto seconds = numberIn<double>(words[5]);
  const auto gflops = numberIn<double>(words[6]);
  if (!n || !nb || !p || !q || !seconds || !gflops) return std::nullopt;
  return HplRun{std::string{variant}, {*n, *nb, *p, *q}, *seconds, *gflops};
}

std::optional<HplRun> runIn(std::string_view line) {
  if (!hasText(line, "WR") && !hasText(line, "WC")) return std::nullopt;
  const auto words = wordsOf(line);
  for (size_t first = 0; first + kRowWords <= words.size(); ++first) {
    if (auto run = runAt(std::span{words}.subspan(first, kRowWords))) return run;
  }
  return std::nullopt;
}

/// The number in "3 tests skipped", where `label` is " tests skipped"; 0 on any other line.
uint64_t countBefore(std::string_view line, std::string_view label) {
  const auto position = line.find(label);
  if (position == std::string_view::npos) return 0;
  const auto words = wordsOf(line.substr(0, position));
  return words.empty() ? 0 : numberIn<uint32_t>(withoutPrefix(words.back())).value_or(0);
}

int sizeAfter(std::string_view line, std::string_view label) {
  return numberIn<int>(wordAfter(line, label)).value_or(0);
}

/// The size that HPL's or HPL-MxP's list of parameters calls `name`.
int HplProblem::* sizeNamed(std::string_view name) {
  if (name == "N" || name == "--n") return &HplProblem::n;
  if (name == "NB" || name == "--nb") return &HplProblem::nb;
  if (name == "P" || name == "--nprow") return &HplProblem::p;
  if (name == "Q" || name == "--npcol") return &HplProblem::q;
  return nullptr;
}

bool isProgress(std::string_view line) {
  return (hasText(line, "Prog=") && hasText(line, "N_left=")) ||
         (hasText(line, "Column=") && hasText(line, "Fraction="));
}

/// HPL lists no hosts, but its wrapper, its component tests, its errors, NCCL and UCX name some.
void addHostsIn(std::string_view line, HostNames& hosts) {
  if (hasText(line, "lrank=")) addHost(hosts, wordAfter(line, "host="));
  if (hasText(line, "[rank ")) addHost(hosts, wordAfter(line, ", host "));
  if (hasText(line, "WARNING: Rank:")) addHost(hosts, wordAfter(textAfter(line, "Rank:"), " : "));
  if (hasText(line, "HPL ERROR: ")) addHost(hosts, wordAfter(line, ") on "));
  if (const auto nccl = line.find("NCCL INFO"); nccl != std::string_view::npos) {
    // "node1:16825:16825 [0] NCCL INFO"
    const auto words = wordsOf(line.substr(0, nccl));
    auto source = words.size() >= 2 ? words[words.size() - 2] : "";
    for (int id = 0; id < 2; ++id) source = source.substr(0, hasText(source, ":") ? source.rfind(':') : 0);
    addHost(hosts, withoutPrefix(source));
  }
  if (const auto ucx = line.find("UCX "); ucx != std::string_view::npos) {
    const auto source = line.substr(line.rfind('[', ucx) + 1);
    // "[node1:16825:0]", where a shorter process number is padded with spaces.
    if (hasText(source.substr(0, source.find(' ')), "]") || wordAfter(source, " ").starts_with(':'))
      addHost(hosts, source.substr(0, source.find(':')));
  }
  if (!hasText(line, "AVG =")) return;
  for (auto rest = textAfter(line, "->"); !rest.empty(); rest = textAfter(rest, "->")) {
    addHost(hosts, rest.substr(0, rest.find(')')));
  }
}

}  // namespace

bool HplRun::hasUsableSpeed() const {
  return std::isfinite(gflops) && gflops > 0 && std::isfinite(seconds) && seconds >= 0;
}

void HplLogReader::read(std::string_view line) {
  const auto plain = withoutColours(line);
  if (isProgress(plain)) {
    recognised_ = true;
    causes_.noteProgress();
    noteWork();
    return;
  }
  causes_.read(plain);
  addHostsIn(plain, report_.hosts);
  if (report_.gpuWarning.empty() && hasText(plain, "WARNING: Rank:")) {
    const auto warning = std::string_view{plain}.substr(plain.find("Rank:"));
    report_.gpuWarning = head(fmt::format("{}", fmt::join(wordsOf(warning), " ")), kQuotedBytes);
  }
  if (readBanner(plain) || readMxp(plain)) return;
  if (hasText(plain, "HPL ERROR")) {
    recognised_ = sawError_ = true;
  } else if (hasText(plain, "||Ax-b||")) {
    readResidual(plain);
  } else if (hasText(plain, "tests completed ") || hasText(plain, "tests skipped because")) {
    readCount(plain);
  } else if (hasText(plain, "End of Tests.")) {
    if (job_) endJob();
  } else if (auto run = runIn(plain)) {
    run->requested = job().next.requested;
    addResult(std::move(*run));
  } else if (job_) {
    readParameter(plain);
  }
}

HplLogReader::Job& HplLogReader::job() {
  recognised_ = true;
  if (!job_) job_ = Job{};
  return *job_;
}

bool HplLogReader::readBanner(std::string_view line) {
  // The version tells a banner from HPL.dat's first line, which job scripts often print.
  const bool netlib = startsWithDigit(wordAfter(line, "HPLinpack "));
  const bool mxp = startsWithDigit(wordAfter(line, "HPL-MxP-NVIDIA "));
  if (!netlib && !mxp && !startsWithDigit(wordAfter(line, "HPL-NVIDIA "))) return false;
  // NVIDIA's HPL prints its own banner and then Netlib's.
  const bool continues = netlib && job_ && !job_->sawNetlibBanner && !job_->next.mxp && job_->results == 0;
  if (job_ && !continues) abandonJob();
  job().sawNetlibBanner = netlib;
  job().next.mxp = mxp;
  return true;
}

bool HplLogReader::readMxp(std::string_view line) {
  if (hasText(line, "****** ")) {
    readMxpMarker(line);
  } else if (hasText(line, "NPROW =") && hasText(line, "NPCOL =")) {
    auto& next = job().next;
    next.mxp = true;
    next.problem = {sizeAfter(line, "N ="), sizeAfter(line, "NB ="), sizeAfter(line, "NPROW ="),
                    sizeAfter(line, "NPCOL =")};
    next.precision = head(wordAfter(line, "SLOPPY-TYPE ="), kMaxWordBytes);
  } else if (job_ && job_->next.mxp && hasText(line, "GFLOPS =") && hasText(line, "per GPU") &&
             !hasText(line, "LU GFLOPS")) {
    auto run = job_->next;
    run.gflops = numberIn<double>(wordAfter(line, "GFLOPS =")).value_or(0);
    addResult(std::move(run));
  } else {
    return false;
  }
  return true;
}

void HplLogReader::readMxpMarker(std::string_view line) {
  if (hasText(line, "HPL MxP Result")) {
    // The same line opens and closes a result.
    if (job_ && job_->last && !job_->working && !job_->announced) return endJob();
    job().next.mxp = true;
    return;
  }
  const auto words = wordsOf(textAfter(line, "****** test "));
  if (words.size() < 4 || !job_ || !job_->next.mxp) return;
  if (hasText(line, " starts ")) {
    job_->announced = job_->working = true;
  } else if (words[3] == "done" && words[0] == words[2]) {
    endJob();
  }
}

void HplLogReader::readResidual(std::string_view line) {
  const bool saysPassed = hasText(line, "PASSED");
  if (!saysPassed && !hasText(line, "FAILED")) return;
  const auto printed = wordAfter(line.substr(line.rfind('=') + 1), "");
  const bool passed = saysPassed && std::isfinite(numberIn<double>(printed).value_or(0));
  auto& current = job();
  // HPL-MxP gives its verdict before its figure. HPL 1.0 gives three verdicts for each run.
  const bool followsResult =
      current.last && !current.next.mxp && (current.last->ending == HplEnding::Unknown || !current.working);
  auto& run = followsResult ? *current.last : current.next;
  if (run.ending != HplEnding::Failed) run.ending = passed ? HplEnding::Passed : HplEnding::Failed;
  run.passed = run.ending == HplEnding::Passed;
  current.working = !followsResult;
  if (!passed && firstFailure_.empty()) {
    firstFailure_ =
        fmt::format("HPL's answer is wrong: the scaled residual is {}", head(printed, kMaxWordBytes));
  }
}

void HplLogReader::readCount(std::string_view line) {
  if (!hasText(line, "residual checks") && !hasText(line, "illegal input")) return;
  auto& current = job();
  current.sweep = false;
  current.countedPassed += countBefore(line, " tests completed and passed");
  if (countBefore(line, " tests completed and failed") > 0 && firstFailure_.empty()) {
    firstFailure_ = "HPL counts a run that failed its residual check";
    (current.last ? *current.last : current.next).ending = HplEnding::Failed;
  }
  if (const auto skipped = countBefore(line, " tests skipped"); skipped > 0) {
    keepDead(current.next, skipped);
    noteGap("HPL skipped a run",
            DeathCause{"illegal-input", "Check the sizes in HPL.dat against the memory."});
  }
}

void HplLogReader::readParameter(std::string_view line) {
  auto& next = job_->next;
  if (hasText(line, "[HPL TRACE] ncclComm") || hasText(line, "Testing HPL components") ||
      hasText(line, "T/V "))
    noteWork();
  if (const auto size = sizeNamed(wordAfter(line, "Change Input "))) {
    next.problem.*size = sizeAfter(line, " to ");
    noteWork();
  }
  if (job_->results > 0 || (!hasText(line, ":") && !hasText(line, "--"))) return;
  if (hasText(line, "--sloppy-type")) next.precision = head(wordAfter(line, "= "), kMaxWordBytes);
  const auto words = wordsOf(line);
  for (size_t i = 0; i + 2 < words.size(); ++i) {
    const auto size = sizeNamed(withoutPrefix(words[i]));
    const auto value = numberIn<int>(words[i + 2]);
    if (size == nullptr || !value || (words[i + 1] != ":" && words[i + 1] != "=")) continue;
    const auto values = std::span{words}.subspan(i + 2);
    const bool differ = std::ranges::any_of(values, [&](auto word) { return word != values.front(); });
    next.requested.*size = next.problem.*size = differ ? 0 : *value;
    job_->sweep = job_->sweep || values.size() > 1;
  }
}

void HplLogReader::noteWork() {
  if (job_) job_->working = true;
}

void HplLogReader::addResult(HplRun run) {
  auto& current = job();
  if (current.last) keep(*current.last);
  if (!run.mxp && current.next.ending == HplEnding::Failed) keepDead(current.next);
  current.last = std::move(run);
  current.next.problem = current.next.requested;
  current.next.ending = HplEnding::Unknown;
  current.next.passed = current.working = false;
  ++current.results;
  causes_.noteProgress();
}

void HplLogReader::endJob() {
  if (job_->last) keep(*job_->last);
  if (job_->next.ending == HplEnding::Failed) keepDead(job_->next);
  if (job_->results == 0) {
    noteGap("HPL printed no result", DeathCause{"missing-lines", kCheckTheCopy});
  } else if (job_->next.mxp && job_->working) {
    noteGap("HPL-MxP printed no result for a test", DeathCause{"missing-lines", kCheckTheCopy});
  } else if (!job_->next.mxp && job_->countedPassed != job_->results) {
    noteGap(fmt::format("HPL counts {} passed runs but printed {}", job_->countedPassed, job_->results),
            DeathCause{"missing-lines", kCheckTheCopy});
  }
  job_.reset();
}

void HplLogReader::abandonJob() {
  noteGap(job_->results == 0 && report_.runs.empty() ? "HPL printed no result"
                                                     : "HPL's output stops before its end");
  causes_.noteDeath();
  auto& last = job_->last;
  const bool diedInLater = !last || job_->working || (job_->sweep && last->ending != HplEnding::Unknown);
  if (last && !diedInLater && last->ending != HplEnding::Failed) last->ending = HplEnding::Incomplete;
  if (last) keep(*last);
  if (diedInLater) keepDead(job_->next);
  job_.reset();
}

void HplLogReader::keep(const HplRun& run) {
  if (run.ending == HplEnding::Unknown) {
    noteGap("HPL did not check a run's residual",
            DeathCause{"unchecked", "Set the threshold in HPL.dat's line 13 to 16.0."});
  } else if (!run.hasUsableSpeed()) {
    noteGap("HPL printed no usable speed", DeathCause{"no-work", "Use a larger N."});
  }
  if (report_.runs.size() < HplReport::kMaxRuns) return report_.runs.push_back(run);
  const auto alike = std::ranges::find_if(later_, [&](const LaterRuns& runs) {
    return runs.fastest.ending == run.ending && runs.fastest.hasConfigurationOf(run);
  });
  if (alike != later_.end()) {
    ++alike->count;
    if (run.gflops > alike->fastest.gflops) alike->fastest = run;
    if (run.gflops < alike->slowest.gflops) alike->slowest = run;
  } else if (later_.size() < HplReport::kMaxLaterKinds) {
    later_.push_back({run, run});
  } else {
    noteGap("the log has too many configurations to compare", DeathCause{"too-large", "Split the log."});
  }
}

void HplLogReader::keepDead(HplRun run, uint64_t count) {
  if (run.ending != HplEnding::Failed) run.ending = HplEnding::Incomplete;
  run.passed = false;
  run.count = count;
  auto& dead = report_.deadRuns;
  const auto alike = std::ranges::find_if(
      dead, [&](const HplRun& other) { return other.ending == run.ending && other.hasConfigurationOf(run); });
  if (alike != dead.end()) {
    alike->count += count;
  } else if (dead.size() < HplReport::kMaxLaterKinds) {
    dead.push_back(std::move(run));
  }
}

void HplLogReader::noteGap(std::string problem, std::optional<DeathCause> cause) {
  if (!firstGap_.empty()) return;
  firstGap_ = std::move(problem);
  gapCause_ = std::move(cause);
}

HplReport HplLogReader::finish() {
  if (job_) abandonJob();
  if (report_.runs.empty()) noteGap("HPL printed no result");
  if (sawError_) noteGap("HPL printed an error");
  for (auto& [fastest, slowest, count] : later_) {
    fastest.count = count - 1;
    if (count > 1) report_.laterRuns.push_back(fastest);
    report_.laterRuns.push_back(slowest);
  }
  if (!firstFailure_.empty()) {
    report_.status = HplStatus::Failed;
    report_.problem = firstFailure_;
  } else if (firstGap_.empty()) {
    report_.status = HplStatus::Passed;
  } else {
    const auto& cause = report_.cause.emplace(gapCause_ && !sawError_ ? *gapCause_ : causes_.cause());
    report_.problem = cause.line.empty() ? firstGap_ : fmt::format("{} ({})", firstGap_, cause.line);
    // Whatever is missing has to show among the runs.
    const auto passed = [](const HplRun& run) { return run.ending == HplEnding::Passed; };
    if (report_.deadRuns.empty() && std::ranges::all_of(report_.runs, passed) &&
        std::ranges::all_of(report_.laterRuns, passed)) {
      keepDead({});
    }
  }
  return std::move(report_);
}

HplReport HplLogReader::report() const { return HplLogReader{*this}.finish(); }

}  // namespace burnin
