#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// What passes in groups show: which nodes can vouch for a suspect, and which ways between domains work.
namespace burnin {

/// When a node, or any of a domain's, last passed.
struct LastPass {
  std::optional<Time> inGroup;
  std::optional<Time> inPair;

  /// Its passes with a node of another domain of `key`; without a key, with any node.
  void add(const ResultStatus& status, const Test& test, std::string_view key = {});

  /// Large groups can all be slow alike, so only a pair's speed proves anything.
  const std::optional<Time>& against(Symptom symptom) const {
    return symptom == Symptom::Slow ? inPair : inGroup;
  }
};

LastPass lastPassOf(const ResultStatus& status, const Test& test);

/// Whether it has ever passed the test in a group.
bool hasProof(const ResultStatus& status, const Test& test);

/// The failure domains of a campaign, as to one test.
class Network {
 public:
  struct Domain {
    int nodes = 0;
    LastPass crossed;
    bool hasFault = false;
  };

  /// A node's domain for each of the campaign's keys.
  using Place = std::vector<const Domain*>;

  Network(const Context& context, const Test& test);

  Place placeOf(const Node& node);

  /// Across domains, a failure could be a switch's, unless both have been seen to reach others.
  static bool isWayProven(const Place& suspect, const Place& partner, Symptom symptom, Time opened);

 private:
  const std::set<std::string>& keys_;
  std::map<std::pair<std::string_view, std::string_view>, Domain> domains_;
};

/// Whether it is behind its peers on its own, so that it would make any partner look slow.
bool trailsAlone(const ResultStatus& status);

}  // namespace burnin
