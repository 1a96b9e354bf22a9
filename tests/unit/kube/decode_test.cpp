#include "kube/decode.hpp"

#include <gtest/gtest.h>

#include <climits>

#include "kube/document.hpp"

namespace burnin::kube {
namespace {

TEST(Decode, TextThatEndsWithinACharacterIsRefused) {
  EXPECT_THROW(Document{R"({"a long enough name": ")" + std::string{"\xf0"}}, std::runtime_error);
}

TEST(Decode, AnObjectWithNothingButMetadataReadsAsEmpty) {
  const Document document{R"({"metadata": {"name": "bare", "resourceVersion": "1"}})"};
  const auto bare = document.root();

  EXPECT_EQ(bare["spec"].json(), "null");
  EXPECT_EQ(decodeResult(bare).spec.node, "");
  EXPECT_EQ(decodeRecord(bare).nodeUid, "");
  EXPECT_EQ(decodeCampaign(bare).spec, nullptr);
  EXPECT_TRUE(decodeNode(bare).taints.empty());
  EXPECT_FALSE(decodePod(bare, "ours"));
}

TEST(Decode, NumbersAreReadAsGoWritesThem) {
  for (const std::string number : {"18446744073709552000", "100000000000000000000", "-9223372036854775809",
                                   "1e+21", "1.7976931348623157e+308", "5e-324", "0.1", "-0"}) {
    EXPECT_EQ(Document{"{\"a\":" + number + "}"}.root()["a"].number(), std::strtod(number.c_str(), nullptr));
  }
  EXPECT_EQ(Document{"[9223372036854775807,1.5]"}.root().json(), "[9223372036854775807,1.5]");
}

TEST(Decode, WhatIsNoJsonIsRefused) {
  for (const auto* text : {"", "{", "[1e999]", "[1e-999]", "[\"\xff\"]", "{} {}"})
    EXPECT_THROW(Document{text}, std::runtime_error) << text;
}

TEST(Decode, ASpecOfAnyDepthLeavesItsObjectReadable) {
  const auto deep = std::string(100'000, '[') + std::string(100'000, ']');
  const Document document{R"({"metadata": {"resourceVersion": "1", "finalizers": ["f"]}, "spec": )" + deep +
                          "}"};

  const auto campaign = decodeCampaign(document.root());
  EXPECT_EQ(campaign.specError, "it is over 100 levels deep");
  EXPECT_EQ(campaign.finalizers.size(), 1);
  EXPECT_EQ(decodeSchedule(document.root()).specError.message,
            "the spec cannot be read: it is over 100 levels deep");
}

TEST(Decode, QuantitiesHaveSuffixesAndNeverOverflow) {
  const Document document{R"({"metadata": {"resourceVersion": "1"}, "status": {
      "capacity": {"cpu": "1500m", "memory": "2113407176Ki", "a/b": "2k", "c/d": "9E"},
      "allocatable": {"a/b": "1e3", "c/d": "9000000k"}}})"};
  const auto node = decodeNode(document.root());

  EXPECT_EQ(node.cpus, 1);
  EXPECT_EQ(node.memoryMebibytes, 2'063'874);
  EXPECT_EQ(node.count("a/b").capacity, 2000);
  EXPECT_EQ(node.count("a/b").allocatable, 1000);
  EXPECT_EQ(node.count("c/d").capacity, INT_MAX);
  EXPECT_EQ(node.count("c/d").allocatable, INT_MAX);
}

TEST(Decode, AnMpiJobHasFailedOnlyOnceItsConditionHolds) {
  const auto failureOf = [](const std::string& conditions) {
    const Document job{R"({"metadata": {"resourceVersion": "1"}, "status": {"conditions": )" + conditions +
                       "}}"};
    return decodeJob(job.root()).failure;
  };
  const std::string running = R"({"type": "Running", "status": "True"})";
  const std::string failed =
      R"({"type": "Failed", "reason": "DeadlineExceeded", "message": "late", "status": )";

  EXPECT_EQ(failureOf("[" + running + "," + failed + R"("True"}])"), "DeadlineExceeded: late");
  EXPECT_EQ(failureOf("[" + running + "," + failed + R"("False"}])"), std::nullopt);
  EXPECT_EQ(failureOf("[7, null]"), std::nullopt);
}

}  // namespace
}  // namespace burnin::kube
