#include "workload-images/worker/rdma/pair.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/statistics.hpp"
#include "workload-images/worker/rdma/perftest.hpp"

namespace burnin::worker {
namespace {

// InfiniBand allows one wrong bit in 10^12.
constexpr double kMostErrorsPerByte = 8e-12;
// A short soak carries too few bytes for a stray error to show a rate.
constexpr uint64_t kFewestErrors = 10;
// A dead rail takes up to a minute to show, and this many show a network that was never set up.
constexpr size_t kMostDeadRails = 4;

struct Rail {
  size_t number = 0;
  Path path;
  std::map<std::string, double> figures;
  /// Data has crossed it in this test.
  bool worked = false;
  /// The transfer that did not pass.
  std::optional<Transfer> failure;
  /// By node.
  std::array<uint64_t, 2> flaps{}, errors{};
  /// Whether the port has error counters, without which no errors mean nothing.
  std::array<bool, 2> counted{};
  double bytes = 0;

  const Adapter& adapterOn(size_t node) const { return (node == 0 ? path.server : path.client).adapter; }
  bool passed() const { return worked && !failure; }
  bool isUsable() const { return adapterOn(0).isUsable() && adapterOn(1).isUsable(); }

  std::string label() const {
    return fmt::format("rail {} between {} and {}", number, labelOf(adapterOn(0)), labelOf(adapterOn(1)));
  }

