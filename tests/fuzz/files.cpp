// What people and the worker give to the operator and to burnin.

#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/input/campaign_file.hpp"
#include "cli/input/yaml.hpp"
#include "cli/local/joint_verdicts.hpp"
#include "core/api/cron.hpp"
#include "core/campaign/rules/norm.hpp"
#include "core/campaign/run/logs.hpp"
#include "core/formats/byte_size.hpp"
#include "core/formats/hostfile.hpp"
#include "core/formats/hpl_dat.hpp"
#include "core/formats/training_reference.hpp"
#include "core/topology/cpu_set.hpp"
#include "kube/document.hpp"
#include "kube/url.hpp"
#include "machine/system/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace burnin::fuzz {
namespace {

/// Each group of parts stands for a peer and for a delivery note.
void compareInventory(const Inventory& inventory) {
  std::vector<Inventory> peers;
  for (const auto& parts : inventory) peers.push_back({parts});
  Norm norm;
  norm.add(inventory);
  for (const auto& peer : peers) {
    norm.add(peer, 3);
    lossesSince(peer, inventory);
    breachOf({peer.front().kind, 2, peer.front().values}, inventory, true);
  }
  norm.differencesOf(inventory);
  require(lossesSince(inventory, inventory).empty(), "a machine has all that it has");
}

void fuzzDocument(std::string_view text) {
  accepts([&] { documentInLog(text); });
  ResultDocument document;
  if (!accepts([&] { document = parseDocument(text); })) return;
  const auto whole = formatDocument(document);
  require(formatDocument(parseDocument(whole)) == whole, "a document is read as it was written");
  require(parseDocument(formatSummary(document)).verdict == document.verdict, "a summary keeps its verdict");
  compareInventory(document.inventory);
}

/// What `parse` reads must come back through `format`.
void readsBack(std::string_view text, const auto& parse, const auto& format) {
  std::string written;
  if (accepts([&] { written = format(parse(text)); }))
    require(format(parse(written)) == written, "a setting is read as it was written");
}

void fuzzSettings(std::string_view text) {
  // No list can name the empty set.
  readsBack(text, parseCpus,
            [](const CpuSet& cpus) { return cpus.empty() ? formatMask(cpus) : formatList(cpus); });
  readsBack(text, parseDuration, formatDuration);
  readsBack(text, parseTime, formatMicroTime);
  readsBack(text, parseReference, formatReference);
  readsBack(text, parseHostfile, [](const auto& hosts) { return formatHostfile(hosts, 8); });
  accepts([&] { readHplDat(text, std::nullopt); });
  accepts([&] { parseByteSize(std::string{text}); });
  accepts([&] { kube::parseUrl(std::string{text}); });
  accepts([&] { Cron{text, "Europe/Berlin"}.lastUpTo(Time{}); });
}

void fuzzYaml(std::string_view text) {
  accepts<cli::UsageError>([&] { cli::parseYaml({"input", std::string{text}}); });
}

void fuzzCampaignFile(std::string_view text) {
  static const ScratchFolder kFolder;
  const auto path = kFolder.path() / "campaign.yaml";
  writeFile(path, text);
  accepts<cli::UsageError>([&] { cli::forThisMachine(cli::readCampaignFile(path, ""), "gpu-a", false); });
}

/// The output of `burnin run`, judged beside two copies of itself.
void fuzzSavedRun(std::string_view text) {
  accepts<std::exception>([&] {
    const auto run = cli::readSavedRun(kube::Document{std::string{text}}.root().copy());
    if (!run) return;
    std::vector runs(3, *run);
    runs[1].node += "-b";
    runs[2].node += "-c";
    require(cli::judgeTogether(runs).results.size() == runs.size(), "each run gets a result");
  });
}

}  // namespace

Targets fileTargets() {
  return {{"campaign-file", fuzzCampaignFile},
          {"document", fuzzDocument},
          {"saved-run", fuzzSavedRun},
          {"settings", fuzzSettings},
          {"yaml", fuzzYaml}};
}

}  // namespace burnin::fuzz
