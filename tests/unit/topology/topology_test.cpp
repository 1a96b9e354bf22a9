#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>

#include "core/topology/matrix_reader.hpp"
#include "core/topology/placement.hpp"
#include "core/topology/rank_plan.hpp"

namespace burnin {
namespace {

using std::to_string;

int between(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

std::string oneOf(const std::vector<std::string>& choices) {
  return choices[between(0, static_cast<int>(choices.size()) - 1)];
}

CpuSet someCpus(int most) {
  CpuSet cpus;
  for (int ranges = between(1, 4); ranges > 0; --ranges) {
    const int first = between(0, most);
    for (int cpu = std::min(most, first + between(0, 20)); cpu >= first; --cpu) cpus.insert(cpu);
  }
  return cpus;
}

std::string noise(const std::string& alphabet, int mostBytes) {
  std::string text(between(0, mostBytes), ' ');
  for (auto& c : text) c = alphabet[between(0, static_cast<int>(alphabet.size()) - 1)];
  return text;
}

Topology nodeWith(int gpus, int nics, const std::function<std::string(int, int)>& linkBetween) {
  Topology node;
  for (int gpu = 0; gpu < gpus; ++gpu) node.labels.push_back("GPU" + to_string(gpu));
  for (int nic = 0; nic < nics; ++nic) {
    node.labels.push_back("NIC" + to_string(nic));
    node.nicNames.push_back("mlx5_" + to_string(nics - nic));
  }
  node.affinities.resize(gpus);
  node.links.assign(gpus + nics, std::vector(gpus + nics, *linkNamed("X")));
  for (int a = 0; a < gpus + nics; ++a) {
    for (int b = 0; b < a; ++b) node.links[a][b] = node.links[b][a] = *linkNamed(linkBetween(b, a));
  }
  return node;
}

Topology someNode(int mostGpus) {
  const std::vector<std::string> names{"NV18", "SYS", "NV1", "PIX", "PXB", "PHB", "NODE"};
  const std::vector used(names.begin(), names.begin() + between(1, 7));
  auto node = nodeWith(between(1, mostGpus), between(0, 3), [&](int, int) { return oneOf(used); });
  const std::vector domains{someCpus(40), someCpus(40), parseCpus("0-7,32-39"), parseCpus("8-15,40-47")};
  for (auto& affinity : node.affinities) {
    const int domain = between(0, 3);
    affinity = {formatList(domains[domain]), domains[domain], domain};
  }
  return node;
}

Topology nodeNear(const std::vector<std::string>& lists) {
  auto node = nodeWith(static_cast<int>(lists.size()), 0, [](int, int) { return "SYS"; });
  for (size_t gpu = 0; gpu < lists.size(); ++gpu) {
    if (!lists[gpu].empty()) node.affinities[gpu].cpus = parseCpus(lists[gpu]);
  }
  return node;
}

struct Spelling {
  std::string prefix;
  std::string gap = "\t";
  std::string end = "\n";
};

std::string printed(const Topology& node, const Spelling& spelling = {}) {
  const auto& [prefix, gap, end] = spelling;
  auto text = prefix;
  for (const auto& label : node.labels) text.append(gap).append(label);
  text += gap + "CPU Affinity" + gap + "NUMA Affinity" + gap + "GPU NUMA ID" + end;
  for (size_t row = 0; row < node.labels.size(); ++row) {
    text += prefix + node.labels[row];
    for (const auto& link : node.links[row]) text += gap + link.name;
    if (row < node.affinities.size()) {
      const auto& affinity = node.affinities[row];
      text.append(gap + affinity.cpuList).append(gap + to_string(*affinity.memoryNode)).append(gap + "N/A");
    }
    text += end;
  }
  for (int nic = 0; nic < node.nics(); ++nic) {
    text.append(prefix + node.nicLabel(nic)).append(": " + node.nicNames[nic]).append(end);
  }
  return text;
}

std::optional<Topology> readOrNothing(const std::string& text) {
  try {
    return readMatrix(text);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::vector<std::string> listsOf(const Topology& node, const PlanOptions& options = {}) {
  std::vector<std::string> lists;
  for (const auto& rank : planRanks(node, node.allGpus(), options)) {
    lists.push_back(formatList(rank.cpus) + (rank.near ? "" : " far") + (rank.shared ? " shared" : ""));
  }
  return lists;
}

using Lists = std::vector<std::string>;

TEST(Links, AreCountedAlikeHoweverTheGpusAreNumbered) {
  const auto bridged = [](int sum) {
    return nodeWith(4, 2, [sum](int a, int b) { return a + b == sum ? "NV4" : "SYS"; });
  };
  EXPECT_EQ(countGpuLinks(bridged(1)), "1 NV4, 5 SYS");
  EXPECT_EQ(countGpuLinks(bridged(2)), "1 NV4, 5 SYS");
  EXPECT_EQ(countGpuLinks(nodeWith(2, 0, [](int, int) { return "SOC"; })), "1 SYS");
  EXPECT_EQ(countGpuLinks(nodeWith(1, 1, [](int, int) { return "PIX"; })), "none");
}

TEST(Cpus, ListsAndMasksReadBackAsTheyWerePrinted) {
  EXPECT_TRUE(rc::check([] {
    const auto cpus = someCpus(between(0, kMaxCpus - 1));
    RC_ASSERT(parseCpus(formatList(cpus)) == cpus);
    RC_ASSERT(parseCpus(formatMask(cpus)) == cpus);
  }));
}

TEST(Cpus, AnyTextIsRefusedOrMeansCpusWithinTheLimit) {
  EXPECT_TRUE(rc::check([] {
    CpuSet cpus;
    try {
      cpus = parseCpus(noise("00011289xf,,--: ", 8));
    } catch (const std::invalid_argument&) {
      return;
    }
    if (!cpus.empty()) RC_ASSERT(*cpus.begin() >= 0 && *cpus.rbegin() < kMaxCpus);
    RC_ASSERT(parseCpus(formatMask(cpus)) == cpus);
  }));
}

TEST(Matrix, ReadsTheSameHoweverItWasSaved) {
  EXPECT_TRUE(rc::check([] {
    const auto node = someNode(12);
    const Spelling spelling{oneOf({"", "    ", "[1,0]<stdout>:", "node-7: ", "0: ", "\x1b[32m", "> "}),
                            oneOf({"\t", " ", "      ", " | ", "\u00A0 "}),
                            oneOf({"\n", "\r\n", "\r", " \n\n", "\nGPU0 is warm\n"})};
    RC_ASSERT(readMatrix("$ nvidia-smi topo -m\n" + printed(node, spelling) + "GPU0 done\n") == node);
  }));
}

TEST(Matrix, CutAnywhereIsRefusedOrWhole) {
  EXPECT_TRUE(rc::check([] {
    const auto node = someNode(3);
    const auto text = printed(node, {.gap = oneOf({"\t", "  "})});
    for (auto size = text.size(); size-- > 0;) {
      const auto read = readOrNothing(text.substr(0, size));
      if (read) RC_ASSERT(read->links == node.links && read->affinities == node.affinities);
    }
  }));
}

TEST(Matrix, DamagedAnywhereIsRefusedOrConsistent) {
  EXPECT_TRUE(rc::check([] {
    auto text = printed(someNode(4));
    text.replace(between(0, static_cast<int>(text.size())), between(0, 6), noise("GPUNVX01-,\t\n \x1b[", 6));
    const auto read = readOrNothing(text);
    if (!read) return;
    RC_ASSERT(read->gpus() + read->nics() == std::ssize(read->links));
    for (size_t a = 0; a < read->links.size(); ++a) {
      for (size_t b = 0; b < a; ++b) RC_ASSERT(read->links[a].at(b) == read->links[b].at(a));
    }
  }));
}

TEST(Matrix, AnEmptyCellMovesNoOther) {
  const std::map<std::string, std::pair<std::string, int>> rows{
      {"\t\t3\t\tN/A", {"", 3}},    {"\t\t3\t\t7", {"", 3}},   {"\t\t\t\tN/A", {"", -1}},
      {"\t5\t\t\tN/A", {"5", -1}},  {"    3    N/A", {"", 3}}, {"  0-7    N/A", {"0-7", -1}},
      {"\tN/A\tN/A\tN/A", {"", -1}}};
  for (const auto& [row, expected] : rows) {
    const auto read = readMatrix("GPU0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\nGPU0\t X " + row + "\n");
    const auto& affinity = read.affinities.at(0);
    EXPECT_EQ(std::pair(affinity.cpuList, affinity.memoryNode.value_or(-1)), expected) << row;
  }
}

TEST(Placement, PicksWhatTryingEverySetWould) {
  EXPECT_TRUE(rc::check([] {
    const auto node = someNode(9);
    const auto available = someCpus(node.gpus() - 1);
    const int count = between(1, static_cast<int>(available.size()));
    for (const int sign : {1, -1}) {
      std::set<std::pair<int, std::vector<int>>> sets;
      for (unsigned mask = 0; mask < 1U << node.gpus(); ++mask) {
        if (std::popcount(mask) != count) continue;
        auto gpus = node.allGpus();
        std::erase_if(gpus, [&](int gpu) { return (mask >> gpu & 1U) == 0; });
        if (std::ranges::includes(available, gpus)) sets.emplace(sign * linkCostOf(node, gpus), gpus);
      }
      const auto policy = sign == 1 ? PlacementPolicy::Pack : PlacementPolicy::Spread;
      RC_ASSERT(pickGpus(node, count, policy, available) == sets.begin()->second);
    }
  }));
}

TEST(Placement, SearchesLargeRegularNodesAndRefusesLargeIrregularOnes) {
  const auto islands = nodeWith(72, 0, [](int a, int b) { return a % 2 == b % 2 ? "NV18" : "SYS"; });
  const auto picked = pickGpus(islands, 36, PlacementPolicy::Pack, parseCpus("1-71"));
  EXPECT_EQ(CpuSet(picked.begin(), picked.end()), parseCpus("1-71:2"));

  const auto irregular = nodeWith(64, 0, [](int a, int b) { return "NV" + to_string(1 + (a * b + a) % 67); });
  EXPECT_EQ(pickGpus(irregular, 12, PlacementPolicy::Pack, parseCpus("0-23")).size(), 12);
  EXPECT_THROW(pickGpus(irregular, 32, PlacementPolicy::Pack, parseCpus("0-63")), std::invalid_argument);
}

TEST(RankPlan, KeepsACoresThreadsWithOneRank) {
  EXPECT_EQ(listsOf(nodeNear({"0-3,8-11", "0-3,8-11"})), (Lists{"0-1,8-9", "2-3,10-11"}));
  EXPECT_EQ(listsOf(nodeNear({"0,2,4,6", "0,2,4,6"})), (Lists{"0,4", "2,6"}));
  EXPECT_EQ(listsOf(nodeNear({"0-7", "0-7"})), (Lists{"0-3", "4-7"}));
  EXPECT_EQ(listsOf(nodeNear({"0-7", "0-7"}), {.twoThreadsPerCore = true}), (Lists{"0-1,4-5", "2-3,6-7"}));
}

TEST(RankPlan, TakesFarCoresBeforeSharingAny) {
  const auto node = nodeNear({"0-3", "4-7"});
  EXPECT_EQ(listsOf(node, {.cpuset = parseCpus("0-3")}), (Lists{"0-1", "2-3 far"}));
  EXPECT_EQ(listsOf(node, {.cpuset = parseCpus("0-3,9")}), (Lists{"0-3", "9 far"}));
  EXPECT_EQ(listsOf(node, {.cpuset = parseCpus("5")}), (Lists{"5 far shared", "5 shared"}));
  EXPECT_EQ(listsOf(nodeNear({"", ""})), (Lists{" far", " far"}));
}

TEST(RankPlan, StaysInTheCpusetAndSharesOnlyWhenNoCpuIsLeft) {
  EXPECT_TRUE(rc::check([] {
    const auto node = someNode(8);
    const auto cpuset = someCpus(63);
    CpuSet used;
    size_t total = 0;
    const auto ranks = planRanks(node, node.allGpus(), {.cpuset = cpuset});
    for (const auto& rank : ranks) {
      RC_ASSERT(std::ranges::includes(cpuset, rank.cpus));
      RC_ASSERT(rank.threads.has_value());
      RC_ASSERT(rank.cpus.contains(rank.threads->driver));
      used.insert(rank.cpus.begin(), rank.cpus.end());
      total += rank.cpus.size();
      for (int nic = 0; nic < node.nics(); ++nic) {
        RC_ASSERT(node.linkToNic(rank.gpu, rank.nic.value()).cost <= node.linkToNic(rank.gpu, nic).cost);
      }
    }
    const bool shared = std::ranges::any_of(ranks, &RankPlan::shared);
    RC_ASSERT(shared == (total > used.size()));
    RC_ASSERT(!shared || used == cpuset);
  }));
}

}  // namespace
}  // namespace burnin
