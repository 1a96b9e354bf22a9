#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "machine/system/stop.hpp"

namespace burnin::worker {

/// Takes a reading again and again, on a thread that is left behind if it hangs in a driver.
class Sampler {
 public:
  /// Must own all that it uses, and not throw. The first, the last and every thirtieth are `thorough`.
  using Reading = std::function<void(bool thorough)>;

  Sampler(Duration period, Reading reading);
  ~Sampler();
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  /// Asks for one last reading, which begins after this call.
  void finish();

  bool finished() const;
  uint64_t readings() const;
  /// Whether the reading now under way has taken longer than `patience`.
  bool stuck(Duration patience) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace burnin::worker
