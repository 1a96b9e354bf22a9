#pragma once

#include "cli/cluster/stored.hpp"
#include "cli/local/local_campaign.hpp"

namespace burnin::cli {

/// One machine's `burnin run`, as much as judging it together with others takes.
struct SavedRun {
  std::string campaign;
  std::string node;
  std::string seed;
  int gpus = 0;
  Time started;
  Time completed;
  /// The JSON of the part of the campaign's spec that decides what runs.
  std::string work;
  /// The fault that was injected on this machine, if any.
  std::string drilledFault;
  /// The JSON of the status that a BurnInResult would have.
  std::string status;
  /// Whether its manifest lets failures count that most like nodes share.
  bool continuesIfSuspect = false;
};

/// The field `saved` of the output, without what may be secret. The other fields are beside it.
nlohmann::json savedFieldOf(const SavedRun& run, const Secrets& secrets);

/// Nothing if `output` is not that of `burnin run`. Throws std::exception, with the cause, if it cannot be
/// used.
std::optional<SavedRun> readSavedRun(const nlohmann::json& output);

/// What the machine ran of its campaign.
LocalCampaign campaignOf(const SavedRun& run);

}  // namespace burnin::cli
