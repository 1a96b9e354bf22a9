#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/api/boxed.hpp"
#include "core/api/inquiry.hpp"
#include "core/api/interned.hpp"
#include "core/api/measurements.hpp"
#include "core/api/result_document.hpp"
#include "core/api/run.hpp"
#include "core/api/symbol.hpp"

namespace burnin {

struct ResultSpec {
  Symbol campaign;
  Symbol campaignUid;
  std::string node;
  /// A new machine under the same name is another node.
  std::string nodeUid;
  int expectedDevices = 0;
  /// What it was at the start, if its GPUs were labelled. It stands in while those labels are gone.
  Symbol product;
};

enum class Agreement { Pending, Agreed, NoPeers, Outvoted, NoMajority };

inline constexpr std::array<std::string_view, 5> kAgreementNames{"Pending", "Agreed", "NoPeers", "Outvoted",
                                                                 "NoMajority"};

using HashesByStep = std::vector<std::pair<uint64_t, uint64_t>>;

/// The fingerprints of a run that passed its own checks, and how they compare with those of other nodes.
struct RunFingerprints {
  std::string key;
  Interned<HashesByStep> hashes;
  Agreement agreement = Agreement::Pending;
  /// How many of its tally's runs had passed before it.
  int pass = 0;
  /// Of a group: the run's name, which all its members' fingerprints have, and the run until it is judged.
  std::string group;
  std::shared_ptr<const CurrentRun> run;

  bool isPending() const { return agreement == Agreement::Pending; }
};

/// A hash as 16 hex digits, and back.
std::string formatHash(uint64_t hash);
uint64_t parseHash(const std::string& digits);

/// The latest values of a measurement that has a limit. Of a device's measurement, the worst device's.
struct Series {
  Symbol measurement;
  /// Whether the worst is the highest.
  bool high = false;
  std::vector<double> values;
  /// The worst in the worst run, and the median of the node's devices if it has enough of them.
  Symbol device;
  std::optional<double> siblings;
  /// What the node reached before these runs, in its first lap or in an earlier campaign.
  std::optional<double> past;
  /// What it was held against, where that came mostly from other campaigns.
  std::optional<double> usual;

  const std::string& name() const { return measurement; }
};

/// Of a step's measurements and traits, against limits and peers.
enum class Review { Done, Pending, Repeating };

inline constexpr std::array<std::string_view, 3> kReviewNames{"Done", "Pending", "Repeating"};

/// All of a node's runs of one test at one group size. Verdict, cause and parameters are the last one's.
struct StepTally {
  std::string test;
  int groupSize = 1;
  Verdict verdict = Verdict::Inconclusive;
  Cause cause;
  std::vector<std::string> partners;
  Interned<std::map<std::string, std::string>> parameters;
  /// Of the first run that passed, and of the last few that told something new.
  Boxed<RunFingerprints> fingerprints;
  std::vector<RunFingerprints> laterFingerprints;
  /// Whether some of what the worker reported is missing.
  bool abridged = false;
  /// The workload that is kept until its log has been read.
  std::string pendingLog;

  /// Whether it proved nothing and is not tried again, nor is the test in larger groups.
  bool closed = false;
  /// Of the last run.
  std::string name;
  int step = 0;
  int lap = 0;
  int passes = 0;
  /// A group's passes that were also fast enough. With one, the node can vouch for another.
  int proofs = 0;
  /// Crashes and hangs, and how many of them have been weighed against the peers'.
  int unfinished = 0;
  int weighed = 0;
  /// Runs that a crash has added to the iterations.
  int owed = 0;
  Review review = Review::Done;
  std::vector<Series> series;
  /// Of single nodes: when the last run with samples that was no repeat began, and when the last one ended.
  std::optional<Time> turnBegan;
  std::optional<Time> sampled;
  Interned<std::map<std::string, std::string>> traits;
  /// The group's run that a pending review is about.
  std::shared_ptr<const CurrentRun> reviewed;

