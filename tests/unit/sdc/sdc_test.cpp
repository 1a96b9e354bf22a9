// The whole test logic on the real CPU back end, with small products.

#include "workload-images/worker/sdc/sdc.hpp"

#include <gmock/gmock.h>

#include <future>
#include <set>
#include <thread>

#include "machine/system/shared_library.hpp"
#include "tests/fixtures/small_device.hpp"
#include "workload-images/worker/sdc/backend.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/rig.hpp"

namespace burnin::sdc {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// Changes what a CPU does, through whichever hooks a test sets.
class Hooked : public SmallDevice {
 public:
  Hooked(std::unique_ptr<Device> cpu, size_t index)
      : SmallDevice(std::move(cpu), {24, 40, 112}), index_(index) {}

  DeviceInfo info() const override {
    auto info = SmallDevice::info();
    info.name = "dev" + std::to_string(index_);
    info.model = model;
    return info;
  }

  void multiply(const Product& product) override {
    SmallDevice::multiply(product);
    afterMultiply(product);
  }

  std::vector<Tally> run(const RowJob& job, size_t rows, size_t groups) override {
    auto tallies = SmallDevice::run(job, rows, groups);
    afterRun(job, tallies);
    return tallies;
  }

  ProbeResult probe(const ProbeLaunch& launch) override {
    auto result = SmallDevice::probe(launch);
    afterProbe(launch, result);
    return result;
  }

  void copy(void* to, const void* from, size_t bytes) override {
    SmallDevice::copy(to, from, bytes);
    afterCopy();
  }

  std::optional<double> powerShare() override { return power; }

  std::string model = "usual";
  std::optional<double> power;
  std::function<void(const Product&)> afterMultiply = [](const auto&...) {};
  std::function<void(const RowJob&, std::vector<Tally>&)> afterRun = [](const auto&...) {};
  std::function<void(const ProbeLaunch&, ProbeResult&)> afterProbe = [](const auto&...) {};
  std::function<void()> afterCopy = [] {};

 private:
  size_t index_;
};

void flipInEveryOutput(const Product& product) {
  for (size_t repeat = 0; repeat < product.repeats; ++repeat) {
    // Row 2, column 3 of 40 doubles.
    product.outputs[repeat * product.outputBytes() + size_t{83} * 8] ^= std::byte{0x10};
  }
}

class Sdc : public testing::Test {
 protected:
  /// However many CPUs the machine has.
  std::vector<Hooked*> addDevices(size_t count) {
    std::vector<Hooked*> added;
    while (added.size() < count) {
      Devices cpus;
      SharedLibrary(CPU_MODULE).function<OpenDevices>(kOpenDevicesSymbol)(cpus, 0);
      const size_t index = backend_.devices.size();
      auto device = std::make_unique<Hooked>(std::move(cpus[index % cpus.size()]), index);
      added.push_back(device.get());
      backend_.devices.push_back(std::move(device));
    }
    return added;
  }

  ResultDocument run() { return runSdc(options_, std::exchange(backend_, {}), stop_, listener_); }

  ResultDocument runOn(size_t count) {
    addDevices(count);
    return run();
  }

  /// A steady run of ten minutes, by a clock that only the test moves.
  void useOwnClock(std::vector<std::string> kernels) {
    options_.duration = 10min;
    options_.load = Load::Steady;
    options_.kernels = std::move(kernels);
    options_.clock = [this] { return Seconds{seconds_}; };
  }

