#include "kube/decode.hpp"

#include <gtest/gtest.h>

#include "kube/document.hpp"

namespace burnin::kube {
namespace {

TEST(Decode, AnObjectWithNothingButMetadataReadsAsEmpty) {
  simdjson::dom::parser parser;
  const auto bare = parse(parser, R"({"metadata": {"name": "bare", "resourceVersion": "1"}})");

  EXPECT_EQ(bare["spec"].json(), "null");
  EXPECT_EQ(decodeResult(bare).spec.node, "");
  EXPECT_EQ(decodeRecord(bare).nodeUid, "");
  EXPECT_EQ(decodeCampaign(bare).spec, nullptr);
  EXPECT_TRUE(decodeNode(bare).taints.empty());
  EXPECT_FALSE(decodePod(bare, "ours"));
}

}  // namespace
}  // namespace burnin::kube
