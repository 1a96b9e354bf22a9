#pragma once

#include <map>
#include <variant>

#include "core/api/record.hpp"
#include "core/api/schedule.hpp"

/// The writes that look after a fleet between campaigns. `core/fleet` decides on them.
namespace burnin {

struct CreateCampaign {
  std::string name;
  /// JSON.
  std::string spec;
  /// The schedule that owns it, if any.
  std::optional<Meta> schedule;
  std::string trigger;
};

struct DeleteObject {
  enum class Kind { Campaign, Record };

  Kind kind = Kind::Campaign;
  Meta object;
};

struct SetScheduleStatus {
  Meta schedule;
  ScheduleStatus status;
};

/// Takes a settled result into a record, with the evidence that only the stored result has.
struct ResultEntry {
  Meta result;
  /// Whether its failure has reached the node.
  bool stands = false;
  bool isRetest = false;
  std::string retestSpec;
  /// By test, a digest of its settings.
  std::map<std::string, std::string> settings;
  /// The identities of the tests that a pass stands for, and of the one that failed if it may yet be suspect.
  std::vector<std::string> passedTests;
  std::string failedTest;
  std::vector<PastSpeed> speeds;
  /// Of a pass.
  std::optional<PastInventory> inventory;
  /// Its count and its start are the record's to give.
  std::optional<Doubt> doubt;
  /// Whether it comes from a change of limits, and not from new runs.
  bool isRevision = false;
  /// Whether the node has lost its standing pass to it.
  bool takesPassBack = false;
  bool endsDoubt = false;
  /// What was tested.
  std::string resource;
  int deviceCount = 0;
  std::string schedule;
  std::string trigger;
  /// The UIDs of the node's results in unfinished campaigns, and the schedules that exist.
  std::set<std::string> liveResults;
  std::set<std::string> liveSchedules;
};

struct ReleaseEntry {
  enum class Way { ByPerson, Retested, TestSuspect, LimitMended };

  Way way = Way::ByPerson;
  std::string message;
  /// Whether the node stands Passed afterwards.
  bool leavesPass = false;
};

/// Only notes the machine as it is now.
struct Sighting {};
struct Absence {};

struct UpdateRecord {
  std::string node;
  /// Absent if it has yet to be created.
  std::optional<Meta> record;
  std::string nodeUid;
  std::string bootId;
  std::string driver;
  Time time;
  std::variant<Sighting, Absence, ResultEntry, ReleaseEntry> entry;
};

using FleetChange = std::variant<CreateCampaign, DeleteObject, SetScheduleStatus, UpdateRecord>;

}  // namespace burnin
