#include "cli/evidence/evidence.hpp"

#include <algorithm>

#include "cli/cluster/records.hpp"
#include "cli/evidence/archive.hpp"
#include "cli/evidence/claim.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/file.hpp"
#include "cli/output/json.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/merge.hpp"
#include "core/fleet/retest_spec.hpp"

namespace burnin::cli {
namespace {

/// The latest campaign in which this machine ended so; null if there is none.
const StoredCampaign* latestWith(Verdict verdict, const std::vector<StoredCampaign>& campaigns,
                                 const std::vector<Result>& results) {
  for (auto campaign = campaigns.rbegin(); campaign != campaigns.rend(); ++campaign) {
    const auto matches = [&](const Result& result) {
      return result.spec.campaignUid == campaign->meta.uid && result.status.verdict == verdict;
    };
    if (std::ranges::any_of(results, matches)) return &*campaign;
  }
  return nullptr;
}

/// The campaign is gone, and with it the peers' results. Their records keep the speeds of like tests.
StoredCampaign fromRecords(const std::string& node, const ByName<StandingRecord>& records) {
  const auto& own = records.at(node);
  auto campaign = *own.quarantine;
  if (!campaign.spec) return campaign;
  const auto settings = settingsOfTests(*campaign.spec);
  for (const auto& [name, record] : records) {
    if (name == node || record.quarantine || record.model != own.model) continue;
    StoredResult peer{{.spec = {.node = name}, .status = {.verdict = Verdict::Passed}}};
    for (auto [figure, digest, first] : record.figures) {
      const auto test = std::ranges::find(settings, digest,
                                          [](const auto& entry) { return std::string_view{entry.second}; });
      if (test == settings.end()) continue;
      figure.test = interned(test->first);
      peer.figures.push_back(figure);
    }
    campaign.results.push_back(std::move(peer));
  }
  return campaign;
}

/// A failure of the machine that has the name now comes first, and a doubt only where there is none.
Sources sourcesFor(const EvidenceOptions& options) {
  Cluster cluster{options.cluster};
  const auto& name = options.node;
  auto campaigns = listCampaigns(cluster);
  if (!options.campaign.empty()) campaigns = {campaignNamed(campaigns, options.campaign)};
  Sources sources{.records = listStandingRecords(cluster), .now = wallTime()};
  auto results = resultsOfNode(cluster, name);
  const auto* record = findByName(sources.records, name);
  const auto node = findNode(cluster, name);
  if (!node && results.empty() && record == nullptr)
    throw UsageError(printable(fmt::format("there is no node '{}', and no record of one", name)));
  if (node) sources.nodes[name] = *node;
  if (node && options.campaign.empty())
    std::erase_if(results, [&](const Result& result) { return result.spec.nodeUid != node->meta.uid; });

  const auto* failure = latestWith(Verdict::Failed, campaigns, results);
  const auto* kept = record != nullptr && record->quarantine && (!node || node->meta.uid == record->nodeUid)
                         ? &*record->quarantine
                         : nullptr;
  const auto isKept = [&](const Result& result) { return result.meta.uid == kept->results.front().meta.uid; };
  const bool isOnlyKept = kept != nullptr && options.campaign.empty() &&
                          std::ranges::none_of(results, isKept) &&
                          (failure == nullptr || failure->meta.created < kept->meta.created);
  if (isOnlyKept) {
    sources.campaigns.push_back(fromRecords(name, sources.records));
    sources.notes.emplace_back(
        "the campaign has been deleted, so this comes from the node's BurnInNode, and other nodes' values "
        "are their latest");
  } else if (const auto* campaign =
                 failure != nullptr ? failure : latestWith(Verdict::Inconclusive, campaigns, results)) {
    loadResults(cluster, sources.campaigns.emplace_back(*campaign), Depth::Evidence);
  } else {
    throw UsageError(fmt::format("node {} has no failed or inconclusive result{}", name,
                                 options.campaign.empty() ? "" : " in campaign " + options.campaign));
  }
  sources.named = {sources.campaigns.front().meta.name};
  return sources;
}

void tellOf(const ReturnClaim& claim, const std::string& file, Format format) {
  const auto& attempt = claim.attempt;
  const bool isDrill = attempt.result->status.drill;
  std::vector<std::string> serials;
  for (const auto& device : gpusOf(*attempt.result)) {
    if (blames(*attempt.result, device))
      serials.push_back(device.serial.empty() ? device.uuid : device.serial);
  }
  if (format == Format::Json) {
    return printJson({{"file", file},
                      {"node", claim.node.name},
                      {"campaign", attempt.name()},
                      {"verdict", nameOf(attempt.verdict())},
                      {"reason", attempt.cause().reason},
                      {"drill", isDrill},
                      {"atFault", serials}});
  }
  const Console console{stdout};
  console.print({{claim.node.name, Style::Heading},
                 " ",
                 spanOf(attempt.verdict()),
                 fmt::format(" ({}) in campaign {}{}", attempt.cause().reason, attempt.name(),
                             serials.empty() ? "" : "; at fault: " + joined(serials, ", "))});
  if (isDrill) console.print({{kDrillNote, Style::Doubtful}});
  console.print({"Wrote " + file});
}

}  // namespace

ExitCode evidence(const EvidenceOptions& options) {
  if (options.file == "-" && isatty(STDOUT_FILENO) != 0)
    throw UsageError("an archive is not written to a terminal; give --file a name");
  const auto sources = sourcesFor(options);
  const auto merged = signOff(sources);
  const Analysis analysis{merged};
  const auto node = std::ranges::find(merged.nodes, options.node, &NodeSignOff::name);
  if (node == merged.nodes.end())
    throw UsageError(fmt::format("the result of node {} has just been deleted", options.node));
  const ReturnClaim claim{merged, analysis, *node, node->attempts.front()};
  // A node's name may be longer than a file's.
  const auto folder = "evidence-" + options.node.substr(0, 200);
  const auto file = options.file.empty() ? folder + ".tar.gz" : options.file;
  writeFile(file, tarball(folder, filesOf(claim), sources.now));
  if (file != "-") tellOf(claim, file, options.format);
  return ExitCode::Passed;
}

}  // namespace burnin::cli
