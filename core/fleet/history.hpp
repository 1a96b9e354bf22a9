#pragma once

#include <map>

#include "core/api/record.hpp"

/// The part of a BurnInNode that is for people. It is read only to be added to.
namespace burnin {

struct HistoryEntry {
  Time time;
  /// A verdict, or Released.
  std::string event;
  Cause cause;
  std::string campaign;
  std::string resultUid;
  Duration underLoad{};
};

struct Figure {
  std::string name;
  std::string test;
  std::string settings;
  std::string unit;
  double first = 0;
  double latest = 0;
  double driftPercent = 0;
};

struct DeviceHistory {
  std::string name;
  std::string model;
  std::string uuid;
  std::string serial;
  std::string pciAddress;
  Time firstSeen;
  std::optional<Time> removed;
  int offences = 0;
  std::vector<HistoryEntry> history;
  std::vector<Figure> figures;
};

struct WholeRecord {
  NodeRecord standing;
  std::vector<HistoryEntry> history;
  std::vector<Figure> figures;
  std::vector<DeviceHistory> devices;
  /// The JSON of the evidence behind the quarantine.
  std::string evidence;
};

/// What a record takes from a stored BurnInResult.
struct ResultFacts {
  struct Value {
    std::string name;
    std::string test;
    /// Empty for the whole node.
    std::string device;
    double value = 0;
  };

  std::string campaign;
  Verdict verdict = Verdict::Untested;
  Cause cause;
  bool drill = false;
  Duration underLoad{};
  std::string bootId;
  int expectedDevices = 0;
  /// Identities alone.
  std::vector<DeviceHistory> gpus;
  /// By UUID, the reason for which a GPU failed.
  std::map<std::string, std::string> faults;
  /// Whether any of its failures was a wrong answer.
  bool corrupted = false;
  /// Throughputs of single-node tests.
  std::vector<Value> speeds;
  std::string evidence;
};

}  // namespace burnin
