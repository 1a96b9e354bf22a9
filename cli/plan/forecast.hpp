#pragma once

#include <tuple>

#include "cli/plan/fleet.hpp"

namespace burnin::cli {

/// Not whole milliseconds, which the longest campaigns that the schema allows would overflow.
using Seconds = std::chrono::duration<double>;

enum class Method { Simulation, Arithmetic };

inline constexpr std::array<std::string_view, 2> kMethodNames{"simulation", "arithmetic"};

struct ModelCount {
  std::string model;
  int gpus = 0;
  std::vector<std::string> nodes;
};

/// One test at one group size, on the nodes of one model.
struct Round {
  std::shared_ptr<const Test> test;
  std::string model;
  int groupSize = 1;
  std::vector<Limit> limits;
  Duration jobTime{};
  int64_t jobs = 0;
  /// For how long at least one of its jobs is running.
  Seconds time{};
  /// Only a simulation forms them, and none for single nodes.
  std::vector<std::vector<std::string>> groups;
};

/// What a campaign does if every run passes.
struct Forecast {
  Method method = Method::Arithmetic;
  size_t selected = 0;
  std::vector<ModelCount> models;
  std::optional<Cause> refusal;
  std::vector<NodeVerdict> notPassed;
  /// By step, pool and group size.
  std::map<std::tuple<int, size_t, int>, Round> rounds;
  int64_t laps = 1;
  int mostNodesAtOnce = 0;
  Seconds time{};
  /// A simulation ends at the deadline. Arithmetic goes on to count all the work.
  bool missesDeadline = false;

  int64_t jobs() const;
  /// Takes what it holds as the first of `count` like laps.
  void repeat(int64_t count);
};

}  // namespace burnin::cli
