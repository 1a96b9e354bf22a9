#include "workload-images/worker/sdc/sdc.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/unit/worker/plain_device.hpp"
#include "workload-images/worker/sdc/tally.hpp"

namespace burnin::worker {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

const SdcOptions kShortRun{.backend = "plain", .duration = 1ms, .seed = 100, .order = 9};

bool never(int /*product*/) { return false; }

/// A healthy device named "good", and one named "odd" that loses its output when `skip` says so.
Devices goodAndOdd(std::function<bool(int)> skip) {
  Devices devices;
  devices.push_back(std::make_unique<PlainDevice>("good", never));
  devices.push_back(std::make_unique<PlainDevice>("odd", std::move(skip)));
  return devices;
}

TEST(Sdc, PassesHealthyDevices) {
  const auto document = runSdc(kShortRun, goodAndOdd(never), Stop{});
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_GE(document.measurements.at("productsChecked"), 4);
  EXPECT_EQ(document.measurements.at("wrongProducts"), 0);
}

TEST(Sdc, NamesOnlyTheDeviceAndSeedOfALostWrite) {
  int failuresHeard = 0;
  const auto document = runSdc(kShortRun, goodAndOdd([](int product) { return product == 2; }), Stop{},
                               [&](const ResultDocument& /*early*/) { ++failuresHeard; });
  EXPECT_EQ(document.reason, "DataCorruption");
  ASSERT_EQ(document.findings.size(), 1);
  EXPECT_EQ(document.findings[0].device, "odd");
  EXPECT_THAT(document.findings[0].message, HasSubstr("seed 101, row 0, column 0"));
  EXPECT_THAT(document.findings[0].message, HasSubstr("got 0x7ff8000000000000"));
  EXPECT_EQ(failuresHeard, 1);
}

TEST(Sdc, FailsADeviceThatIsAlwaysWrongBesideAGoodOne) {
  const auto document = runSdc(kShortRun, goodAndOdd([](int /*product*/) { return true; }), Stop{});
  EXPECT_EQ(document.verdict, Verdict::Failed);
}

TEST(Sdc, FindsAnInjectedFlipExactlyOnce) {
  auto options = kShortRun;
  options.fault = "bitflip";
  for (options.seed = 0; options.seed < 10; ++options.seed) {
    const auto document = runSdc(options, goodAndOdd(never), Stop{});
    EXPECT_EQ(document.verdict, Verdict::Failed);
    EXPECT_EQ(document.measurements.at("wrongProducts"), 1);
  }
}

TEST(Sdc, DoesNotRunOnForHoursAfterAFailure) {
  auto options = kShortRun;
  options.duration = 10h;
  Stop stop(1min);
  stop.startClock();
  EXPECT_EQ(runSdc(options, goodAndOdd([](int product) { return product == 2; }), stop).verdict,
            Verdict::Failed);
  EXPECT_FALSE(stop.cause());
}

TEST(Sdc, LeavesAHungDeviceBehindAtTheTimeout) {
  Stop stop(1ms);
  stop.startClock();
  const auto hang = [](int /*product*/) {
    while (pause() != 0) {
    }
    return false;
  };
  EXPECT_EQ(runSdc(kShortRun, goodAndOdd(hang), stop).reason, "TimedOut");
}

TEST(Sdc, DoesNotBlameADeviceForAnErrorOfItsBackEnd) {
  const auto fail = [](int /*product*/) -> bool { throw std::runtime_error("out of memory"); };
  const auto document = runSdc(kShortRun, goodAndOdd(fail), Stop{});
  EXPECT_EQ(document.reason, "BackendError");
  EXPECT_EQ(document.message, "odd: out of memory");
}

TEST(SdcVerdict, IsInconclusiveWithoutGoodEvidence) {
  const std::vector<std::pair<SdcTally, std::string>> cases{
      {{}, "NoWork"},
      {{.devices = {{"a", 5}, {"b", 0}}}, "NoWork"},
      {{.devices = {{"a", 5}}, .faultInjected = true}, "FaultMissed"},
      {{.devices = {{"a", 5, 5}, {"b", 3, 3}}}, "BackendUnreliable"}};
  for (const auto& [tally, reason] : cases) {
    EXPECT_EQ(judgeSdc(tally).verdict, Verdict::Inconclusive);
    EXPECT_EQ(judgeSdc(tally).reason, reason);
  }
}

TEST(SdcVerdict, KeepsAWrongAnswerThroughAnInterruption) {
  const SdcTally tally{.devices = {{"a", 5, 1, WrongProduct{}}},
                       .endedEarly = Inconclusive("Interrupted", "")};
  EXPECT_EQ(judgeSdc(tally).verdict, Verdict::Failed);
}

TEST(SdcVerdict, CountsTwoOperationsForEachTerm) {
  const SdcTally tally{.devices = {{"a", 3}, {"b", 5}}, .order = 1000, .seconds = 4};
  EXPECT_EQ(judgeSdc(tally).measurements.at("gflopsPerNode"), 4);
}

}  // namespace
}  // namespace burnin::worker
