#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/formats/cause.hpp"

/// The logs of Meta's CP-Bench.
namespace burnin {

/// What one process logged of one training.
struct CpBenchProcess {
  /// HOST:PID, if the lines have them.
  std::string id;
  /// All the processes of a distributed run print 0.
  int rank = 0;
  /// As printed, by step.
  std::map<uint64_t, std::string> checksums;
  /// Set by its closing line.
  std::optional<int> returnCode;
  std::optional<double> stepTimeMs;
  std::optional<double> throughput;

  uint64_t lastStep() const { return checksums.empty() ? 0 : checksums.rbegin()->first; }
};

/// One model's training, on all its processes. What the log does not tell is empty.
struct CpBenchRun {
  /// Such as "llama". AlexNet and ResNet are both "cnn".
  std::string family;
  /// Such as "pytorch-llama-large".
  std::string model;
  std::string precision;
  std::optional<int> batchSize;
  std::optional<bool> distributed;
  std::vector<CpBenchProcess> processes;
  /// How many were started and logged neither a checksum nor a result, and the first of them.
  size_t silent = 0;
  std::string firstSilent;
  /// Why some of the log was not taken in.
  std::string damage;
  DeathCause cause;
};

/// A file can hold several launches, and a launch several models, whose lines are mixed.
class CpBenchLogReader {
 public:
  static constexpr size_t kMaxChecksums = 500'000;
  static constexpr size_t kMaxProcesses = 4096;

  void read(std::string_view line);
  /// Empty if it is no log of CP-Bench.
  std::vector<CpBenchRun> runs() const;

 private:
  /// One model in one launch.
  struct Batch {
    /// With no processes.
    CpBenchRun settings;
    std::set<int> announcedRanks;
    std::set<std::string> announcedIds;
    /// Several if a process trains more than once.
    std::vector<CpBenchRun> runs;
  };

  /// The bracketed start of a line.
  struct Origin {
    std::string id;
    std::string family;
  };

  void readEntry(std::string_view entry);
  void readHeader(std::string_view text);
  void readChecksum(const Origin& origin, std::string_view text);
  void readResult(const Origin& origin, std::string_view text);
  Batch* batchOf(const std::string& family);
  CpBenchProcess* addProcess(Batch& batch, CpBenchProcess process, uint64_t firstStep);

  /// By launch and family.
  std::map<std::pair<int, std::string>, Batch> batches_;
  int launch_ = 0;
  size_t checksums_ = 0;
  size_t processes_ = 0;
  std::string damage_;
  CauseFinder causes_;
};

}  // namespace burnin
