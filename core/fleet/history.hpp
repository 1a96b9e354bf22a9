#pragma once

#include <map>

#include "core/api/record.hpp"
#include "core/api/stored_evidence.hpp"

/// The part of a BurnInNode that is for people. It is read only to be added to.
namespace burnin {

/// The oldest entries give way.
template <typename T>
T& appendWithin(std::vector<T>& list, T item, size_t most) {
  if (list.size() >= most) list.erase(list.begin(), list.end() - static_cast<ptrdiff_t>(most) + 1);
  return list.emplace_back(std::move(item));
}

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
  std::string campaign;
  Verdict verdict = Verdict::Untested;
  Cause cause;
  bool drill = false;
  Duration underLoad{};
  std::string bootId;
  int expectedDevices = 0;
  std::vector<DeviceReport> gpus;
  /// By UUID, the reason for which a GPU failed.
  std::map<std::string, std::string> faults;
  /// Whether any of its failures was a wrong answer.
  bool corrupted = false;
  /// Throughputs of single-node tests.
  std::vector<StoredMeasurement> speeds;
  std::string evidence;
};

}  // namespace burnin