  std::atomic<int> seconds_;
  Options options_{.backend = "cpu", .duration = 1ms, .seed = 7};
  Backend backend_;
  Stop stop_;
  Listener listener_;
};

std::set<std::string> blamed(const ResultDocument& document) {
  std::set<std::string> devices;
  for (const auto& finding : document.findings) {
    if (finding.severity == Severity::Fail) devices.insert(finding.device);
  }
  return devices;
}

TEST_F(Sdc, PassesHealthyDevicesAndMeasuresEachKernel) {
  for (options_.seed = 0; options_.seed < 20; ++options_.seed) {
    const auto document = runOn(2);
    ASSERT_EQ(document.verdict, Verdict::Passed) << document.message;
    EXPECT_EQ(document.measurements.at("productsChecked"), 2 * 4 * 3);
    for (const auto* name :
         {"gflopsKnownFp64", "gflopsAgreeFp32", "gopsShuffle", "bandwidthMemory", "bandwidthToHost"}) {
      EXPECT_GT(document.devices.at(1).measurements.at(name), 0) << name;
    }
  }
}

TEST_F(Sdc, NamesTheDeviceWithAnyCorruptingFaultEvenWhenItIsAlone) {
  for (const auto& fault : faultNames()) {
    options_.fault = fault;
    for (options_.seed = 0; options_.seed < 12 && corrupts(fault); ++options_.seed) {
      const size_t count = 1 + options_.seed % 3;
      const auto document = runOn(count);
      ASSERT_EQ(document.reason, "DataCorruption")
          << fault << ' ' << options_.seed << ": " << document.message;
      ASSERT_EQ(blamed(document), std::set{"dev" + std::to_string(options_.seed % count)}) << fault;
    }
  }
}

TEST_F(Sdc, AFindingsOwnKernelAndSeedShowTheSameFaultAgain) {
  for (const auto& fault : faultNames()) {
    if (!corrupts(fault)) continue;
    options_ = {.backend = "cpu", .duration = 1ms, .seed = 11, .fault = fault};
    const auto finding = runOn(2).findings.at(0);
    options_.kernels = {finding.details.at("kernel")};
    options_.seed = std::stoull(finding.details.at("seed"));
    options_.holdSeed = true;
    const auto again = runOn(2).findings.at(0);
    EXPECT_EQ(again.device, finding.device);
    EXPECT_EQ(again.details.at("flippedBits"), finding.details.at("flippedBits")) << fault;
  }
}

TEST_F(Sdc, AFindingHasThePlaceAndTheBitsOfALaterIteration) {
  options_.duration = 1h;
  options_.kernels = {"known-fp64"};
  addDevices(1)[0]->afterMultiply = [count = 0](const Product& product) mutable {
    if (++count == 3) flipInEveryOutput(product);
  };
  std::vector<std::string> earlyReasons;
  listener_.onFailure = [&](const ResultDocument& document) { earlyReasons.push_back(document.reason); };
  const auto details = run().findings.at(0).details;
  EXPECT_EQ(details.at("place"), "row 2, column 3");
  EXPECT_EQ(details.at("flippedBits"), "0x10");
  EXPECT_EQ(details.at("replay"),
            "burnin-worker sdc --backend cpu --duration 1m --kernels known-fp64 --seed 9 --hold-seed");
  EXPECT_THAT(earlyReasons, testing::Contains("DataCorruption"));
}

TEST_F(Sdc, TheMajorityNamesADeviceThatRepeatsAWrongRounding) {
  options_.kernels = {"agree-fp64"};
  addDevices(3)[1]->afterMultiply = flipInEveryOutput;
  const auto document = run();
  EXPECT_EQ(blamed(document), std::set<std::string>{"dev1"});
  EXPECT_EQ(document.findings.at(0).details.at("place"), "row 2, column 3");
  EXPECT_EQ(document.findings.at(0).details.at("flippedBits"), "0x10");
}

TEST_F(Sdc, TheMajorityNamesADeviceWhoseTranscendentalsDiffer) {
  addDevices(3)[2]->afterProbe = [](const ProbeLaunch& launch, ProbeResult& result) {
    if (launch.probe != Probe::Transcendental) return;
    for (size_t block = 0; block < launch.blocks; ++block) result.words[block * kBlockWords + 9] ^= 4U;
  };
  const auto document = run();
  EXPECT_EQ(blamed(document), std::set<std::string>{"dev2"});
  EXPECT_THAT(document.message, HasSubstr("item 0, lane 9, parity is wrong"));
}

TEST_F(Sdc, TwoThatDifferAreInconclusiveUnlessTheyAreOfDifferentModels) {
  options_.kernels = {"agree-fp64"};
  addDevices(2)[1]->afterMultiply = flipInEveryOutput;
  const auto document = run();
  EXPECT_EQ(document.verdict, Verdict::Inconclusive);
  EXPECT_EQ(document.reason, "NoMajority");
  EXPECT_FALSE(document.fingerprints);

  auto* other = addDevices(3)[1];
  other->afterMultiply = flipInEveryOutput;
  other->model = "other";
  EXPECT_EQ(run().verdict, Verdict::Passed);
}

TEST_F(Sdc, FingerprintsShowWhatALoneDeviceCannotKnow) {
  options_.kernels = {"agree-fp64"};
  const auto healthy = runOn(1).fingerprints.value();
  const auto pair = runOn(2).fingerprints.value();
  EXPECT_EQ(pair.key, healthy.key);
  EXPECT_EQ(pair.byStep.at(1), healthy.byStep.at(1));

  addDevices(1)[0]->afterMultiply = flipInEveryOutput;
  const auto faulty = run().fingerprints.value();
  EXPECT_EQ(faulty.key, healthy.key);
  EXPECT_NE(faulty.byStep.at(1), healthy.byStep.at(1));

  addDevices(1)[0]->model = "other";
  EXPECT_NE(run().fingerprints->key, healthy.key);
  backend_.build = "newer";
  EXPECT_NE(runOn(1).fingerprints->key, healthy.key);
  ++options_.seed;
  EXPECT_NE(runOn(1).fingerprints->key, healthy.key);
}

TEST_F(Sdc, ALibraryThatWritesNothingTaintsNobody) {
  for (const size_t count : {1, 3}) {
    for (auto* device : addDevices(count)) {
      device->afterMultiply = [](const Product& product) {
        std::memset(product.outputs, kPoisonByte, product.repeats * product.outputBytes());
      };
    }
    const auto document = run();
    EXPECT_EQ(document.verdict, Verdict::Inconclusive);
    EXPECT_EQ(document.reason, "BackendUnreliable");
  }
}

TEST_F(Sdc, ALoneDeviceThatSpoilsAWholeOperandOnceHasFailedIfItWasRightBefore) {
  useOwnClock({"known-fp64"});
  // A pass writes two sequences.
  for (const auto& [struck, reason] : {std::pair{3, "DataCorruption"}, {1, "BackendUnreliable"}}) {
    seconds_ = 0;
    addDevices(1)[0]->afterRun = [this, left = struck](const RowJob& job, auto&) mutable {
      const auto* write = std::get_if<WriteSequence>(&job);
      if (write == nullptr || --left != 0) return;
      write->words[50] = bitsAs<Word>(12345.0);
      seconds_ = 600;
    };
    const auto document = run();
    EXPECT_EQ(document.reason, reason);
    EXPECT_THAT(document.message, HasSubstr("wrong rows: 24"));
  }
}

/// As a library's bug would, it strikes by the data: in every product but those like the first.
std::function<bool(const Product&)> laterData() {
  return [first = std::vector<std::byte>{}](const Product& product) mutable {
    const auto* bytes = static_cast<const std::byte*>(product.b);
    const std::vector data(bytes, bytes + 256);
    if (first.empty()) first = data;
    return data != first;
  };
}

TEST_F(Sdc, ADeviceThatIsACaseAheadAtTheEndIsBlamedOnlyIfTheOthersThenGetItRight) {
  useOwnClock({"known-fp64"});
  for (const bool othersErr : {true, false}) {
    seconds_ = 0;
    for (bool isFirst = true; auto* device : addDevices(8)) {
      device->afterMultiply = [this, isFirst, othersErr, isLater = laterData()](const Product& product) {
        if (!isFirst) seconds_.wait(0);
        if (!isLater(product) || !(isFirst || othersErr)) return;
        flipInEveryOutput(product);
        seconds_ = 600;
        seconds_.notify_all();
      };
      isFirst = false;
    }
    const auto document = run();
    EXPECT_EQ(document.reason, othersErr ? "BackendUnreliable" : "DataCorruption");
    EXPECT_EQ(blamed(document), othersErr ? std::set<std::string>{} : std::set<std::string>{"dev0"});
  }
}

TEST_F(Sdc, OneOddRepeatOnEveryDeviceBlamesNoneThoughAllWereRightBefore) {
  for (const auto* kernel : {"known-fp64", "agree-fp64"}) {
    useOwnClock({kernel});
    seconds_ = 0;
    for (auto* device : addDevices(8)) {
      device->afterMultiply = [this, isLater = laterData()](const Product& product) {
        if (!isLater(product)) return;
        product.outputs[0] ^= std::byte{0x10};
        seconds_ = 600;
      };
    }
    const auto document = run();
    EXPECT_EQ(document.verdict, Verdict::Inconclusive) << kernel;
    EXPECT_EQ(document.reason, "BackendUnreliable") << kernel;
    EXPECT_TRUE(blamed(document).empty());
  }
}

TEST_F(Sdc, ADeviceWithNoWitnessIsLeftToLikeNodes) {
  options_.kernels = {"known-fp64"};
  const auto healthy = runOn(1).parameters;
  addDevices(1)[0]->afterMultiply = flipInEveryOutput;
  const auto document = run();
  EXPECT_EQ(document.verdict, Verdict::Inconclusive);
  EXPECT_EQ(document.parameters.at("unwitnessed"), "dev0");
  EXPECT_EQ(document.parameters.at("platform"), healthy.at("platform"));
  EXPECT_FALSE(healthy.contains("unwitnessed"));
  addDevices(1)[0]->model = "other";
  EXPECT_NE(run().parameters.at("platform"), healthy.at("platform"));
}

TEST_F(Sdc, MostOfARunGoesToTheProductThatDrawsTheMostPower) {
  useOwnClock({"known-fp64", "agree-fp64", "known-fp32", "agree-fp32"});
  for (const auto hottest : {Precision::Fp64, Precision::Fp32}) {
    seconds_ = 0;
    auto* device = addDevices(1)[0];
    device->afterMultiply = [this, device, hottest](const Product& product) {
      ++seconds_;
      device->power = product.precision == hottest ? 0.95 : 0.9;
    };
    const auto document = run();
    ASSERT_EQ(document.verdict, Verdict::Passed) << document.message;
    // The phases of heat take 60%, and that precision has half of the rest.
    EXPECT_NEAR(document.devices.at(0).measurements.at("fullPowerPercent"), 80, 1);
  }
}

TEST_F(Sdc, ALoneDeviceThatRoundsDifferentlyOnceItIsHotHasFailed) {
  useOwnClock({"agree-fp64"});
  addDevices(1)[0]->afterMultiply = [this](const Product& product) {
    if (++seconds_ == 90) flipInEveryOutput(product);
  };
  const auto document = run();
  EXPECT_EQ(blamed(document), std::set<std::string>{"dev0"});
  EXPECT_THAT(document.message, HasSubstr("an output that it had computed before"));
}

TEST_F(Sdc, ALaunchThatIsRefusedAfterItsKernelHasRunEndsTheTest) {
  useOwnClock({"known-fp64"});
  addDevices(1)[0]->afterMultiply = [this](const Product&) {
    if (++seconds_ == 2) throw LaunchRefused("no");
  };
  EXPECT_EQ(run().reason, "BackendError");
}

TEST_F(Sdc, AVerdictDoesNotWaitForADeviceThatCannotBeClosed) {
  std::promise<void> release;
  const auto never = release.get_future().share();
  const auto closing = [never](void* /*nothing*/) { never.wait(); };
  addDevices(1)[0]->afterMultiply = [guard = std::shared_ptr<void>(nullptr, closing)](const Product&) {};
  EXPECT_EQ(run().verdict, Verdict::Passed);
  release.set_value();
}

TEST_F(Sdc, OneDelayedCopyDoesNotCountTowardsTheSpeed) {
  constexpr auto kDelay = 200ms;
  addDevices(1)[0]->afterCopy = [kDelay, copies = 0]() mutable {
    if (copies++ == 0) std::this_thread::sleep_for(kDelay);
  };
  Rig rig(std::move(backend_.devices[0]), kernelsNamed({"copy-host"}), 0, 0);
  const auto outcome = rig.check(0).run({.seed = 1});
  EXPECT_EQ(outcome.checked, 8);
  ASSERT_EQ(outcome.rates.size(), 2);
  EXPECT_LT(outcome.rates[0].time, kDelay);
}

TEST_F(Sdc, ACheckerThatSeesNothingIsFoundOut) {
  for (const auto* kernel : {"known-fp32", "agree-fp32", "memory", "copy-host"}) {
    options_.kernels = {kernel};
    // It gives its first answer for ever.
    addDevices(1)[0]->afterRun = [first = std::map<size_t, Tally>{}](const RowJob& job,
                                                                     auto& tallies) mutable {
      std::ranges::fill(tallies, first.try_emplace(job.index(), tallies[0]).first->second);
    };
    const auto document = run();
    EXPECT_EQ(document.verdict, Verdict::Inconclusive);
    EXPECT_EQ(document.reason, "CheckerBlind") << kernel;
  }
}

TEST_F(Sdc, AHungDeviceEndsTheRunAndIsNamed) {
  options_.duration = 1h;
  options_.hangTimeout = 1s;
  std::promise<void> release;
  addDevices(1)[0]->afterMultiply = [never = release.get_future().share()](const Product&) { never.wait(); };
  const auto document = run();
  release.set_value();
  EXPECT_EQ(document.verdict, Verdict::Inconclusive);
  EXPECT_EQ(document.reason, "DeviceHung");
  EXPECT_THAT(document.message, HasSubstr("dev0: known-fp64, seed 7"));
}

TEST_F(Sdc, AWrongAnswerOutranksAnotherDevicesError) {
  const auto devices = addDevices(3);
  options_.kernels = {"known-fp64"};
  devices[0]->afterMultiply = [](const Product&) { throw std::runtime_error("it fell off the bus"); };
  devices[1]->afterMultiply = flipInEveryOutput;
  const auto document = run();
  EXPECT_EQ(document.verdict, Verdict::Failed);
  EXPECT_EQ(blamed(document), std::set<std::string>{"dev1"});
  EXPECT_THAT(formatDocument(document), HasSubstr("it fell off the bus"));
}

TEST_F(Sdc, NothingPassesWithoutWork) {
  EXPECT_EQ(runOn(0).reason, "NoWork");
  options_.kernels = {"known-fp8"};
  EXPECT_EQ(runOn(1).reason, "NoWork");
  options_.kernels = {"memory"};
  options_.fault = "nan";
  EXPECT_EQ(runOn(1).reason, "FaultMissed");
  options_.devices = 2;
  EXPECT_EQ(documentOf([&] { return runOn(1); }).reason, "GpusMissing");
}

}  // namespace
}  // namespace burnin::sdc
