#include "core/api/evidence_json.hpp"
#include "core/api/result_json.hpp"
#include "core/api/status_codec.hpp"

namespace burnin {
namespace codec {

template <>
struct Fields<CurrentRun> {
  static void list(const auto& field, auto& run) {
    field("name", run.name);
    field.always("step", run.step);
    field("test", run.test);
    field.always("kind", run.kind, kWorkloadKindNames);
    field("creationTime", run.created);
    field("startTime", run.started);
    field.atLeast(1, "groupSize", run.groupSize);
    field("lap", run.lap);
    field.always("purpose", run.purpose, kPurposeNames);
    field("seat", run.seat);
    field("partners", run.partners);
    field("partnerProven", run.partnerProven);
    field("spans", run.spans);
  }
};

template <>
struct Fields<RunFingerprints> {
  static void list(const auto& field, auto& fingerprints) {
    field("key", fingerprints.key);
    field("byStep", fingerprints.hashes);
    field.always("agreement", fingerprints.agreement, kAgreementNames);
    field("pass", fingerprints.pass);
    field("group", fingerprints.group);
    field("run", fingerprints.run);
  }
};

template <>
struct Fields<Series> {
  static void list(const auto& field, auto& series) {
    field("measurement", series.measurement);
    field("highest", series.high);
    field("values", series.values);
    field("device", series.device);
    field("siblings", series.siblings);
    field("past", series.past);
    field("usual", series.usual);
  }
};

template <>
struct Fields<StepTally> {
  static void list(const auto& field, auto& run) {
    field("test", run.test);
    field.atLeast(1, "groupSize", run.groupSize);
    field.always("verdict", run.verdict);
    Fields<Cause>::list(field, run.cause);
    field("partners", run.partners);
    field("parameters", run.parameters);
    field("fingerprints", run.fingerprints);
    field("laterFingerprints", run.laterFingerprints);
    field("abridged", run.abridged);
    field("pendingLog", run.pendingLog);
    field("closed", run.closed);
    field("name", run.name);
    field("step", run.step);
    field("lap", run.lap);
    field("passes", run.passes);
    field("proofs", run.proofs);
    field("unfinished", run.unfinished);
    field("weighed", run.weighed);
    field("owed", run.owed);
    field("review", run.review, kReviewNames);
    field("samples", run.series);
    field("turnStartTime", run.turnBegan);
    field("sampleTime", run.sampled);
    field("traits", run.traits);
    field("reviewed", run.reviewed);
  }
};

template <>
struct Fields<Oddity> {
  static void list(const auto& field, auto& oddity) {
    field("attribute", oddity.attribute);
    field("message", oddity.message);
  }
};

template <>
struct Fields<Wait> {
  static void list(const auto& field, auto& wait) {
    Fields<Cause>::list(field, wait.cause);
    field("since", wait.since);
    field("startTime", wait.began);
  }
};

template <>
struct Fields<Outage> {
  static void list(const auto& field, auto& outage) {
    field("time", outage.began);
    field("test", outage.test);
    field("ended", outage.ended);
    field.always("blame", outage.blame, kBlameNames);
  }
};

template <>
struct Fields<Trial> {
  static void list(const auto& field, auto& trial) {
    field("partner", trial.partner);
    field("partnerProven", trial.partnerProven);
    field.always("symptom", trial.symptom, kSymptomNames);
  }
};

template <>
struct Fields<Inquiry> {
  static void list(const auto& field, auto& inquiry) {
    field("step", inquiry.step);
    field("origin", inquiry.origin);
    field("startTime", inquiry.opened);
    field("symptom", inquiry.failure.symptom, kSymptomNames);
    Fields<Cause>::list(field, inquiry.failure.cause);
    field("group", inquiry.group);
    field("groupSize", inquiry.groupSize);
    field("seat", inquiry.seat);
    field("partners", inquiry.partners);
    field.always("stage", inquiry.stage, kStageNames);
    field("trials", inquiry.trials);
    field("refreshes", inquiry.refreshes);
    field("recurred", inquiry.recurred);
  }
};

template <>
struct Fields<SharedFault> {
  static void list(const auto& field, auto& fault) {
    field("id", fault.id);
    Fields<Cause>::list(field, fault.cause);
    field("test", fault.test);
    field("domain", fault.domain);
    field("origin", fault.origin);
    field("groupSize", fault.groupSize);
    field("partner", fault.partner);
  }
};

template <>
struct Fields<Crossing> {
  static void list(const auto& field, auto& crossing) {
    field("test", crossing.test);
    field("key", crossing.key);
    field("time", crossing.time);
    field("pairTime", crossing.inPair);
  }
};

template <>
struct Fields<ResultStatus> {
  static void list(const auto& field, auto& status) {
    field("verdict", status.verdict);
    Fields<Cause>::list(field, status.cause);
    field("drill", status.drill);
    field("reservationRemoved", status.reservationRemoved);
    field("needsReservation", status.needsReservation);
    field("retest", status.retest);
    field("reopened", status.reopened);
    field("taintWithheld", status.withheld, kWithheldNames);
    field("inDoubt", status.inDoubt);
    field("revision", status.revision);
    field("lap", status.lap);
    field.always("nextStep", status.nextStep);
    field("turn", status.turn);
    field("retries", status.retries);
    field.always("runsStarted", status.runsStarted);
    field("lastStartTime", status.lastStart);
    field("verdictTime", status.judged);
    field("secondsUnderLoad", status.timeUnderLoad);
    field("bootID", status.bootId);
    field("gpus", status.gpus);
    field("inventory", status.inventory);
    field("differences", status.differences);
    field("shortfall", status.shortfall);
    field("skipped", status.skipped);
    field("outages", status.outages);
    field("inquiry", status.inquiry);
    field("sharedFaults", status.sharedFaults);
    field("crossings", status.crossings);
    field("warnings", status.warnings);
    field("waiting", status.waiting);
    field("current", status.current);
    field("runs", status.runs);
  }
};

}  // namespace codec

using nlohmann::json;

ResultStatus readResultStatus(const json& status) {
  ResultStatus read;
  codec::Fields<ResultStatus>::list(codec::Reader{status}, read);
  std::vector<Measurement> measurements;
  for (const auto& entry : member(status, "measurements")) {
    if (entry.contains("device")) continue;
    measurements.push_back({field<std::string>(entry, "name"), field<double>(entry, "value"),
                            field<std::string>(entry, "test"), field<int>(entry, "groupSize")});
  }
  read.measurements = Measurements{measurements};
  return read;
}

json statusPatch(const ResultStatus& status, const json& stored) {
  auto patch = json::object();
  codec::Fields<ResultStatus>::list(codec::Writer{patch, false}, status);
  if (!status.logExcerpt.empty()) patch["logExcerpt"] = status.logExcerpt;
  if (!status.newEvidence.empty()) addEvidence(patch, status, stored);
  return patch;
}

}  // namespace burnin
