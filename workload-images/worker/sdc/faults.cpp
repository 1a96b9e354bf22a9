#include "workload-images/worker/sdc/faults.hpp"

#include <bit>
#include <random>
#include <stdexcept>

namespace burnin::worker {
namespace {

constexpr auto kBitFlip = "bitflip";

/// Flips one bit of the device's second product.
class BitFlip : public Device {
 public:
  BitFlip(std::unique_ptr<Device> device, uint64_t seed) : device_(std::move(device)), random_(seed) {}

  std::string name() const override { return device_->name(); }

  void attach() override { device_->attach(); }

  void multiply(size_t order, std::span<const double> a, std::span<const double> b,
                std::span<double> c) override {
    device_->multiply(order, a, b, c);
    if (++products_ != 2) return;
    auto& victim = c[random_() % c.size()];
    victim = std::bit_cast<double>(std::bit_cast<uint64_t>(victim) ^ (uint64_t{1} << (random_() % 64)));
  }

 private:
  std::unique_ptr<Device> device_;
  std::mt19937_64 random_;
  uint64_t products_ = 0;
};

}  // namespace

std::vector<std::string> faultNames() { return {kBitFlip}; }

std::unique_ptr<Device> withFault(std::unique_ptr<Device> device, const std::string& fault, uint64_t seed) {
  if (fault == kBitFlip) return std::make_unique<BitFlip>(std::move(device), seed);
  throw std::invalid_argument("there is no fault named " + fault);
}

}  // namespace burnin::worker