  /// Returns whether it passed.
  bool note(const Transfer& transfer, const Path& taken) {
    for (const auto& [end, run] :
         {std::tie(taken.server, transfer.server), std::tie(taken.client, transfer.client)}) {
      flaps.at(end.node) += run.flaps;
      errors.at(end.node) += run.errors;
      counted.at(end.node) = counted.at(end.node) || run.hasCounters;
    }
    if (!transfer.passed()) failure = transfer;
    worked = worked || transfer.passed();
    return transfer.passed();
  }
};

/// Some networks join only like-numbered rails. Where a node lacks a card, the others' slots still match.
std::vector<Rail> railsBetween(const std::vector<Adapter>& first, const std::vector<Adapter>& second) {
  std::vector<Rail> rails;
  for (size_t i = 0; i < first.size(); ++i) {
    const auto slotOf = [](const Adapter& each) { return each.function.empty() ? each.name : each.function; };
    const auto partner = first.size() == second.size()
                             ? second.begin() + static_cast<int>(i)
                             : std::ranges::find_if(second, [&](const Adapter& each) {
                                 return slotOf(each) == slotOf(first[i]) && each.port == first[i].port;
                               });
    if (partner != second.end()) rails.push_back({i, {{0, first[i]}, {1, *partner}}});
  }
  return rails;
}

/// Each direction alone, since a cable or a card can be slow in just one.
void measure(Rail& rail, Perftest& perftest) {
  Path back{rail.path.client, rail.path.server};
  double slower = HUGE_VAL;
  for (auto* path : {&rail.path, &back}) {
    const auto transfer = perftest.bandwidth(*path);
    if (!rail.note(transfer, *path)) return;
    slower = std::min(slower, transfer.figure());
    rail.bytes += transfer.figure() * 1e9;
  }
  rail.path.memory = std::max(rail.path.memory, back.memory);
  rail.figures["bandwidthLink"] = significant(slower);
  const auto transfer = perftest.latency(rail.path);
  if (rail.note(transfer, rail.path)) rail.figures["latencyLinkUs"] = transfer.figure();
}

void soakAll(std::vector<Rail>& rails, Perftest& perftest, Duration duration) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(duration);
  std::vector<Path> paths;
  paths.reserve(rails.size());
  for (const auto& rail : rails) paths.push_back(rail.path);
  const auto transfers = perftest.soak(paths, seconds);
  for (size_t i = 0; auto& rail : rails) {
    const auto& transfer = transfers[i++];
    rail.note(transfer, rail.path);
    rail.bytes += transfer.figure() * 1e9 * static_cast<double>(seconds.count());
  }
}

/// Empty for a sound link. One that only breaks down needs a witness, since a setting would break them all.
std::string faultOf(const Rail& rail, bool anotherPassed) {
  if (const auto flaps = std::ranges::max(rail.flaps); flaps > 0)
    return flaps == 1 ? "went down once" : fmt::format("went down {} times", flaps);
  if (rail.failure && rail.failure->brokeDown() && anotherPassed)
    return fmt::format("failed ({})", rail.failure->problem());
  const auto errors = rail.errors[0] + rail.errors[1];
  if (rail.failure || errors < kFewestErrors ||
      static_cast<double>(errors) <= rail.bytes * kMostErrorsPerByte)
    return {};
  return fmt::format("counted {} errors in {:.3g} GB", errors, rail.bytes / 1e9);
}

/// With no findings, which would be taken for faults of the launcher's own node.
std::optional<ResultDocument> failureOf(const std::vector<Rail>& rails, const MpiJob& job) {
  std::optional<ResultDocument> failure;
  for (const auto& rail : rails) {
    const auto fault = faultOf(rail, std::ranges::any_of(rails, &Rail::passed));
    if (fault.empty()) continue;
    if (failure) {
      failure->message += fmt::format("; also rail {}", rail.number);
      continue;
    }
    failure = {
        .verdict = Verdict::Failed,
        .reason = reasons::kLinkFailed,
        .message = fmt::format("{} {}; check its cables, transceivers and switch ports. The first adapter "
                               "is on {}",
                               rail.label(), fault, job.hosts().front()),
        .log = rail.failure ? rail.failure->log() : ""};
  }
  return failure;
}

ResultDocument verdictOn(const std::vector<Rail>& rails, const MpiJob& job, bool railsMustWork) {
  if (const auto failure = failureOf(rails, job)) return *failure;
  for (const auto& rail : rails) {
    if (!rail.failure) continue;
    const auto& transfer = *rail.failure;
    if (!railsMustWork && std::ranges::none_of(rails, &Rail::worked)) {
      return Inconclusive(
                 reasons::kNoAdapters,
                 "the nodes have no fabric, and RDMA does not cross their front end: " + transfer.problem())
          .document();
    }
    if (!transfer.brokeDown()) return transfer.obstacle(rail.label()).document();
    if (rail.worked) {
      return Inconclusive(
                 reasons::kToolFailed,
                 fmt::format("{} broke down ({}), and no other passes", rail.label(), transfer.problem()),
                 transfer.log())
          .document();
    }
    return Inconclusive(
               reasons::kNetworkError,
               fmt::format("no rail carries data, so check routes, partitions and NCCL_IB_GID_INDEX; {}: {}",
                           rail.label(), transfer.problem()),
               transfer.log())
        .document();
  }
  const auto bandwidthOf = [](const Rail& rail) { return rail.figures.at("bandwidthLink"); };
  const auto& slowest = *std::ranges::min_element(rails, {}, bandwidthOf);
  return {.verdict = Verdict::Passed,
          .message = fmt::format("rails that pass: {}; the slowest is {}, with {:.3g} GB/s", rails.size(),
                                 slowest.label(), bandwidthOf(slowest)),
          .measurements = {{"railsTested", rails.size()}, {"bandwidthSlowestRail", bandwidthOf(slowest)}}};
}

/// The rails that one node has up and the other has not. They are the fault of neither link nor partner.
std::vector<Finding> downAgainstPartner(const std::vector<Rail>& rails, size_t node) {
  std::vector<Finding> findings;
  for (const auto& rail : rails) {
    const auto& own = rail.adapterOn(node);
    if (own.active || !rail.adapterOn(1 - node).active) continue;
    findings.push_back({own.shortName(), reasons::kPortDown,
                        fmt::format("{} is down from the start, where its partner has rail {} up",
                                    labelOf(own), rail.number),
                        Severity::Warn});
  }
  return findings;
}

ResultDocument recordOf(const std::vector<Rail>& rails, size_t node, std::vector<Finding> warnings) {
  ResultDocument record{.verdict = Verdict::Passed, .findings = std::move(warnings)};
  for (const auto& rail : rails) {
    auto& figures = record.devices.emplace_back(deviceOf(rail.adapterOn(node))).measurements = rail.figures;
    figures.insert({{"rail", rail.number},
                    {"flaps", rail.flaps.at(node)},
                    {"gigabytes", significant(rail.bytes / 1e9)}});
    if (rail.counted.at(node)) figures["errors"] = static_cast<double>(rail.errors.at(node));
  }
  return record;
}

void addRails(ResultDocument& document, const std::vector<Rail>& rails, const MpiJob& job,
              const std::vector<NodeNetwork>& networks) {
  ResultDocument links;
  NetworkUsage usage{rails.front().adapterOn(0).transport};
  for (const auto& rail : rails) {
    links.devices.push_back({.name = rail.label(), .measurements = rail.figures});
    usage.used.push_back(rail.adapterOn(0).shortName());
  }
  addRanges(links, kLinkMeasurements);
  document.ranges = links.ranges;
  size_t most = rails.size();
  for (int node = 0; node < job.nodes(); ++node) most = std::max(most, networks[node].wanted.size());
  usage.unused.resize(most - rails.size());
  document.traits = usage.traits();
}

}  // namespace

