#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/api/duration.hpp"
#include "core/api/limit.hpp"

namespace burnin {

/// The images that tests run in, by their keys in the chart's values.
using Images = std::map<std::string, std::string, std::less<>>;

/// It holds the worker, which is copied into every other image.
inline constexpr const char* kWorkerImage = "worker";
inline constexpr const char* kWorkerCudaImage = "workerCuda";

/// What differs between runs of one test.
struct RunInputs {
  /// On each node; zero where the CPUs are tested.
  int devices = 0;
  uint64_t seed = 0;
  /// The fault to inject for a drill, if any.
  std::string fault;
  /// In a group, the node to inject it on.
  std::string faultNode;
};

struct Invocation {
  /// The campaign's own image, if it names one, and otherwise the key of one of the chart's.
  std::string image;
  std::string chartImage;
  /// For burnin-worker, starting with its command.
  std::vector<std::string> arguments;
  /// MPI needs root, for SSH, and a large /dev/shm.
  bool usesMpi = false;
  /// It runs as its image's user, unless it needs root for something else.
  bool runsUsersCommand = false;
  /// It needs root with SYS_ADMIN.
  bool administersGpus = false;
  /// It reads its node's name from BURNIN_NODE.
  bool needsNodeName = false;
  /// It writes to TMPDIR.
  bool needsScratch = false;
  /// It needs the RDMA adapters on a single node too.
  bool testsAdapters = false;
  /// One of the operator's namespace. If it exists, its files are in /burnin-config.
  std::string configMap;

  const std::string& imageAmong(const Images& images) const {
    return image.empty() ? images.at(chartImage) : image;
  }
};

/// What a node is tested on.
struct Hardware {
  /// The node's product label, such as NVIDIA-H100-80GB-HBM3; empty if it has none.
  std::string_view product;
  /// Zero where the CPUs are tested.
  int devices = 0;
};

/// One kind of test, with the settings that a campaign gave it.
class TestKind {
 public:
  virtual ~TestKind() = default;

  /// The field of a test that chooses it, such as hpl.
  virtual std::string_view name() const = 0;
  virtual Duration defaultTimeout() const = 0;
  /// About how long one run takes, for plans.
  virtual Duration usualDuration(int /*groupSize*/) const { return defaultTimeout(); }
  virtual bool loadsTheNode() const { return true; }
  virtual bool canInject(std::string_view /*fault*/) const { return false; }
  /// The seed of a run that is `offered` one.
  virtual uint64_t seedUsed(uint64_t offered) const { return offered; }
  /// False where there is nothing to test, as for a collective on one GPU. Such a step is skipped.
  virtual bool appliesTo(const Hardware& /*hardware*/, int /*groupSize*/) const { return true; }
  /// For a test that has no `limits`.
  virtual std::vector<Limit> defaultLimits(const Hardware& /*hardware*/) const { return {}; }
  /// All that a limit can name, besides what the health watch measures; empty if that is not known.
  virtual std::vector<std::string> measurements() const { return {}; }
  virtual Invocation invocation(const RunInputs& inputs) const = 0;
};

}  // namespace burnin
