#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/api/duration.hpp"

namespace burnin {

struct DefaultImages {
  std::string worker;
  std::string hpl;
  std::string hplCpu;
  /// The worker's image with the CUDA back end and its libraries.
  std::string workerCuda;
};

/// What differs between runs of one test.
struct RunInputs {
  /// On each node; zero where the CPUs are tested.
  int devices = 0;
  uint64_t seed = 0;
  /// The fault to inject for a drill, if any.
  std::string fault;
};

struct Invocation {
  std::string image;
  /// For burnin-worker, starting with its command.
  std::vector<std::string> arguments;
  /// MPI needs root, for SSH, and a large /dev/shm.
  bool usesMpi = false;
};

/// One kind of test, with the settings that a campaign gave it.
class TestKind {
 public:
  virtual ~TestKind() = default;

  virtual Duration defaultTimeout() const = 0;
  virtual bool canInjectFaults() const { return false; }
  virtual Invocation invocation(const RunInputs& inputs, const DefaultImages& images) const = 0;
};

/// Reads the kind that an entry of `spec.tests` names. Throws if it names none.
std::shared_ptr<const TestKind> readTestKind(const nlohmann::json& test);

std::shared_ptr<const TestKind> readHealth(const nlohmann::json& settings);
std::shared_ptr<const TestKind> readSdc(const nlohmann::json& settings);
std::shared_ptr<const TestKind> readHpl(const nlohmann::json& settings);

}  // namespace burnin
