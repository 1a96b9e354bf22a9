#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "bench/bench.hpp"
#include "bench/fastest.hpp"
#include "workload-images/worker/sdc/backend.hpp"
#include "workload-images/worker/sdc/forwarding_device.hpp"
#include "workload-images/worker/sdc/rig.hpp"

namespace burnin::sdc {
namespace {

/// Remembers the latest product, so that the plain loop can have its very operands.
class Remembering : public ForwardingDevice {
 public:
  using ForwardingDevice::ForwardingDevice;

  void multiply(const Product& product) override { ForwardingDevice::multiply(latest = product); }

  Product latest;
};

/// One device's part. All of a turn's time counts, whatever it was spent on.
class Contestant {
 public:
  explicit Contestant(std::unique_ptr<Device> device, size_t peers) {
    auto remembering = std::make_unique<Remembering>(std::move(device));
    device_ = remembering.get();
    rig_.emplace(std::move(remembering), kernelsNamed({}), std::nullopt, peers);
  }

  const Rig& rig() const { return *rig_; }

  struct Score {
    Rate checked;
    Rate plain;
    /// Of the library's fastest shape and algorithm; nothing where it offers only ours.
    Rate best;
    Shape bestShape;
    /// Of the limit, as a mean over the ends of the checked turns.
    double powerShare = 0;
  };

  Score compete(size_t kernel, const LoadOptions& options) {
    device_->attach();
    Score score;
    const Seconds turn{options.turnSeconds};
    const auto precision = rig_->kernels()[kernel].precision;
    const bool hasOthers = !device_->otherShapesFor(precision).empty();
    if (!fastest_.contains(precision)) fastest_[precision] = fastestShape(rig_->workspace(), precision);
    score.bestShape = fastest_[precision];
    runChecked(kernel);
    for (unsigned round = 1; round <= options.rounds; ++round) {
      // At least once, as the best shape's operands have taken the place of ours.
      do {
        add(score.checked, timeOf([&] { runChecked(kernel); }));
      } while (score.checked.time < round * turn);
      score.powerShare += device_->powerShare().value_or(0) / options.rounds;
      runPlain(device_->latest, round * turn, score.plain);
      if (!hasOthers) continue;
      auto best = plainProduct(rig_->workspace(), precision, score.bestShape);
      // About as long as one of our passes.
      const double fitting = score.plain.amount * (kSteadySlice / score.plain.time) / best.shape.operations();
      best.repeats = std::clamp<size_t>(static_cast<size_t>(fitting), 1, best.repeats);
      runPlain(best, round * turn, score.best);
    }
    return score;
  }

 private:
  void runPlain(const Product& product, Seconds until, Rate& rate) {
    while (rate.time < until) add(rate, timeOf([&] { device_->multiply(product); }));
  }

  void runChecked(size_t kernel) {
    const auto outcome = rig_->check(kernel).run({++seed_, kSteadySlice});
    if (outcome.wrong > 0 || outcome.unstable)
      throw std::runtime_error("a product was wrong on " + rig_->info().name);
  }

  void add(Rate& rate, Seconds time) const {
    rate.amount += device_->latest.shape.operations() * static_cast<double>(device_->latest.repeats);
    rate.time += time;
  }

  Remembering* device_;
  std::optional<Rig> rig_;
  std::map<Precision, Shape> fastest_;
  Word seed_ = 0;
};

double gigasOf(const Rate& rate) { return rate.amount > 0 ? rate.amount / rate.time.count() / 1e9 : 0; }

}  // namespace

bool benchmarkThroughput(const LoadOptions& options) {
  auto devices = openBackend(options.backend).devices;
  std::vector<std::unique_ptr<Contestant>> contestants;
  for (auto& device : devices)
    contestants.push_back(std::make_unique<Contestant>(std::move(device), devices.size() - 1));
  const auto& rig = contestants.at(0)->rig();
  std::erase_if(contestants, [&](const auto& other) { return other->rig().platform() != rig.platform(); });
  const auto count = static_cast<double>(contestants.size());
  const bool onGpus = options.backend == "cuda";
  fmt::print("{} × {}; {}. The mean of a device:\n\n", contestants.size(), rig.info().model,
             rig.info().software);
  fmt::print("| Kernel | Plain loop, GFLOPS | Checked, GFLOPS | Ratio |{}\n|---|---|---|---|{}\n",
             onGpus ? " Best, GFLOPS | At | Of the best | Of the power limit |" : "",
             onGpus ? "---|---|---|---|" : "");

  bool met = true;
  for (size_t kernel = 0; kernel < rig.kernels().size(); ++kernel) {
    if (!rig.kernels()[kernel].isProduct()) continue;
    std::vector<std::future<Contestant::Score>> scores;
    scores.reserve(contestants.size());
    for (auto& contestant : contestants) {
      scores.push_back(
          std::async(std::launch::async, &Contestant::compete, contestant.get(), kernel, options));
    }
    double plain = 0;
    double checked = 0;
    double best = 0;
    double power = 0;
    Shape shape;
    for (auto& future : scores) {
      const auto score = future.get();
      plain += gigasOf(score.plain) / count;
      checked += gigasOf(score.checked) / count;
      best += std::max(gigasOf(score.best), gigasOf(score.plain)) / count;
      shape = score.bestShape;
      power += score.powerShare / count;
    }
    fmt::print("| `{}` | {:.1f} | {:.1f} | {:.1f}% |", rig.kernels()[kernel].name, plain, checked,
               100 * checked / plain);
    if (onGpus) {
      fmt::print(" {:.1f} | {}×{}×{}, algorithm {} | {:.1f}% | {:.1f}% |", best, shape.rows, shape.columns,
                 shape.depth, shape.choice, 100 * checked / best, 100 * power);
    }
    fmt::print("\n");
    std::fflush(stdout);
    met = met && checked >= (onGpus ? 0.95 : 0.9) * best;
  }
  return met;
}

}  // namespace burnin::sdc
