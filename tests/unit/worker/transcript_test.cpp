#include <gmock/gmock.h>

#include "workload-images/worker/training/verdict.hpp"

namespace burnin::worker {
namespace {

ResultDocument verdictOnEvents(const std::vector<std::string>& events) {
  const TrainingOptions options;
  const TrainingReference reference;
  Transcript transcript{options, 1, reference};
  for (const auto& event : events) transcript.read("burnin-training {" + event + "}");
  transcript.finish();
  return parseDocument(formatDocument(judgeTraining({options, reference, 1, {transcript}})));
}

TEST(Transcript, AnEventWithAnOddNumberOrReasonProvesNothing) {
  const std::string obstacle = R"("event": "obstacle", "message": "m", )";
  EXPECT_EQ(verdictOnEvents({obstacle + R"("rank": 0, "reason": "OutOfMemory")"}).reason, "OutOfMemory");
  for (const auto* fields :
       {R"("rank": 1e300, "reason": "OutOfMemory")", R"("rank": 4294967296, "reason": "OutOfMemory")",
        R"("rank": 0, "reason": "a b")"})
    EXPECT_EQ(verdictOnEvents({obstacle + fields}).reason, "NoResult") << fields;
}

TEST(Transcript, ARankWithoutADeviceProvesNothing) {
  const auto document = verdictOnEvents(
      {R"("rank": 0, "event": "start", "node": "a", "uuid": "", "batch": 2, "repeats": true, )"
       R"("hardware": "", "driver": "", "software": "", "model": "", "device": "")"});
  EXPECT_THAT(document.message, ::testing::HasSubstr("it names no device"));
}

TEST(Transcript, AHugeBatchAndALongNameLeaveTheDocumentReadable) {
  const auto document = verdictOnEvents(
      {R"("rank": 0, "event": "start", "node": "a", "uuid": "", "batch": 2000000000, "repeats": true, )"
       R"("driver": "", "software": "", "model": "", "hardware": ")" +
           std::string(300, 'h') + R"(", "device": ")" + std::string(300, 'g') + '"',
       R"("rank": 0, "event": "fingerprint", "step": 1, "weights": "1", "gradients": "2", "finite": true)",
       R"("rank": 0, "event": "end", "steps": 1, "timedSteps": 1, "computeMs": 1000, "updateMs": 0, )"
       R"("fingerprintMs": 0)"});
  EXPECT_EQ(document.measurements.at("samplesPerSecond"), 2e9) << document.message;
}

}  // namespace
}  // namespace burnin::worker
