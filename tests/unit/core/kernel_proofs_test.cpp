#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

/// A letter for each node: right; wrong with no witness of its own; right on another platform; right, but
/// ended before the wrong case; or with results set aside. The answer has Passed, Failed or Inconclusive for
/// each.
std::string verdictsOfSdc(const std::string& nodes, int atOnce) {
  Simulation cluster;
  cluster.storesJson = true;
  cluster.addNodes(static_cast<int>(nodes.size()));
  cluster.report = [&](const std::string& node, const CreateWorkload&) {
    const char kind = nodes.at(std::stoul(node.substr(1)));
    ResultDocument document{.verdict = Verdict::Passed,
                            .measurements = {{"iterations", kind == 'e' ? 5 : 6}}};
    if (kind == 's') document.parameters["setAside"] = "gpu0";
    if (kind == 'w') {
      document = {
          .verdict = Verdict::Inconclusive, .reason = "BackendUnreliable", .message = "row 2 is wrong"};
      document.parameters = {{"unwitnessed", "gpu0"}, {"unwitnessedIteration", "5"}};
    }
    document.parameters["platform"] = kind == 'o' ? "other" : "usual";
    return document;
  };
  cluster.addCampaign(
      "burn",
      fmt::format(R"({{"concurrency": {{"maxNodes": {}}}, "tests": [{{"name": "sdc", "sdc": {{}}}}]}})",
                  atOnce));
  EXPECT_TRUE(cluster.runToEnd());
  std::string verdicts;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const auto node = fmt::format("n{}", index);
    verdicts += cluster.verdict(node).front();
    EXPECT_EQ(cluster.tainted(names::kFailedTaint).contains(node),
              cluster.verdict(node) == "Failed/DataCorruption");
  }
  return verdicts;
}

TEST(KernelProofs, LikeNodesBearOutAWrongResultInWhateverOrderTheyReport) {
  for (const auto& [nodes, verdicts] : {std::pair{"w", "I"},
                                        {"wr", "FP"},
                                        {"rrw", "PPF"},
                                        {"wwrrr", "FFPPP"},
                                        {"www", "III"},
                                        {"rwww", "PIII"},
                                        {"wwwr", "IIIP"},
                                        {"woo", "IPP"},
                                        {"wee", "IPP"},
                                        {"wer", "FPP"},
                                        {"s", "P"},
                                        {"sss", "PPP"},
                                        {"srr", "IPP"}}) {
    for (const int atOnce : {1, 5})
      EXPECT_EQ(verdictsOfSdc(nodes, atOnce), verdicts) << nodes << ' ' << atOnce;
  }
}

}  // namespace
}  // namespace burnin::testing
