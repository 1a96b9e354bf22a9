#include "operator/controllers/log_reader.hpp"

#include <fmt/core.h>

#include "core/api/names.hpp"
#include "core/campaign/run/logs.hpp"
#include "kube/log.hpp"
#include "kube/paths.hpp"

namespace burnin::controllers {
namespace {

using namespace std::chrono_literals;

constexpr size_t kReaders = 4;
constexpr size_t kMaxHeld = 32;
constexpr Duration kReadTimeout = 5s;
// Where no kubelet can be reached, a fleet's timeouts would add up to hours.
constexpr Duration kLongestQueue = 90s;
// A runtime stores a long line in pieces of 16 KiB, which count as lines here. A document has up to 1 MiB.
constexpr int kTailLines = 80;
constexpr size_t kMaxLogBytes = size_t{2} << 20U;

}  // namespace

LogReader::LogReader(kube::Cluster& cluster, kube::Cache& cache, std::string ns)
    : cluster_(cluster), cache_(cache), namespace_(std::move(ns)) {}

std::vector<std::jthread> LogReader::start() {
  std::vector<std::jthread> threads;
  threads.reserve(kReaders);
  while (threads.size() < kReaders)
    threads.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  return threads;
}

void LogReader::want(const std::vector<Meta>& pods) {
  const auto now = kube::SteadyClock::now();
  const std::scoped_lock lock{mutex_};
  const auto earlier = std::exchange(requests_, {});
  queue_.clear();
  held_ = 0;
  for (const auto& pod : pods) {
    const auto known = earlier.find(pod.uid);
    auto& request = requests_[pod.uid] = known == earlier.end() ? Request{now} : known->second;
    if (request.state == Request::State::Held) ++held_;
    if (request.state != Request::State::Queued) continue;
    if (now - request.since < kLongestQueue) {
      queue_.push_back(pod);
    } else {
      log::warn("log not read", {{"pod", pod.name}, {"error", "too many others were ahead of it"}});
      request.state = Request::State::Unreadable;
      cache_.logRead(pod.uid, std::nullopt);
    }
  }
  cache_.with([&](Observed& observed) {
    std::erase_if(observed.logs, [&](const auto& entry) { return !requests_.contains(entry.first); });
  });
  if (!queue_.empty()) changes_.notify_all();
}

std::optional<Meta> LogReader::next(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  changes_.wait(lock, stop, [this] { return !queue_.empty() && held_ < kMaxHeld; });
  if (stop.stop_requested()) return std::nullopt;
  auto pod = std::move(queue_.front());
  queue_.pop_front();
  requests_.at(pod.uid).state = Request::State::Held;
  ++held_;
  return pod;
}

std::optional<ResultDocument> LogReader::read(kube::Client& client, const Meta& pod,
                                              const std::stop_token& stop) const {
  const auto path = fmt::format("{}/{}/log?container={}&tailLines={}",
                                kube::paths::workloads(WorkloadKind::Pod, namespace_), pod.name,
                                names::kContainer, kTailLines);
  std::string text;
  const auto keep = [&](std::string_view data) {
    if (text.append(data).size() > kMaxLogBytes)
      throw std::runtime_error("its end is larger than the limit of 2 MiB");
  };
  try {
    client.send({.path = path, .timeout = kReadTimeout, .onData = keep}, stop);
    return documentInLog(text);
  } catch (const std::exception& error) {
    (stop.stop_requested() ? log::debug : log::warn)("log not read",
                                                     {{"pod", pod.name}, {"error", error.what()}});
    return std::nullopt;
  }
}

void LogReader::serve(const std::stop_token& stop) {
  kube::Client client{cluster_};
  while (const auto pod = next(stop)) {
    auto document = read(client, *pod, stop);
    const std::scoped_lock lock{mutex_};
    const auto request = requests_.find(pod->uid);
    if (request == requests_.end()) continue;
    if (!document) request->second.state = Request::State::Unreadable;
    cache_.logRead(pod->uid, std::move(document));
  }
}

}  // namespace burnin::controllers
