#include <algorithm>
#include <functional>

#include "bench/fleet/judges.hpp"
#include "core/api/limit.hpp"
#include "core/api/statistics.hpp"

namespace burnin::fleet {
namespace {

using Group = std::vector<int>;
using Kind = RunResult::Kind;

/// Runs the campaign's rounds on the nodes of one model. Like the operator, it repeats what the harness
/// loses.
class Rounds {
 public:
  using OnFailure = std::function<void(Rounds&, const Group&)>;

  Rounds(World& world, int model, Judgement& judgement) : world_(world), judgement_(judgement) {
    for (size_t i = 0; i < world.machines.size(); ++i) {
      if (world.machines[i].model == model) nodes_.push_back(static_cast<int>(i));
    }
  }

  void runAll(const OnFailure& onFailure) {
    auto sizes = world_.groupSizes;
    for (int size = 1; world_.groupSizes.empty() && size < 2 * std::ssize(nodes_); size *= 2)
      sizes.push_back(size);
    for (const int size : sizes) {
      for (int i = 0; i < world_.settings.iterations; ++i) runRound(static_cast<size_t>(size), onFailure);
    }
  }

  bool passes(const Group& group) { return passes(group, attempt(group)); }

  void blame(int node, int rounds) {
    judgement_.blamed.insert(node);
    if (rounds > 0) judgement_.searches[node] = {.rounds = rounds, .elapsed = static_cast<double>(rounds)};
  }

  std::optional<int> provenPartner(const Group& suspects) const {
    const auto found = std::ranges::find_if(proven_, [&](int node) {
      return !judgement_.blamed.contains(node) && std::ranges::count(suspects, node) == 0;
    });
    return found == proven_.end() ? std::nullopt : std::optional{*found};
  }

 private:
  RunResult attempt(const Group& group) {
    for (;;) {
      judgement_.nodeRuns += group.size();
      const auto result = world_.run(group);
      if (result.kind == Kind::Finished) speeds_[group.size()].push_back(result.speed);
      if (result.kind < Kind::Evicted) return result;
    }
  }

  bool passes(const Group& group, const RunResult& first) {
    const auto isGood = [&](const RunResult& result) {
      return result.kind == Kind::Finished &&
             result.speed >= (1 - kUsualLimit) * medianOf(recent(group.size()));
    };
    const bool passed = isGood(first) || (first.kind == Kind::Finished && isGood(attempt(group)));
    if (passed && group.size() > 1) proven_ = group;
    return passed;
  }

  std::vector<double> recent(size_t size) const {
    const auto& all = speeds_.at(size);
    return {all.end() - std::min<ptrdiff_t>(std::ssize(all), 100), all.end()};
  }

  void runRound(size_t size, const OnFailure& onFailure) {
    std::erase_if(nodes_, [&](int node) { return judgement_.blamed.contains(node); });
    std::ranges::shuffle(nodes_, world_.random);
    size = std::min(size, nodes_.size());
    std::vector<std::pair<Group, RunResult>> runs;
    for (size_t start = 0; start < nodes_.size(); start += size) {
      const auto first = nodes_.begin() + static_cast<ptrdiff_t>(std::min(start, nodes_.size() - size));
      const Group group{first, first + static_cast<ptrdiff_t>(size)};
      runs.emplace_back(group, attempt(group));
    }
    std::erase_if(runs, [&](const auto& run) { return passes(run.first, run.second); });
    for (const auto& [group, result] : runs) onFailure(*this, group);
  }

  World& world_;
  Judgement& judgement_;
  Group nodes_;
  Group proven_;
  std::map<size_t, std::vector<double>> speeds_;
};

Judgement judgeWith(World world, const Rounds::OnFailure& onFailure) {
  Judgement judgement;
  for (int model = 0; model <= world.machines.back().model; ++model)
    Rounds{world, model, judgement}.runAll(onFailure);
  return judgement;
}

void halve(Rounds& rounds, const Group& failed) {
  std::vector<std::pair<Group, int>> open{{failed, 0}};
  while (!open.empty()) {
    const auto [group, depth] = open.back();
    open.pop_back();
    if (group.size() == 1) {
      rounds.blame(group.front(), depth);
    } else if (group.size() <= 3) {
      for (const int node : group) {
        const auto partner = rounds.provenPartner(group);
        if (partner && !rounds.passes({node, *partner})) rounds.blame(node, depth + 1);
      }
    } else {
      const auto middle = group.begin() + std::ssize(group) / 2;
      for (const auto& half : {Group{group.begin(), middle}, Group{middle, group.end()}}) {
        if (!rounds.passes(half)) open.emplace_back(half, depth + 1);
      }
    }
  }
}

}  // namespace

Judgement blameWholeGroups(World world) {
  return judgeWith(std::move(world), [](Rounds& rounds, const Group& group) {
    for (const int node : group) rounds.blame(node, 0);
  });
}

Judgement bisect(World world) { return judgeWith(std::move(world), halve); }

}  // namespace burnin::fleet
