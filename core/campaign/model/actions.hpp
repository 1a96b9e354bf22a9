#pragma once

#include <variant>

#include "core/campaign/model/fleet_changes.hpp"
#include "core/campaign/model/observed.hpp"

/// Each change to an existing object holds only at the version in its Meta, so a stale view writes nothing.
namespace burnin {

struct SetFinalizers {
  Meta campaign;
  std::vector<std::string> finalizers;
};

struct SetCampaignStatus {
  Meta campaign;
  CampaignStatus status;
};

struct CreateResult {
  ResultSpec spec;
};

/// What a verdict that rests on a deadline was read from. If the object has changed since, it is our
/// watch that has been waiting, and the verdict must not be stored.
struct Precondition {
  enum class Kind { Node, Pod };

  Kind kind = Kind::Node;
  Meta object;
};

struct ResultUpdate {
  Meta result;
  ResultStatus status;
  Boxed<Precondition> precondition;
};

/// Several only for the members of one run, which are written in order.
struct UpdateResults {
  std::vector<ResultUpdate> updates;
};

/// An absent value removes the key.
using KeyChanges = std::map<std::string, std::optional<std::string>>;

/// The condition is written first: the rest ends our claim, and with it the reason to try again.
struct EditNode {
  Meta node;
  std::optional<Condition> condition;
  /// The whole list, other people's taints included.
  std::vector<Taint> taints;
  KeyChanges labels;
  KeyChanges annotations;

  /// What the API server does with it, for drivers that have none.
  void applyTo(Node& target) const;
};

/// Units by resource.
using Offer = std::map<std::string, int>;

/// Between nodes. Absent where they are in no NVLink domain.
enum class Nvlink { Absent, Required, Off };

/// What each of a run's nodes asks for, as far as that follows from the nodes.
struct Attachments {
  bool claimsGpus = false;
  Nvlink nvlink = Nvlink::Absent;
  bool hasComputeDomain = false;
  /// Whether the pod gets RDMA adapters, by `adapters` or by the campaign's own means.
  bool hasRdma = false;
  Offer adapters;
  int hugeMebibytes = 0;
};

struct CreateWorkload {
  Meta campaign;
  std::shared_ptr<const CampaignSpec> spec;
  CurrentRun run;
  std::vector<std::string> nodes;
  RunInputs inputs;
  /// The measurements that limits apply to.
  std::vector<std::string> judged;
  Attachments attachments;

  const Test& test() const { return *spec->step(run.step).test; }
};

/// Asks in a dry run whether Pod Security admits these, and notes the answer in Observed::admissions.
struct TryPods {
  Meta campaign;
  std::vector<CreateWorkload> samples;
};

/// What was made for a run beside its workload. A Service goes together with the Secret of its name.
struct DeleteCompanion {
  enum class Kind { Service, ComputeDomain };

  Kind kind = Kind::Service;
  Meta object;
};

struct DeleteWorkload {
  WorkloadKind kind = WorkloadKind::Pod;
  Meta object;
  bool force = false;
};

struct SetLedger {
  /// Absent if it has yet to be created.
  std::optional<Meta> ledger;
  ByName<Slot> slots;
};

struct Event {
  enum class Subject { Campaign, Node };

  Subject subject = Subject::Campaign;
  Meta regarding;
  bool warning = false;
  Cause cause;
};

struct Action {
  std::variant<SetFinalizers, SetCampaignStatus, CreateResult, UpdateResults, EditNode, CreateWorkload,
               DeleteWorkload, TryPods, DeleteCompanion, SetLedger, FleetChange>
      change;
  /// Emitted once the change has landed.
  std::vector<Event> events;
  /// A failure on its way to becoming a taint goes ahead of bulk work.
  bool urgent = false;
};

using Actions = std::vector<Action>;

inline void add(Actions& actions, std::optional<Action> action) {
  if (action) actions.push_back(std::move(*action));
}

/// Names what an action writes to, the same in every decision.
std::string targetOf(const Action& action);
inline constexpr const char* kLedgerTarget = "ledger";
std::string nodeTarget(const std::string& node);
std::string runTarget(const std::string& run);
std::string campaignTarget(const std::string& campaign);
std::string recordTarget(const std::string& node);

}  // namespace burnin
