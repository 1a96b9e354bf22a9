#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/rules/speed.hpp"

namespace burnin {

/// Whether so many like nodes are enough to begin judging them.
bool areEnoughReports(size_t reported, size_t toCome);

/// Whether what a record has from that time still counts as a peer's.
bool isRecent(const Context& context, Time time);

/// The like nodes that have run one single-node step, in this campaign or in earlier ones. It points into the
/// members' tallies, so none may be added while it lives.
class Peers {
 public:
  struct Report {
    CampaignNode* member;
    const StepTally* tally;
    /// Whether it has more runs of the step to come in this lap.
    bool isComing;
  };

  /// One measurement of them all.
  struct Comparison {
    /// Absent if they are too few.
    std::optional<SpeedJudge> judge;
    /// That of most; empty if they have none in common.
    std::string powerLimit;
    std::vector<const PastSpeed*> fromRecords;
    /// How many could yet turn out to trail, or to trail differently.
    size_t undecided = 0;
  };

  Peers(const Context& context, const CampaignNodes& members, const CampaignNode& one,
        const StepTally& tally);

  const std::vector<Limit>& limits() const { return limits_; }
  const std::vector<Report>& reports() const { return reports_; }
  /// How many will report again before long, or for the first time.
  size_t coming() const { return coming_; }
  void expectAnother() { ++coming_; }

  /// Whether they are enough to begin with. A pass is judged again as more report.
  bool areEnough() const;

  const Comparison& comparisonFor(const CampaignNode& member, const StepTally& tally, const Series& series,
                                  double limit);
  RunCounts runsUnder(const Bound& bound, const std::string& measurement);

  /// The value of a trait that most of them have, and how many do; none unless that is a majority.
  std::optional<std::pair<std::string, size_t>> usualTrait(const std::string& name) const;

 private:
  using Counts = std::map<std::string, size_t>;

  static std::optional<std::pair<std::string, size_t>> majorityOf(const Counts& counts);
  std::vector<const PastSpeed*> fromRecords(const std::string& key, const std::string& software) const;

  const Context& context_;
  const CampaignNodes& members_;
  std::vector<Limit> limits_;
  std::vector<Report> reports_;
  std::map<std::string, Counts> traits_;
  size_t unreported_ = 0;
  size_t coming_ = 0;
  std::map<std::tuple<std::string, bool, double, std::string>, Comparison> comparisons_;
  std::map<std::tuple<std::string, bool, double>, RunCounts> bounds_;
};

}  // namespace burnin
