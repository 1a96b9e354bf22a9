#include "workload-images/worker/sdc/faults.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/api/reasons.hpp"
#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/sdc/checks/product_check.hpp"
#include "workload-images/worker/sdc/damage.hpp"
#include "workload-images/worker/sdc/forwarding_device.hpp"
#include "workload-images/worker/sdc/rig.hpp"

namespace burnin::sdc {
namespace {

using Family = Kernel::Family;

constexpr auto kSlow = "slow";

struct Setting {
  std::unique_ptr<Device> device;
  Word seed;
  Kernels kernels;
};

class Fault : public ForwardingDevice {
 public:
  Fault(Setting setting, bool (*suits)(const Kernel&))
      : ForwardingDevice(std::move(setting.device)),
        seed_(mix(setting.seed)),
        kernels_(std::move(setting.kernels)) {
    std::erase_if(kernels_, std::not_fn(suits));
  }

  void attach() override {
    ForwardingDevice::attach();
    kernels_ = kernelsOf(*this, kernels_);
    std::erase_if(kernels_, [](const Kernel& kernel) { return !kernel.knownBug.empty(); });
    if (kernels_.empty()) throw Inconclusive(reasons::kFaultMissed, "no chosen kernel can carry the fault");
  }

  void startFault() override { started_ = true; }

 protected:
  const Kernel& target() const { return kernels_.at((seed_ >> 32U) % kernels_.size()); }

  Word seed_;
  bool started_ = false;

 private:
  Kernels kernels_;
};

/// Damages one output of one kernel, or every output of them all.
class ProductFault : public Fault {
 public:
  enum class When { Once, Always };

  ProductFault(Setting setting, Damage* damage, When when)
      : Fault(std::move(setting), [](const Kernel& kernel) { return kernel.isProduct(); }),
        damage_(damage),
        when_(when) {}

  std::vector<Tally> run(const RowJob& job, size_t rows, size_t groups) override {
    if (std::holds_alternative<SpreadSequence>(job)) family_ = Family::KnownProduct;
    if (std::holds_alternative<WriteFullOperands>(job)) family_ = Family::AgreedProduct;
    return Fault::run(job, rows, groups);
  }

  void multiply(const Product& product) override {
    if (!started_) return Fault::multiply(product);
    if (when_ == When::Always) {
      Fault::multiply(product);
      for (size_t repeat = 0; repeat < product.repeats; ++repeat) strike(product, repeat, {});
    } else if (!struck_ && family_ == target().family && product.precision == target().precision) {
      struck_ = true;
      const size_t repeat = seed_ % kLeastRepeats % product.repeats;
      const auto before = download(product, repeat);
      Fault::multiply(product);
      strike(product, repeat, before);
    } else {
      Fault::multiply(product);
    }
  }

 private:
  std::vector<std::byte> download(const Product& product, size_t repeat) {
    std::vector<std::byte> output(product.outputBytes());
    copy(output.data(), product.outputs + repeat * output.size(), output.size());
    return output;
  }

  void strike(const Product& product, size_t repeat, std::span<const std::byte> before) {
    auto output = download(product, repeat);
    damage_({formatOf(product.precision).output, output, before}, seed_);
    copy(product.outputs + repeat * output.size(), output.data(), output.size());
  }

  Damage* damage_;
  When when_;
  Family family_ = Family::KnownProduct;
  bool struck_ = false;
};

/// One lane of one SM gets a bit wrong in every block of one probe.
class UnitFault : public Fault {
 public:
  explicit UnitFault(Setting setting)
      : Fault(std::move(setting), [](const Kernel& kernel) {
          // On a CPU, which is one unit, only another CPU could tell that transcendentals are wrong.
          return kernel.family == Family::Probe && kernel.probe != Probe::Transcendental;
        }) {}

  ProbeResult probe(const ProbeLaunch& launch) override {
    auto result = Fault::probe(launch);
    if (!started_ || launch.probe != target().probe) return result;
    if (!unit_) unit_ = result.units.at(seed_ % launch.blocks);
    for (size_t block = 0; block < launch.blocks; ++block) {
      if (result.units[block] != *unit_) continue;
      result.words[block * kBlockWords + seed_ % kBlockLanes] ^= Word{1} << (mix(seed_) % 32);
    }
    return result;
  }

 private:
  std::optional<unsigned> unit_;
};

/// One bit flips, once, between the writing of a pattern and its reading.
class MemoryFault : public Fault {
 public:
  explicit MemoryFault(Setting setting)
      : Fault(std::move(setting), [](const Kernel& kernel) { return kernel.family == Family::Memory; }) {}

  std::vector<Tally> run(const RowJob& job, size_t rows, size_t groups) override {
    auto tallies = Fault::run(job, rows, groups);
    const auto* write = std::get_if<WritePattern>(&job);
    if (!started_ || write == nullptr || std::exchange(struck_, true)) return tallies;
    Word* place = write->words + write->first + seed_ % (rows * Pattern::kRowWords);
    Word word = 0;
    copy(&word, place, sizeof word);
    word ^= Word{1} << (mix(seed_) % 64);
    copy(place, &word, sizeof word);
    return tallies;
  }

 private:
  bool struck_ = false;
};

/// Computes rightly, at a third of the speed.
class SlowFault : public ForwardingDevice {
 public:
  explicit SlowFault(Setting setting) : ForwardingDevice(std::move(setting.device)) {}

  void multiply(const Product& product) override {
    slowly([&] { ForwardingDevice::multiply(product); });
  }

  ProbeResult probe(const ProbeLaunch& launch) override {
    ProbeResult result;
    slowly([&] { result = ForwardingDevice::probe(launch); });
    return result;
  }

 private:
  static void slowly(const std::function<void()>& work) { std::this_thread::sleep_for(2 * timeOf(work)); }
};

template <typename Kind, auto... kArguments>
std::unique_ptr<Device> make(Setting setting) {
  return std::make_unique<Kind>(std::move(setting), kArguments...);
}

struct NamedFault {
  const char* name;
  std::unique_ptr<Device> (*make)(Setting);
};

using enum ProductFault::When;

constexpr std::array<NamedFault, 10> kFaults{{{"bitflip", make<ProductFault, flipOneBit, Once>},
                                              {"repeating", make<ProductFault, flipOneBit, Always>},
                                              {"nan", make<ProductFault, writeNan, Once>},
                                              {"lost-write", make<ProductFault, loseAWrite, Once>},
                                              {"swap", make<ProductFault, swapTwo, Once>},
                                              {"cancelling", make<ProductFault, addAndSubtract, Once>},
                                              {"one-unit", make<UnitFault>},
                                              {"value-dependent", make<ProductFault, flipByValue, Always>},
                                              {"memory", make<MemoryFault>},
                                              {kSlow, make<SlowFault>}}};

}  // namespace

std::vector<std::string> faultNames() {
  std::vector<std::string> names;
  names.reserve(kFaults.size());
  for (const auto& fault : kFaults) names.emplace_back(fault.name);
  return names;
}

bool corrupts(const std::string& fault) { return !fault.empty() && fault != kSlow; }

std::unique_ptr<Device> withFault(std::unique_ptr<Device> device, const std::string& fault, Word seed,
                                  const Kernels& kernels) {
  for (const auto& [name, makeFault] : kFaults) {
    if (fault == name) return makeFault({std::move(device), seed, kernels});
  }
  throw std::invalid_argument("there is no fault named " + fault);
}

}  // namespace burnin::sdc
