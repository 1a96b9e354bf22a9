#include "workload-images/worker/rdma/loopback.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/statistics.hpp"
#include "workload-images/worker/rdma/perftest.hpp"

namespace burnin::worker {
namespace {

struct Loopback {
  Adapter adapter;
  bool isRail = false;
  DeviceReport device = deviceOf(adapter);
  /// The transfer that did not pass.
  std::optional<Transfer> failure;
};

void measure(Loopback& loopback, Perftest& perftest) {
  Path path{{0, loopback.adapter}, {0, loopback.adapter}};
  auto& figures = loopback.device.measurements;
  auto transfer = perftest.bandwidth(path);
  if (transfer.passed())
    figures[loopback.isRail ? "bandwidthLoopback" : "bandwidthLoopbackOther"] =
        significant(transfer.figure());
  if (transfer.passed() && loopback.isRail) {
    transfer = perftest.latency(path);
    if (transfer.passed()) figures["latencyLoopbackUs"] = transfer.figure();
  }
  loopback.failure = transfer.passed() ? std::nullopt : std::optional{transfer};
}

bool brokeDownAlone(const Loopback& loopback) {
  return loopback.failure && loopback.failure->brokeDown() && !loopback.failure->lostPort();
}

std::vector<Loopback> measureAll(const RdmaFabric& fabric, Perftest& perftest) {
  std::vector<Loopback> all;
  for (const auto* adapters : {&fabric.rails, &fabric.others}) {
    for (const auto& adapter : *adapters) {
      if (adapter.isUsable())
        measure(all.emplace_back(Loopback{adapter, adapters == &fabric.rails}), perftest);
    }
  }
  // Once proves too little to send a card back.
  for (auto& loopback : all) {
    if (!brokeDownAlone(loopback)) continue;
    measure(loopback, perftest);
    loopback.device.measurements["repeats"] = 1;
  }
  return all;
}

std::optional<Finding> faultOf(const Loopback& loopback, const std::vector<Loopback>& all) {
  const auto witness = std::ranges::find_if(
      all, [&](const Loopback& other) { return !other.failure && other.adapter.isLike(loopback.adapter); });
  if (!brokeDownAlone(loopback) || witness == all.end()) return std::nullopt;
  return Finding{
      .device = loopback.device.name,
      .reason = reasons::kAdapterFailed,
      .message = fmt::format("{} failed twice in loopback ({}), where {} passes; reseat or replace it",
                             labelOf(loopback.adapter), loopback.failure->problem(), witness->device.name),
      .details = {{"uuid", loopback.adapter.guid}}};
}

/// A card for storage or the front end often has no address in the pod's network, and is no loss.
std::optional<Inconclusive> doubtAbout(const Loopback& loopback, bool railsMustWork) {
  if (!loopback.failure || !loopback.isRail) return std::nullopt;
  const auto& transfer = *loopback.failure;
  const auto label = labelOf(loopback.adapter);
  if (transfer.lostPort())
    return Inconclusive(reasons::kPortDown, label + " lost its link during the test", transfer.log());
  if (transfer.brokeDown()) {
    return Inconclusive(
        reasons::kToolFailed,
        fmt::format("{} fails in loopback ({}), and no like adapter passes", label, transfer.problem()),
        transfer.log());
  }
  return railsMustWork ? std::optional{transfer.obstacle(label)} : std::nullopt;
}

ResultDocument summaryOf(const std::vector<Loopback>& all) {
  const auto passed = std::ranges::count_if(all, [](const Loopback& each) { return !each.failure; });
  if (passed == 0) {
    return Inconclusive(reasons::kNoAdapters,
                        "the node has no fabric, and RDMA does not work on its front end")
        .document();
  }
  ResultDocument document{.verdict = Verdict::Passed,
                          .message = fmt::format("adapters that pass in loopback: {}", passed),
                          .measurements = {{"adaptersTested", passed}}};
  std::map<double, std::string> rails;
  for (const auto& each : all) {
    if (each.isRail && !each.failure)
      rails.emplace(each.device.measurements.at("bandwidthLoopback"), labelOf(each.adapter));
  }
  if (rails.empty()) return document;
  const auto& [slowest, label] = *rails.begin();
  document.measurements["bandwidthLoopback"] = slowest;
  document.message += fmt::format("; the slowest of the fabric is {}, with {:.3g} GB/s", label, slowest);
  return document;
}

ResultDocument verdictOn(const std::vector<Loopback>& all, bool railsMustWork) {
  ResultDocument failed{.verdict = Verdict::Failed, .reason = reasons::kAdapterFailed};
  for (const auto& loopback : all) {
    const auto fault = faultOf(loopback, all);
    if (!fault) continue;
    if (failed.findings.empty()) {
      failed.message = fault->message;
      failed.log = loopback.failure->log();
    }
    failed.findings.push_back(*fault);
  }
  if (!failed.findings.empty()) return failed;
  for (const auto& loopback : all) {
    if (const auto doubt = doubtAbout(loopback, railsMustWork)) return doubt->document();
  }
  return summaryOf(all);
}

/// Says which adapters have no figure, and why. Peers tell whether a port should be up.
void noteUntested(ResultDocument& document, const RdmaFabric& fabric, const std::vector<Loopback>& all) {
  std::vector<std::string> untested;
  for (const auto* adapters : {&fabric.rails, &fabric.others}) {
    for (const auto& adapter : *adapters) {
      if (adapter.isUsable()) continue;
      untested.push_back(adapter.shortName() + (adapter.active ? " is not the pod's" : " is down"));
      document.devices.push_back(deviceOf(adapter));
    }
  }
  for (const auto& each : all) {
    if (each.failure) untested.push_back(fmt::format("{}: {}", each.device.name, each.failure->problem()));
  }
  if (untested.empty()) return;
  const auto& text = document.parameters["untested"] = fmt::format("{}", fmt::join(untested, "; "));
  if (document.verdict == Verdict::Passed || document.reason == reasons::kNoAdapters)
    document.message += ". Not tested: " + text;
}

}  // namespace

ResultDocument runLoopback(MpiJob& job, bool railsMustWork) {
  const auto& fabric = job.networks().front().fabric;
  Perftest perftest(job);
  const auto all = measureAll(fabric, perftest);
  auto document = verdictOn(all, railsMustWork);
  for (const auto& loopback : all) {
    document.devices.push_back(loopback.device);
    if (loopback.failure || !loopback.device.measurements.contains("repeats")) continue;
    document.findings.push_back({loopback.device.name, reasons::kPortErrors,
                                 "it failed once in loopback, and then passed", Severity::Warn});
  }
  std::ranges::copy(perftest.warningsFor(0), std::back_inserter(document.findings));
  noteUntested(document, fabric, all);
  perftest.noteMemory(document);
  return document;
}

}  // namespace burnin::worker
