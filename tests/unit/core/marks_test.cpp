#include "core/campaign/apply/marks.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/api/names.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin::testing {
namespace {

using Reservation = Grounds::Reservation;

const Taint kTheirs{"example.com/theirs", "", "NoExecute"};
constexpr const char* kGate = "example.com/new";

/// How a node stands. A capital is for the earlier failure, with GpuLost; a small letter for the new
/// result's, with Slow.
///
///   -  no verdict           P  passed        R  failed, and released a moment ago
///   F  failed, no taint     W  its taint waits for room          Q  quarantined
constexpr std::string_view kStandings = "-PFWQR";

enum class Arrival {
  Nothing,
  Pass,
  Retest,
  Doubt,
  Reopen,
  Fail,
  Report,
  Budget,
  Suspect,
  Drill,
  Land,
  Displace,
  Retract
};

/// What each of `kStandings` becomes.
const std::map<Arrival, std::string_view> kTable{
    {Arrival::Nothing, "-PFWQ-"},   //
    {Arrival::Pass, "PPFWQP"},      // Only a retest of what failed ends a failure.
    {Arrival::Retest, "PPPPPP"},    //
    {Arrival::Doubt, "-PFWQ-"},     //
    {Arrival::Reopen, "--FWQ-"},    //
    {Arrival::Fail, "qqqqqq"},      //
    {Arrival::Report, "fffWQf"},    // No taint that is there, or is owed, goes.
    {Arrival::Budget, "wwwWQw"},    // Nor is the graver reason lost.
    {Arrival::Suspect, "-PFWQ-"},   //
    {Arrival::Drill, "qqFWQq"},     //
    {Arrival::Land, "-PFQQ-"},      //
    {Arrival::Displace, "-PFWW-"},  //
    {Arrival::Retract, "-P----"},
};

void mark(Node& node, const Grounds& grounds) {
  const auto action = markNode(node, grounds, {});
  if (!action) return;
  const auto& edit = std::get<EditNode>(action->change);
  edit.applyTo(node);
  if (edit.condition) node.condition = edit.condition;
}

/// All that one arrival needs to reach a node.
struct Case {
  Case(Arrival arrival, const std::string& uid, const std::string& reason) {
    result.meta.uid = uid;
    auto& status = result.status;
    status.cause = {reason, "the tool's own words"};
    if (arrival == Arrival::Pass || arrival == Arrival::Retest) status.verdict = Verdict::Passed;
    if (arrival == Arrival::Doubt) status.verdict = Verdict::Inconclusive;
    if (arrival >= Arrival::Fail) status.verdict = Verdict::Failed;
    status.reopened = arrival == Arrival::Reopen;
    status.drill = arrival == Arrival::Drill;
    if (arrival == Arrival::Budget) status.withheld = Withheld::Budget;
    if (arrival == Arrival::Suspect) status.withheld = Withheld::SuspectTest;
    spec.taintFailures = arrival != Arrival::Report;
    if (arrival == Arrival::Retest) spec.retest = {"node", "earlier"};
    if (arrival != Arrival::Nothing && arrival < Arrival::Land) grounds.result = &result;
    if (arrival == Arrival::Land) grounds.guard = Grounds::Guard::LandTaint;
    if (arrival == Arrival::Displace) grounds.guard = Grounds::Guard::Displace;
    if (arrival == Arrival::Retract) grounds.guard = Grounds::Guard::Retract;
  }

