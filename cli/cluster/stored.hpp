#pragma once

#include "core/api/stored_evidence.hpp"
#include "core/campaign/model/index.hpp"
#include "core/formats/secrets.hpp"

namespace burnin::kube {
class Element;
}

/// What a cluster has stored, with the evidence that the operator's cache leaves out.
namespace burnin::cli {

/// A view that lasts. A fleet has a million figures, and a few hundred names for them.
std::string_view interned(std::string_view text);

struct Figure {
  std::string_view test;
  int groupSize = 1;
  std::string_view name;
  /// Empty for the whole node or group.
  std::string_view device;
  double value = 0;
};

struct PairFigures {
  std::string test;
  std::string measurement;
  std::vector<std::pair<std::string_view, double>> byPartner;
};

struct StoredResult : Result {
  std::vector<StoredFinding> findings;
  int omittedFindings = 0;
  std::vector<DeviceReport> devices;
  std::vector<Figure> figures;
  std::vector<PairFigures> pairs;
  std::string log;
  /// The newest first. They are read only at Depth::Outputs.
  std::vector<StoredOutput> outputs;
};

struct StoredCampaign : Campaign {
  /// The values of its pods' variables and the like, which nothing that we write may show.
  Secrets secrets;
  /// By node. They have to be asked for.
  std::vector<StoredResult> results;

  Time began() const { return status.started.value_or(meta.created); }
  /// Null if the node was not in it.
  const StoredResult* resultOf(std::string_view node) const;
};

struct StoredNode : Node {
  std::map<std::string, std::string> allLabels;
  /// Of its kernel, driver and the like, by what they are of.
  std::map<std::string, std::string> versions;
  std::string retestAnswer;
};

/// Of the failure that stands on a node.
Cause standingCauseOf(const Node& node);

struct Release {
  Time time;
  std::string reason;
};

/// A BurnInNode.
struct StandingRecord {
  /// The latest figure of a single-node test, and the digest of that test's settings.
  struct Latest {
    Figure figure;
    std::string_view settings;
    /// What it was when it was first measured.
    double first = 0;
  };

  struct Entry {
    Time time;
    std::string event;
    std::string reason;
    std::string campaign;
    std::string message;
  };

  std::string nodeUid;
  /// Of its GPUs.
  std::string model;
  std::vector<Entry> history;
  /// By people.
  std::vector<Release> releases;
  std::vector<Latest> figures;
  /// The failure that stands, as a campaign with that one result.
  std::optional<StoredCampaign> quarantine;
};

inline Time wallTime() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

enum class Depth { Progress, Evidence, Outputs };

/// Takes those, and whatever has the form of a credential, out of all text that a tool may have echoed.
void hideSecrets(StoredCampaign& campaign);

StoredCampaign storedCampaignOf(const kube::Element& object);
/// Its campaign's secrets are still to be hidden.
StoredResult storedResultOf(const kube::Element& object, Depth depth);
StoredNode storedNodeOf(const kube::Element& object);
StandingRecord standingRecordOf(const kube::Element& object);

}  // namespace burnin::cli
