#pragma once

#include <memory>
#include <vector>

#include "core/api/interned.hpp"
#include "core/api/inventory.hpp"
#include "core/api/meta.hpp"
#include "core/api/symbol.hpp"
#include "core/api/verdict.hpp"

namespace burnin {

struct BadDevice {
  std::string uuid;
  std::string serial;
  /// The machine that it failed in.
  std::string nodeUid;
  std::string reason;
  Time time;
  bool corrupts = false;
  /// Cleared for use in that machine, and in no other.
  bool released = false;
};

/// The failure that stands on a node, with or without a taint.
struct Quarantine {
  Time time;
  std::string campaign;
  std::string resultUid;
  Cause cause;
  bool drill = false;
  bool needsReplacement = false;
  /// UUIDs.
  std::vector<std::string> blamed;
  /// The JSON of a campaign's spec that runs what failed, without the choice of nodes.
  std::string retestSpec;
  /// Of an earlier failure that this one has joined, if that was graver.
  std::string graverReason;
  /// The schedule and the identity of the test, if that may yet turn out suspect in a later batch.
  std::string schedule;
  std::string test;
};

/// A machine as of its last test, and when it was last found changed.
struct Machine {
  std::string bootId;
  Symbol driver;
  /// False until a test has looked at its GPUs.
  bool inspected = false;
  std::optional<Time> rebooted;
  std::optional<Time> driverChanged;
  std::optional<Time> devicesChanged;
  /// How many of what it had when it last passed.
  Symbol resource;
  int deviceCount = 0;
};

/// What a node had when it last passed: its own past, and a peer for like nodes.
struct PastInventory {
  Interned<Inventory> parts;
  /// A digest of the kind of node.
  std::string model;
  std::string resultUid;
};

/// Where one schedule stands with a node.
struct Check {
  std::string schedule;
  std::optional<Time> attempted;
  std::optional<Time> tested;
  /// Why the last attempt ended in neither a pass nor a failure; empty if it did.
  std::string setback;
};

/// The node's latest figure of one measurement that has a limit: its own past, and a peer for like nodes.
struct PastSpeed {
  /// Digests: of the test's settings, the kind of node and the measurement; and of its driver and image.
  Symbol key;
  Symbol software;
  Symbol powerLimit;
  double value = 0;
  Time time;
};

/// Campaigns in a row that ended Inconclusive for a cause of the node's own.
struct Doubt {
  std::string reason;
  /// The kind of test.
  std::string test;
  int count = 0;
  Time since;
};

/// The part of a BurnInNode that decisions rest on. Its history stays out of the cache.
struct NodeRecord {
  Meta meta;
  std::string nodeUid;
  std::optional<Verdict> verdict;
  Cause cause;
  std::optional<Time> lastTest;
  std::optional<Time> goneSince;
  int offences = 0;
  std::shared_ptr<const Quarantine> quarantine;
  std::shared_ptr<const Doubt> doubt;
  /// When a failure last ended in a release or a retest.
  std::optional<Time> repaired;
  std::vector<PastSpeed> speeds;
  std::vector<BadDevice> badDevices;
  Machine machine;
  std::optional<PastInventory> inventory;
  std::vector<Check> checks;
  /// The identities of the tests that it has passed, the newest last.
  Interned<std::vector<std::string>> passedTests;
  /// "UID/Verdict" of the results of unfinished campaigns that it has taken in.
  std::vector<std::string> recorded;
  int recordings = 0;
};

}  // namespace burnin