  Campaign campaign{.meta = {"burn", "campaign-uid"}};
  CampaignSpec spec;
  Result result;
  NodeRecord record{.quarantine = std::make_shared<Quarantine>(Quarantine{.resultUid = "earlier"})};
  Grounds grounds{.campaign = &campaign, .spec = &spec, .record = &record};
};

Node nodeThatStands(char standing) {
  static const std::map<char, Arrival> kWays{{'-', Arrival::Nothing}, {'P', Arrival::Pass},
                                             {'F', Arrival::Report},  {'W', Arrival::Budget},
                                             {'Q', Arrival::Fail},    {'R', Arrival::Fail}};
  Node node{.meta = {"node"}, .taints = {kTheirs}};
  mark(node, Case{kWays.at(standing), "earlier", "GpuLost"}.grounds);
  if (standing == 'R') node.taints = {kTheirs};
  return node;
}

char standingOf(const Node& node) {
  if (const auto* taint = node.taint(names::kFailedTaint)) return taint->value == "Slow" ? 'q' : 'Q';
  if (const auto reason = node.note(names::kWithheldAnnotation)) return reason == "Slow" ? 'w' : 'W';
  if (standsFailed(node)) return failureOn(node) == "new" ? 'f' : 'F';
  if (isLabelled(node, Verdict::Failed)) return 'R';
  return isLabelled(node, Verdict::Passed) ? 'P' : '-';
}

void expectConsistent(const Node& node) {
  const auto status = node.condition ? node.condition->status : "Unknown";
  EXPECT_EQ(status == "True", isLabelled(node, Verdict::Passed));
  EXPECT_EQ(status == "False", isLabelled(node, Verdict::Failed));
  EXPECT_EQ(standsFailed(node), isLabelled(node, Verdict::Failed));
  EXPECT_EQ(standsFailed(node), !failureOn(node).empty());
  EXPECT_EQ(node.taints.at(0), kTheirs);
  EXPECT_FALSE(node.condition && node.condition->cause.message.find("own words") != std::string::npos);
}

void forEveryCell(const std::function<void(Node, Arrival, char wanted)>& check) {
  for (const auto& [arrival, row] : kTable) {
    for (size_t i = 0; i < kStandings.size(); ++i) {
      SCOPED_TRACE(fmt::format("arrival {} on standing {}", static_cast<int>(arrival), kStandings[i]));
      check(nodeThatStands(kStandings[i]), arrival, row.at(i));
    }
  }
}

TEST(Marks, EveryArrivalOnEveryStanding) {
  for (const char standing : kStandings) ASSERT_EQ(standingOf(nodeThatStands(standing)), standing);
  forEveryCell([](Node node, Arrival arrival, char wanted) {
    const Case given{arrival, "new", "Slow"};
    mark(node, given.grounds);
    EXPECT_EQ(standingOf(node), wanted);
    expectConsistent(node);
  });
}

TEST(Marks, AReservationChangesNothingElseAndLeavesNothingBehind) {
  for (const bool yields : {false, true}) {
    forEveryCell([&](Node node, Arrival arrival, char) {
      Case given{arrival, "new", "Slow"};
      given.spec.yields = yields;
      node.annotate(names::kNoDisruptionAnnotation, "theirs");
      auto unreserved = node;
      mark(unreserved, given.grounds);

      mark(node, {Reservation::Take, &given.campaign, &given.spec});
      EXPECT_EQ(claimOn(node, "campaign-uid"), Claim::Ours);
      EXPECT_EQ(node.taint(names::kTestingTaint) == nullptr, yields);
      given.grounds.reservation = Reservation::End;
      mark(node, given.grounds);
      EXPECT_EQ(standingOf(node), standingOf(unreserved));
      EXPECT_EQ(node.taints, unreserved.taints);
      EXPECT_EQ(claimOn(node, "campaign-uid"), Claim::Free);
      EXPECT_EQ(node.note(names::kNoDisruptionAnnotation), "theirs");
      EXPECT_FALSE(node.note(names::kNoScaleDownAnnotation));
    });
  }
}

TEST(Marks, OnlyAPassEndsAHoldOrOpensAGate) {
  forEveryCell([](Node node, Arrival arrival, char) {
    Case given{arrival, "new", "Slow"};
    given.spec.nodes.holdUntilPassed = true;
    given.spec.nodes.gateTaint = kGate;
    node.taints.push_back({kGate, "", "NoSchedule"});
    mark(node, {.campaign = &given.campaign, .holds = true});
    mark(node, given.grounds);

    const bool passes = arrival == Arrival::Pass || arrival == Arrival::Retest;
    EXPECT_EQ(node.taint(names::kPendingTaint) == nullptr, passes);
    EXPECT_EQ(node.taint(kGate) == nullptr, passes);
  });
}

TEST(Marks, ASuspectFailureGivesWayToTheVerdictThatItReplaced) {
  for (const auto arrival : {Arrival::Fail, Arrival::Report, Arrival::Budget}) {
    for (const char standing : {'-', 'P', 'F', 'W', 'Q'}) {
      auto node = nodeThatStands(standing);
      mark(node, Case{arrival, "new", "Slow"}.grounds);
      mark(node, Case{Arrival::Suspect, "new", "Slow"}.grounds);

      expectConsistent(node);
      EXPECT_EQ(standsFailed(node), standsFailed(nodeThatStands(standing))) << standing;
      EXPECT_EQ(isLabelled(node, Verdict::Passed), standing == 'P') << standing;
    }
  }
}

}  // namespace
}  // namespace burnin::testing
