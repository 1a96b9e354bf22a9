#include "kube/store.hpp"

#include <gtest/gtest.h>

namespace burnin::kube {
namespace {

class StoreTest : public ::testing::Test {
 protected:
  static Job at(uint64_t version) { return {.meta = {.version = version}}; }

  ByName<Job> jobs;
  Store<Job> store{jobs};
};

TEST_F(StoreTest, ALateWatchDoesNotUndoOurWrite) {
  store.written("a", 9, at(9));
  store.watched("a", 5, at(5));
  store.watched("a", 6, std::nullopt);

  EXPECT_EQ(jobs.at("a").meta.version, 9);
}

TEST_F(StoreTest, ALateReplyDoesNotReviveADeletedObject) {
  store.watched("a", 5, at(5));
  store.watched("a", 6, std::nullopt);
  store.written("a", 5, at(5));

  EXPECT_TRUE(jobs.empty());
}

TEST_F(StoreTest, AListRemovesWhatItLacksButNotWhatIsNewer) {
  store.watched("gone", 3, at(3));
  store.beginList(7);
  store.listed("kept", 2, at(2));
  store.written("new", 8, at(8));
  store.endList(7);

  EXPECT_FALSE(jobs.contains("gone"));
  EXPECT_TRUE(jobs.contains("kept"));
  EXPECT_TRUE(jobs.contains("new"));
}

TEST_F(StoreTest, AClusterRestoredFromABackupIsBelieved) {
  store.watched("a", 90, at(90));
  store.beginList(10);
  store.listed("a", 4, at(4));
  store.endList(10);

  EXPECT_EQ(jobs.at("a").meta.version, 4);
}

}  // namespace
}  // namespace burnin::kube
