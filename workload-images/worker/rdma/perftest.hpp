#pragma once

#include "workload-images/worker/mpi/job.hpp"
#include "workload-images/worker/rdma/endpoints.hpp"

namespace burnin::worker {

/// An adapter on one of the job's nodes.
struct End {
  size_t node = 0;
  Adapter adapter;
};

enum class Memory { GpuByPeermem, GpuByDmaBuf, Host };

/// Data goes from the client to the server. In loopback they are the same.
struct Path {
  End server, client;
  Memory memory = Memory::Host;
};

/// One run of perftest on a path.
struct Transfer {
  EndpointRun server, client;

  bool passed() const { return server.failure.empty() && client.failure.empty() && figure() > 0; }
  double figure() const { return client.report.figure; }
  bool lostPort() const { return server.flaps + client.flaps > 0; }
  PerftestReport::Trouble trouble() const { return std::min(server.report.trouble, client.report.trouble); }
  /// The ends were set up, and then the data did not get through.
  bool brokeDown() const;
  /// Why it did not pass, in perftest's words where it has any.
  std::string problem() const;
  /// For one that neither passed nor broke down, with the fix. `place` names the adapters.
  Inconclusive obstacle(const std::string& place) const;
  std::string log() const { return server.log + "\n" + client.log; }
};

/// Runs perftest on a job's nodes.
class Perftest {
 public:
  explicit Perftest(MpiJob& job) : job_(job) {}

  /// In GB/s. Sets the path's memory to a GPU's where that works.
  Transfer bandwidth(Path& path);
  /// In microseconds, and always in the host's memory.
  Transfer latency(Path path);
  /// All at once and in both directions. The figure is the sum of both.
  std::vector<Transfer> soak(const std::vector<Path>& paths, std::chrono::seconds duration);

  /// Says which memory was used.
  void noteMemory(ResultDocument& document) const;
  std::vector<Finding> warningsFor(size_t node) const;

 private:
  enum class Measure { Bandwidth, Latency, Soak };

  std::vector<std::string> argumentsFor(const Path& path, const End& end, Measure measure, int seconds) const;
  std::vector<Transfer> run(const std::vector<Path>& paths, Measure measure, int seconds);
  std::string memoryUsed() const;
  std::vector<Memory> memoriesFor(const Path& path) const;

  MpiJob& job_;
  bool lacksCuda_ = false;
  std::optional<Memory> workingGpuMemory_;
  std::multimap<size_t, Finding> warnings_;
};

/// "mlx5_0 (GUID …)"
std::string labelOf(const Adapter& adapter);

DeviceReport deviceOf(const Adapter& adapter);

}  // namespace burnin::worker
