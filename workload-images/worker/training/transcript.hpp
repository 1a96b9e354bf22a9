#pragma once

#include "core/formats/cause.hpp"
#include "core/formats/training_reference.hpp"
#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/training/options.hpp"
#include "workload-images/worker/training/tally.hpp"

namespace burnin::worker {

/// All that decides a run's bits, by the name of its parameter.
using Identity = std::map<std::string, std::string>;

std::string keyOf(const Identity& identity);

/// What one rank has said.
struct RankStory {
  struct Start {
    std::string node, device, uuid;
    int batch = 0;
    /// Whether one batch gave the same gradients twice.
    bool repeats = false;
    Identity identity;
  };

  /// The times are totals over the timed steps.
  struct End {
    uint64_t steps = 0;
    uint64_t timedSteps = 0;
    double computeMs = 0;
    double updateMs = 0;
    double fingerprintMs = 0;
  };

  std::optional<Start> start;
  std::optional<End> end;
};

/// Reads the output of one training by the package burnin_training.
class Transcript {
 public:
  /// `reference` may have no entries. Both must outlive this.
  Transcript(const TrainingOptions& options, int ranks, const TrainingReference& reference)
      : options_(options), reference_(reference), ranks_(ranks), tally_(ranks) {}

  void read(std::string_view line);
  /// Compares the steps that some ranks did not reach.
  void finish();

  const std::vector<RankStory>& ranks() const { return ranks_; }
  const Tally& tally() const { return tally_; }
  /// That of the first rank to start; empty if none did.
  const Identity& identity() const { return identity_; }
  /// The first thing other than the hardware that kept a rank from training.
  const std::optional<Inconclusive>& obstacle() const { return obstacle_; }
  DeathCause cause() const { return causes_.cause(); }

 private:
  void readEvent(std::string_view text);
  void begin(RankStory::Start& start);
  void obstruct(const std::string& reason, const std::string& message);

  const TrainingOptions& options_;
  const TrainingReference& reference_;
  std::vector<RankStory> ranks_;
  Tally tally_;
  Identity identity_;
  std::optional<Inconclusive> obstacle_;
  CauseFinder causes_;
};

}  // namespace burnin::worker
