#include "kube/reflector.hpp"

#include <fmt/core.h>

#include <utility>

#include "kube/clock.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "kube/log.hpp"

namespace burnin::kube {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxEventBytes = size_t{16} << 20U;
constexpr Duration kSilenceMargin = 3s;
constexpr Duration kDiscoveryInterval = 5s;
constexpr int kFailuresOfABrokenWatch = 5;
/// After a failure, so that even a quiet collection soon shows whether its watch works.
constexpr Duration kTrialWatch = 5s;

class Reflector {
 public:
  Reflector(Cluster& cluster, const Collection& collection, Sink& sink, const std::stop_token& stop)
      : client_(cluster), collection_(collection), sink_(sink), stop_(stop) {}

  bool needsList() const { return !version_; }
  void startOver() { version_.reset(); }
  void noteFailure() {
    if (++failures_ == kFailuresOfABrokenWatch) sink_.setBroken(true);
  }
  void noteSuccess() {
    if (std::exchange(failures_, 0) >= kFailuresOfABrokenWatch) sink_.setBroken(false);
  }
  /// Whether a watch has brought an event since this was last asked.
  bool takeProgress() { return std::exchange(progressed_, false); }

  void list() {
    std::string continuation;
    uint64_t version = 0;
    do {
      const auto query =
          fmt::format("limit={}&continue={}", collection_.pageSize, escapeQueryValue(continuation));
      const Document reply{client_.send({.path = pathWith(query), .timeout = 60s}, stop_)};
      const auto page = reply.root();
      if (continuation.empty()) {
        version = parseVersion(page["metadata"]["resourceVersion"].view());
        sink_.beginList(version);
      }
      page["items"].forEachItem([&](const Element& object) { sink_.listed(object); });
      continuation = page["metadata"]["continue"].text();
    } while (!continuation.empty());
    sink_.endList(version);
    version_ = version;
  }

  void watch(Duration timeout) {
    if (failures_ > 0) timeout = std::min(timeout, kTrialWatch);
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(jittered(timeout));
    const auto query = fmt::format("watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                                   seconds.count(), *version_);
    std::string pending;
    const auto onData = [&](std::string_view data) {
      for (auto end = data.find('\n'); end != std::string_view::npos; end = data.find('\n')) {
        // If the event cannot be taken in, a watch from the same version would only meet it again.
        startOver();
        handle(Document{std::exchange(pending.append(data.substr(0, end)), {})}.root());
        data.remove_prefix(end + 1);
      }
      if (pending.append(data).size() > kMaxEventBytes) {
        startOver();
        throw std::runtime_error("an event is larger than the limit of 16 MiB");
      }
    };
    const auto began = SteadyClock::now();
    client_.send({.path = pathWith(query), .timeout = seconds + kSilenceMargin, .onData = onData}, stop_);
    // A proxy may end every watch at once, with nothing in it.
    if (progressed_ || SteadyClock::now() - began > timeout / 2) return noteSuccess();
    noteFailure();
  }

 private:
  std::string pathWith(const std::string& query) const {
    const auto& selector = collection_.labelSelector;
    return collection_.path + "?" + query +
           (selector.empty() ? "" : "&labelSelector=" + escapeQueryValue(selector));
  }

  void handle(const Element& event) {
    const auto type = event["type"].view();
    const auto object = event["object"];
    if (type == "ERROR") throw ApiError(static_cast<int>(object["code"].integer()), object["message"].text());
    if (type != "BOOKMARK") sink_.watched(object, type == "DELETED");
    version_ = parseVersion(object["metadata"]["resourceVersion"].view());
    progressed_ = true;
    noteSuccess();
  }

  Client client_;
  const Collection& collection_;
  Sink& sink_;
  const std::stop_token& stop_;
  std::optional<uint64_t> version_;
  bool progressed_ = false;
  /// In a row.
  int failures_ = 0;
};

}  // namespace

void reflect(Cluster& cluster, const Collection& collection, Duration watchTimeout, Sink& sink, Tally& lists,
             const std::stop_token& stop) {
  Reflector reflector{cluster, collection, sink, stop};
  Backoff backoff{100ms, 10s};
  for (Duration pause{}; sleepFor(pause, stop);) {
    const auto began = SteadyClock::now();
    try {
      if (reflector.needsList()) {
        reflector.list();
        lists.add({collection.resource()});
      }
      reflector.watch(watchTimeout);
    } catch (const ApiError& error) {
      // Whatever the server objects to in our version, a list is right.
      reflector.startOver();
      if (error.status == ApiError::kNotFound && collection.optional) {
        sink.notServed();
        reflector.noteSuccess();
        pause = kDiscoveryInterval;
        continue;
      }
      if (error.status != ApiError::kGone) {
        reflector.noteFailure();
        log::warn("watch refused", {{"path", collection.path}, {"error", error.what()}});
      }
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      reflector.noteFailure();
      log::warn("watch broke", {{"path", collection.path}, {"error", error.what()}});
    }
    // A watch that closes at once is backed off like one that fails, unless it is working off a backlog.
    const bool catchesUp = reflector.takeProgress() && !reflector.needsList();
    if (catchesUp || SteadyClock::now() - began > 1s) backoff.reset();
    pause = backoff.next();
  }
}

}  // namespace burnin::kube