  bool awaitsComparison() const {
    return (fingerprints && fingerprints->isPending()) ||
           std::ranges::any_of(laterFingerprints, &RunFingerprints::isPending);
  }
};

/// What one write adds to the findings and devices of a stored result.
struct NewEvidence {
  std::string test;
  int groupSize = 1;
  std::vector<Finding> findings;
  std::vector<DeviceReport> devices;
  /// Of an AllPairs step: the partner, and what the pair measured.
  std::string partner;
  std::optional<Measurement> ofPair;
  /// Whether the step's earlier findings on its speed no longer hold.
  bool clearsLimits = false;
  /// The end of what the tool printed.
  std::string output;
};

/// One way in which a node is unlike its peers, its own past or the delivery note.
struct Oddity {
  /// Such as gpu.vbios.
  std::string attribute;
  std::string message;

  bool operator==(const Oddity&) const = default;
};

struct Wait {
  Cause cause;
  Time since;
  /// Earlier than `since` if one cause has followed another.
  Time began;
};

/// A reboot or a drop to NotReady under load.
struct Outage {
  /// Unclear where several neighbours went down with it, but too few for their power to be the sure cause.
  enum class Blame { Pending, Own, Shared, Unclear };

  Time began;
  std::string test;
  bool ended = false;
  Blame blame = Blame::Pending;
};

inline constexpr std::array<std::string_view, 4> kBlameNames{"Pending", "Own", "Shared", "Unclear"};

/// Why a failed node is not tainted.
enum class Withheld { No, Budget, SuspectTest };

inline constexpr std::array<std::string_view, 3> kWithheldNames{"", "Budget", "SuspectTest"};

/// All of a result's status but its verdict.
struct ResultProgress {
  bool reservationRemoved = false;
  /// It was judged after it was freed, so it has to be reserved again for the verdict to reach it.
  bool needsReservation = false;
  /// A failure already stood on it when this campaign came to it.
  bool retest = false;
  Withheld withheld = Withheld::No;
  /// It is Inconclusive for a cause that like nodes do not have, so it no longer stands as Passed.
  bool inDoubt = false;
  /// The generation of its finished campaign whose limits last gave it a verdict that reaches its node.
  int64_t revision = 0;
  /// Its place: times through all the steps, steps behind it in this lap, and runs behind it in this step.
  int lap = 0;
  int nextStep = 0;
  int turn = 0;
  /// Runs in a row that proved nothing.
  int retries = 0;
  int runsStarted = 0;
  std::optional<Time> lastStart;
  /// Of a verdict that came without any run.
  std::optional<Time> judged;
  /// Of runs that passed.
  Duration timeUnderLoad{};
  /// As of its last run.
  std::string bootId;
  /// The tags of the GPUs that its runs have seen.
  std::vector<std::string> gpus;
  Interned<Inventory> inventory;
  std::vector<Oddity> differences;
  /// Why its inventory keeps it from passing.
  Boxed<Cause> shortfall;
  /// The tests that it has nothing to run on.
  std::vector<std::string> skipped;
  std::vector<Outage> outages;
  Boxed<Inquiry> inquiry;
  std::vector<SharedFault> sharedFaults;
  std::vector<Crossing> crossings;
  /// The first of each reason, for the verdict's message.
  std::vector<Cause> warnings;
  Boxed<Wait> waiting;
  Boxed<CurrentRun> current;
  std::vector<StepTally> runs;
  /// Written only together with new evidence.
  Measurements measurements;

  /// These two are written but never read back, to keep them out of the cache. Empty changes nothing.
  std::vector<NewEvidence> newEvidence;
  std::string logExcerpt;
};

struct ResultStatus : ResultProgress {
  std::optional<Verdict> verdict;
  bool drill = false;
  /// It had passed, and then came under suspicion.
  bool reopened = false;
  Cause cause;
};

struct Result {
  Meta meta;
  ResultSpec spec;
  ResultStatus status;
};

}  // namespace burnin
