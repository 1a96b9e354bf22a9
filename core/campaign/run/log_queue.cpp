#include "core/campaign/run/log_queue.hpp"

#include <utility>

namespace burnin {

std::vector<Meta> LogQueue::want(const std::vector<Meta>& pods) {
  const auto earlier = std::exchange(requests_, {});
  queue_.clear();
  held_ = 0;
  std::vector<Meta> givenUp;
  for (const auto& pod : pods) {
    const auto known = earlier.find(pod.uid);
    auto& request = requests_[pod.uid] = known == earlier.end() ? Request{wasted_} : known->second;
    if (request.state == Request::State::Held) ++held_;
    if (request.state != Request::State::Queued) continue;
    if (wasted_ - request.wastedBefore < patience_) {
      queue_.push_back(pod);
    } else {
      request.state = Request::State::Unreadable;
      givenUp.push_back(pod);
    }
  }
  return givenUp;
}

Meta LogQueue::next() {
  auto pod = std::move(queue_.front());
  queue_.pop_front();
  requests_.at(pod.uid).state = Request::State::Held;
  ++held_;
  return pod;
}

void LogQueue::noteFailure(const std::string& uid, Duration took) {
  wasted_ += took;
  if (const auto request = requests_.find(uid); request != requests_.end())
    request->second.state = Request::State::Unreadable;
}

}  // namespace burnin
