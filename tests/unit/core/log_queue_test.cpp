#include "core/campaign/run/log_queue.hpp"

#include <gtest/gtest.h>

namespace burnin {
namespace {

class LogQueues : public ::testing::Test {
 protected:
  static constexpr size_t kHeld = 4;
  static constexpr std::chrono::seconds kTimeout{5};

  void end(int pods) {
    while (pods-- > 0) waiting_.emplace_back().uid = std::to_string(ended_++);
  }

  /// Reads and stores a batch at a time, until nothing waits. `answers` says whose kubelet does.
  void drain(const std::function<bool(int)>& answers) {
    while (!waiting_.empty()) {
      auto done = queue_.want(waiting_);
      givenUp_ += done.size();
      size_t held = 0;
      for (; queue_.hasNext(); ++held) {
        const auto& uid = done.emplace_back(queue_.next()).uid;
        if (answers(std::stoi(uid))) {
          ++read_;
        } else {
          queue_.noteFailure(uid, kTimeout);
        }
      }
      ASSERT_LE(held, kHeld);
      ASSERT_FALSE(done.empty());
      for (const auto& pod : done)
        std::erase_if(waiting_, [&](const Meta& each) { return each.uid == pod.uid; });
    }
  }

  LogQueue queue_{kHeld, 8 * kTimeout};
  std::vector<Meta> waiting_;
  int ended_ = 0;
  size_t read_ = 0;
  size_t givenUp_ = 0;
};

TEST_F(LogQueues, LoseNoLogBehindOthersThatCanBeRead) {
  end(500);
  drain([](int pod) { return pod % 100 != 0; });
  EXPECT_EQ(read_, 495);
  EXPECT_EQ(givenUp_, 0);
}

TEST_F(LogQueues, GiveUpWhereNoKubeletAnswersAndTryAgainForLaterPods) {
  end(500);
  drain([](int) { return false; });
  EXPECT_EQ(givenUp_, 492);

  end(20);
  drain([](int) { return true; });
  EXPECT_EQ(read_, 20);
}

}  // namespace
}  // namespace burnin
