// libFuzzer's entry for each of our readers; $FUZZ_TARGET picks one. hack/sanitize.sh runs them.

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "cli/command.hpp"
#include "cli/input/yaml.hpp"
#include "core/api/cron.hpp"
#include "core/fleet/tend.hpp"
#include "core/formats/cp_bench_verdict.hpp"
#include "core/formats/dcgm_log.hpp"
#include "core/formats/hostfile.hpp"
#include "core/formats/hpl_dat.hpp"
#include "core/formats/hpl_summary.hpp"
#include "core/formats/kernel_log.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/nccl_log.hpp"
#include "core/formats/pattern_log.hpp"
#include "core/formats/training_reference.hpp"
#include "core/topology/matrix_reader.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"

namespace burnin {
namespace {

/// A reader may refuse its input only in the way that its callers expect.
template <typename Refusal = std::invalid_argument>
bool accepts(const auto& read) {
  try {
    read();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

void fuzzDocument(std::string_view text) {
  ResultDocument document;
  if (!accepts([&] { document = parseDocument(text); })) return;
  if (parseDocument(formatSummary(document)).verdict != document.verdict) std::abort();
}

template <typename Reader>
Reader readLog(std::string_view text, Reader reader = {}) {
  LineSplitter lines([&](std::string_view line) { reader.read(line); });
  lines.feed(text);
  lines.finish();
  return reader;
}

void fuzzLogs(std::string_view text) {
  static const PatternRules kRules{.pass = {"OK"},
                                   .fail = {R"(GPU (?P<device>\d+): FAULTY)"},
                                   .measurements = {{"gflops", R"((\S+) Gflop)", Take::Mean}}};
  const auto hpl = readLog<HplLogReader>(text).report();
  summariseHpl(std::array{&hpl}, 1.05);
  readLog<NcclLogReader>(text).report();
  readLog<DcgmLogReader>(text).report();
  readLog<KernelLogReader>(text).report();
  readLog(text, PatternLogReader{kRules}).report();
  for (auto& run : readLog<CpBenchLogReader>(text).runs())
    judgeCpBench(std::move(run), {.targetStepTimeMs = 500});
}

void fuzzSettings(std::string_view text) {
  accepts([&] { readHplDat(text, 4); });
  accepts([&] { readMatrix(text); });
  accepts([&] { parseReference(text); });
  accepts([&] { parseHostfile(text); });
  accepts([&] { parseCpus(text); });
  accepts([&] { parseDuration(text); });
  accepts([&] { parseTime(text); });
  accepts([&] { Cron{text, "Europe/Berlin"}.lastUpTo(Time{}); });
}

void fuzzYaml(std::string_view text) {
  accepts<cli::UsageError>([&] { cli::parseYaml({"input", std::string{text}}); });
}

void takeIn(Observed& observed, const kube::Element& object) {
  const auto put = [](auto& objects, auto decoded) {
    const auto name = decoded.meta.name;
    objects.insert_or_assign(name, std::move(decoded));
  };
  const auto kind = object["kind"].view();
  if (kind == "Node") put(observed.nodes, kube::decodeNode(object));
  if (kind == "BurnInCampaign") put(observed.campaigns, kube::decodeCampaign(object));
  if (kind == "BurnInResult") put(observed.results, kube::decodeResult(object));
  if (kind == "BurnInNode") put(observed.records, kube::decodeRecord(object));
  if (kind == "BurnInSchedule") put(observed.schedules, kube::decodeSchedule(object));
  if (kind == "Job") put(observed.jobs, kube::decodeJob(object));
  if (kind == "ConfigMap") put(observed.ledgers, kube::decodeLedger(object));
  if (auto pod = kind == "Pod" ? kube::decodePod(object, "ours") : std::nullopt) put(observed.pods, *pod);
}

/// Each line is an object from a watch. Whatever gets into the cache, deciding must not throw.
void fuzzWatch(std::string_view text) {
  Observed observed{.keepsRecords = true};
  LineSplitter{[&](std::string_view line) {
    accepts<std::exception>([&] { takeIn(observed, kube::Document{std::string{line}}.root()); });
  }}.feed(text);
  const auto now = parseTime("2026-03-02T12:00:00Z");
  decide(observed, {}, now);
  tendFleet(observed, {}, now);
}

}  // namespace
}  // namespace burnin

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const std::map<std::string, void (*)(std::string_view)> kTargets{{"document", burnin::fuzzDocument},
                                                                          {"logs", burnin::fuzzLogs},
                                                                          {"settings", burnin::fuzzSettings},
                                                                          {"yaml", burnin::fuzzYaml},
                                                                          {"watch", burnin::fuzzWatch}};
  static const auto* name = std::getenv("FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  kTargets.at(name != nullptr ? name : "document")({data, size});
  return 0;
}
