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
constexpr Duration kPatience = kReaders * 90s;
// A runtime stores a long line in pieces of 16 KiB, which count as lines here. A document has up to 1 MiB.
constexpr int kTailLines = 80;
constexpr size_t kMaxLogBytes = size_t{2} << 20U;

}  // namespace

LogReader::LogReader(kube::Cluster& cluster, kube::Cache& cache, std::string ns)
    : cluster_(cluster), cache_(cache), namespace_(std::move(ns)), queue_(kMaxHeld, kPatience) {}

std::vector<std::jthread> LogReader::start() {
  std::vector<std::jthread> threads;
  threads.reserve(kReaders);
  while (threads.size() < kReaders)
    threads.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  return threads;
}

void LogReader::want(const std::vector<Meta>& pods) {
  const std::scoped_lock lock{mutex_};
  for (const auto& pod : queue_.want(pods)) {
    log::warn("log not read",
              {{"pod", pod.name}, {"error", "too many others ahead of it could not be read"}});
    cache_.logRead(pod.uid, std::nullopt);
  }
  cache_.with([&](Observed& observed) {
    std::erase_if(observed.logs, [&](const auto& entry) { return !queue_.wants(entry.first); });
  });
  if (queue_.hasNext()) changes_.notify_all();
}

void LogReader::awaitReads(Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  changes_.wait_for(lock, stop, timeout, [this] { return reading_ == 0 && !queue_.hasNext(); });
}

std::optional<Meta> LogReader::next(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  changes_.wait(lock, stop, [this] { return queue_.hasNext(); });
  if (stop.stop_requested()) return std::nullopt;
  ++reading_;
  return queue_.next();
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
    const auto began = kube::SteadyClock::now();
    auto document = read(client, *pod, stop);
    const auto took = std::chrono::ceil<Duration>(kube::SteadyClock::now() - began);
    const std::scoped_lock lock{mutex_};
    if (!document) queue_.noteFailure(pod->uid, took);
    if (queue_.wants(pod->uid)) cache_.logRead(pod->uid, std::move(document));
    if (--reading_ == 0) changes_.notify_all();
  }
}

}  // namespace burnin::controllers