ResultDocument runPair(MpiJob& job, Duration soak, bool railsMustWork, bool needsAllRails) {
  const auto& networks = job.networks();
  const auto all = railsBetween(networks[0].fabric.rails, networks[1].fabric.rails);
  auto rails = all;
  std::erase_if(rails, [&](const Rail& rail) {
    const auto isWanted =
        std::ranges::count(networks[0].wanted, rail.adapterOn(0).portName(), &Adapter::portName);
    return !rail.isUsable() || isWanted == 0 || rail.adapterOn(0).transport != rail.adapterOn(1).transport;
  });
  if (rails.empty()) {
    throw Inconclusive(railsMustWork ? reasons::kRdmaUnavailable : reasons::kNoAdapters,
                       "the two pods have no rail in common that is up and of one kind; give them all their "
                       "adapters with pod.rdma.count");
  }
  const auto most = std::max(networks[0].wanted.size(), networks[1].wanted.size());
  if (railsMustWork && needsAllRails && rails.size() < most) {
    throw Inconclusive(reasons::kAdaptersUnused,
                       fmt::format("the two nodes have only {} of their {} rails in common; pod.rdma.count "
                                   "allows a run over some",
                                   rails.size(), most));
  }
  Perftest perftest(job);
  for (size_t i = 0; i < rails.size(); ++i) {
    if (i >= kMostDeadRails && std::ranges::none_of(rails, &Rail::worked)) break;
    measure(rails[i], perftest);
  }
  if (std::ranges::all_of(rails, &Rail::passed) && soak > Duration::zero()) soakAll(rails, perftest, soak);

  auto document = verdictOn(rails, job, railsMustWork);
  addRails(document, rails, job, networks);
  perftest.noteMemory(document);
  const auto uncounted = std::ranges::count_if(
      rails, [](const Rail& rail) { return rail.worked && !(rail.counted[0] && rail.counted[1]); });
  if (uncounted > 0)
    document.message +=
        fmt::format("; errors were not counted on {} of the rails, whose ports show no counters", uncounted);
  std::vector<std::string> records;
  for (const size_t node : {0, 1}) {
    auto warnings = downAgainstPartner(all, node);
    for (const auto& down : warnings)
      document.message += fmt::format("; on {}, {}", job.hosts()[node], down.message);
    std::ranges::copy(perftest.warningsFor(node), std::back_inserter(warnings));
    records.push_back(formatDocument(recordOf(rails, node, warnings)));
  }
  job.ask("record", records);
  return document;
}

}  // namespace burnin::worker
