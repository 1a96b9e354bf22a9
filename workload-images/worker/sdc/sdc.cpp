#include "workload-images/worker/sdc/sdc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/api/reasons.hpp"
#include "machine/system/detached.hpp"
#include "workload-images/worker/sdc/backend.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/session.hpp"
#include "workload-images/worker/sdc/verdict.hpp"

namespace burnin::sdc {
namespace {

using namespace std::chrono_literals;
using namespace worker;

// Other bad devices get a moment to show. Any longer, and a suspended campaign could lose the failure.
constexpr Duration kAfterFailure = 2s;
constexpr Duration kLongestCleanUp = 2s;
constexpr Duration kBetweenProgressLines = 10s;

Inconclusive hung(const Options& options) {
  return {reasons::kDeviceHung, "no work finished for " + formatDuration(options.hangTimeout)};
}

/// One stage of a session on all its devices, each on a thread.
class Stage {
 public:
  Stage(const std::shared_ptr<Session>& session, void (Session::*work)(size_t)) : session_(*session) {
    for (size_t device = 0; device < session->size(); ++device) {
      busy_.emplace(device, Busy{startDetached([session, work, device] { (*session.*work)(device); })});
    }
  }

  /// Waits for a tick at most, and tells whether a device is still busy and not hung.
  bool goesOn(const Options& options) {
    if (!busy_.empty()) busy_.begin()->second.end.wait_for(kTick);
    std::erase_if(
        busy_, [](const auto& entry) { return entry.second.end.wait_for(0s) == std::future_status::ready; });
    for (auto& [device, busy] : busy_) {
      // Counting ticks, not time, leaves out a spell in which the whole process was frozen.
      const auto heartbeats = session_.heartbeats(device);
      busy.silence =
          std::exchange(busy.heartbeats, heartbeats) == heartbeats ? busy.silence + kTick : Duration{};
      if (busy.silence > options.hangTimeout) session_.setTrouble(device, hung(options));
    }
    std::erase_if(busy_, [&](const auto& entry) { return entry.second.silence > options.hangTimeout; });
    return !busy_.empty();
  }

 private:
  struct Busy {
    std::future<void> end;
    uint64_t heartbeats = 0;
    Duration silence{};
  };

  Session& session_;
  std::map<size_t, Busy> busy_;
};

/// That of the case which precedes `next`, or 0 if none does.
uint64_t iterationBefore(const Case& next) {
  return next.kernel == 0 && next.iteration > 0 ? next.iteration - 1 : next.iteration;
}

std::string progressOf(const Options& options, const Record& record) {
  uint64_t products = 0;
  uint64_t iteration = 0;
  for (const auto& device : record.devices) {
    products += device.products;
    iteration = std::max(iteration, iterationBefore(device.next));
  }
  return fmt::format("sdc: {:.0f}s of {}, seeds {} to {}, {} products checked", record.elapsed.count(),
                     formatDuration(options.duration), options.seed, options.seedOf(iteration), products);
}

class Run {
 public:
  Run(const Options& options, Backend backend, const Stop& stop, const Listener& listener)
      : options_(options),
        build_(std::move(backend.build)),
        session_(std::make_shared<Session>(options, std::move(backend.devices))),
        stop_(stop),
        listener_(listener) {}

  /// Freeing a wedged GPU's memory may never return, and the verdict has yet to be reported.
  ~Run() {
    startDetached([session = std::move(session_)]() mutable { session.reset(); }).wait_for(kLongestCleanUp);
  }

  ResultDocument judge() {
    for (Stage preparing(session_, &Session::prepare); preparing.goesOn(options_) && !mustStop();) continue;
    if (!endedEarly_ && !session_->hasTrouble()) work();
    session_->close();

    auto record = session_->record();
    record.endedEarly = endedEarly_;
    listener_.onProgress(progressOf(options_, record));
    if (session_->blamesADevice()) listener_.onFailure(verdictOn(options_, record, build_));
    if (!endedEarly_ && !session_->hasTrouble()) explainOutvoted(record.rulings);
    return verdictOn(options_, record, build_);
  }

 private:
  bool mustStop() { return (endedEarly_ = stop_.cause()).has_value(); }

  void work() {
    session_->begin();
    std::optional<Clock::time_point> cancelAt;
    bool failed = false;
    auto nextLine = Clock::now() + kBetweenProgressLines;
    for (Stage working(session_, &Session::work); working.goesOn(options_) && !mustStop();) {
      const auto now = Clock::now();
      if (!failed && session_->blamesADevice()) {
        failed = true;
        listener_.onFailure(verdictOn(options_, session_->record(), build_));
      }
      if (!cancelAt && (failed || session_->hasTrouble())) cancelAt = now + kAfterFailure;
      if (cancelAt && now > *cancelAt) session_->cancel();
      if (now < nextLine) continue;
      nextLine += kBetweenProgressLines;
      listener_.onProgress(progressOf(options_, session_->record()));
    }
    if (endedEarly_) return;
    for (Stage catchingUp(session_, &Session::catchUp); catchingUp.goesOn(options_) && !mustStop();) continue;
  }

  /// Only the first of each device, as it takes a while. The verdict stands without it.
  void explainOutvoted(std::vector<Ruling>& rulings) {
    std::vector<bool> explained(session_->size());
    try {
      for (auto& ruling : rulings) {
        if (ruling.kind != Ruling::Kind::Outvoted || explained[ruling.device]) continue;
        explained[ruling.device] = true;
        ruling.corruption = awaitDetached([session = session_, ruling] { return session->explain(ruling); },
                                          stop_, options_.hangTimeout, hung(options_));
      }
    } catch (const std::exception& error) {
      listener_.onProgress(fmt::format("sdc: cannot find where the results differ: {}", error.what()));
    }
  }

  const Options& options_;
  std::string build_;
  std::shared_ptr<Session> session_;
  const Stop& stop_;
  const Listener& listener_;
  std::optional<Inconclusive> endedEarly_;
};

}  // namespace

ResultDocument runSdc(const Options& options, Backend backend, const Stop& stop, const Listener& listener) {
  auto& devices = backend.devices;
  if (std::cmp_less(devices.size(), options.devices)) {
    throw Inconclusive(
        reasons::kGpusMissing,
        fmt::format("CUDA shows {} of the {} GPUs expected; MIG slices and time-sliced replicas count as one",
                    devices.size(), options.devices));
  }
  listener.onProgress(fmt::format("sdc: {} {} devices for {}, seed {}", devices.size(), options.backend,
                                  formatDuration(options.duration), options.seed));
  if (!options.fault.empty() && !devices.empty()) {
    auto& victim = devices[options.seed % devices.size()];
    victim = withFault(std::move(victim), options.fault, options.seed, kernelsNamed(options.kernels));
  }
  return Run(options, std::move(backend), stop, listener).judge();
}

ResultDocument runSdc(const Options& options, const Stop& stop, const Listener& listener) {
  const Inconclusive stuck(reasons::kDeviceHung,
                           "the back end did not start within " + formatDuration(options.hangTimeout));
  auto backend =
      awaitDetached([name = options.backend] { return openBackend(name); }, stop, options.hangTimeout, stuck);
  return runSdc(options, std::move(backend), stop, listener);
}

}  // namespace burnin::sdc
