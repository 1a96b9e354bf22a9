#include "workload-images/worker/health/sampler.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace burnin::worker {

struct Sampler::State {
  static constexpr uint64_t kThoroughEvery = 30;

  std::mutex mutex;
  std::condition_variable wake;
  bool finishing = false;
  bool finished = false;
  uint64_t readings = 0;
  std::optional<Clock::time_point> readingSince;

  void run(Duration period, const Reading& reading) {
    std::unique_lock lock(mutex);
    while (!finished) {
      const bool last = finishing;
      const bool thorough = last || readings % kThoroughEvery == 0;
      readingSince = Clock::now();
      lock.unlock();
      reading(thorough);
      lock.lock();
      readingSince.reset();
      ++readings;
      finished = last;
      wake.wait_for(lock, period, [&] { return finishing; });
    }
  }
};

Sampler::Sampler(Duration period, Reading reading) : state_(std::make_shared<State>()) {
  std::thread(&State::run, state_, period, std::move(reading)).detach();
}

Sampler::~Sampler() { finish(); }

void Sampler::finish() {
  const std::scoped_lock lock(state_->mutex);
  state_->finishing = true;
  state_->wake.notify_one();
}

bool Sampler::finished() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->finished;
}

uint64_t Sampler::readings() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->readings;
}

bool Sampler::stuck(Duration patience) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->readingSince && Clock::now() - *state_->readingSince > patience;
}

}  // namespace burnin::worker
