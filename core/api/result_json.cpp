#include "core/api/result_json.hpp"

#include "core/api/digest.hpp"
#include "core/api/evidence_json.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"

namespace burnin {
namespace {

using nlohmann::json;

constexpr size_t kLongestNameStem = 200;

CurrentRun readCurrentRun(const json& object) {
  return {.name = field<std::string>(object, "name"),
          .step = field<int>(object, "step"),
          .test = field<std::string>(object, "test"),
          .kind = enumField<WorkloadKind>(object, "kind", kWorkloadKindNames),
          .created = timeField(object, "creationTime").value_or(Time{}),
          .started = timeField(object, "startTime")};
}

std::optional<Ballot> readBallot(const json& object) {
  if (object.is_null()) return std::nullopt;
  Ballot ballot{.key = field<std::string>(object, "key"),
                .agreement = enumField<Agreement>(object, "agreement", kAgreementNames)};
  const auto& byStep = member(object, "byStep");
  ballot.hashes.reserve(byStep.size());
  for (const auto& entry : byStep.items()) {
    ballot.hashes.emplace_back(std::stoull(entry.key()), parseHash(entry.value().get<std::string>()));
  }
  return ballot;
}

FinishedRun readFinishedRun(const json& object) {
  return {.test = field<std::string>(object, "test"),
          .groupSize = field<int>(object, "groupSize"),
          .verdict = verdictField(object).value_or(Verdict::Inconclusive),
          .cause = causeFields(object),
          .partners = field<std::vector<std::string>>(object, "partners"),
          .parameters = field<std::map<std::string, std::string>>(object, "parameters"),
          .ballot = readBallot(member(object, "fingerprints")),
          .abridged = field<bool>(object, "abridged"),
          .pendingLog = field<std::string>(object, "pendingLog")};
}

ResultStatus readStatus(const json& object) {
  ResultStatus status{.verdict = verdictField(object),
                      .cause = causeFields(object),
                      .drill = field<bool>(object, "drill"),
                      .reservationRemoved = field<bool>(object, "reservationRemoved"),
                      .needsReservation = field<bool>(object, "needsReservation"),
                      .nextStep = field<int>(object, "nextStep"),
                      .runsStarted = field<int>(object, "runsStarted")};
  if (const auto& waiting = member(object, "waiting"); !waiting.is_null()) {
    status.waiting = {causeFields(waiting), timeField(waiting, "since").value_or(Time{}),
                      timeField(waiting, "startTime").value_or(Time{})};
  }
  if (const auto& current = member(object, "current"); !current.is_null()) {
    status.current = readCurrentRun(current);
  }
  for (const auto& run : member(object, "runs")) status.runs.push_back(readFinishedRun(run));
  for (const auto& entry : member(object, "measurements")) {
    if (entry.contains("device")) continue;
    status.measurements.add({field<std::string>(entry, "name"), field<double>(entry, "value"),
                             field<std::string>(entry, "test"), field<int>(entry, "groupSize")});
  }
  status.runs.shrink_to_fit();
  status.measurements.shrink();
  return status;
}

json toJson(const CurrentRun& run) {
  return {{"name", run.name},
          {"step", run.step},
          {"test", run.test},
          {"kind", nameOf(run.kind)},
          {"creationTime", formatTime(run.created)},
          {"startTime", timeOrNull(run.started)}};
}

json toJson(const Ballot& ballot) {
  json object{{"key", ballot.key}, {"agreement", kAgreementNames.at(static_cast<size_t>(ballot.agreement))}};
  for (const auto& [step, hash] : ballot.hashes) object["byStep"][std::to_string(step)] = formatHash(hash);
  return object;
}

json toJson(const FinishedRun& run) {
  json object{{"test", run.test},
              {"groupSize", run.groupSize},
              {"verdict", nameOf(run.verdict)},
              {"reason", run.cause.reason}};
  if (!run.cause.message.empty()) object["message"] = run.cause.message;
  if (!run.partners.empty()) object["partners"] = run.partners;
  if (!run.parameters.empty()) object["parameters"] = run.parameters;
  if (run.ballot) object["fingerprints"] = toJson(*run.ballot);
  if (run.abridged) object["abridged"] = true;
  if (!run.pendingLog.empty()) object["pendingLog"] = run.pendingLog;
  return object;
}

json toJson(const Wait& wait) {
  return {{"reason", wait.cause.reason},
          {"message", wait.cause.message},
          {"since", formatTime(wait.since)},
          {"startTime", formatTime(wait.began)}};
}

// The digest tells campaign "a-b" on node "c" from "a" on "b-c", and a campaign from its namesake.
std::string resultName(const ResultSpec& spec) {
  auto stem = (spec.campaign + "-" + spec.node).substr(0, kLongestNameStem);
  stem.erase(stem.find_last_not_of(".-") + 1);
  return stem + "-" + shortDigest(spec.campaignUid + "/" + spec.node);
}

}  // namespace

Result readResult(Meta meta, const json& object) {
  const auto& spec = member(object, "spec");
  return {.meta = std::move(meta),
          .spec = {.campaign = field<std::string>(spec, "campaign"),
                   .campaignUid = field<std::string>(spec, "campaignUID"),
                   .node = field<std::string>(spec, "node"),
                   .nodeUid = field<std::string>(spec, "nodeUID"),
                   .expectedDevices = field<int>(spec, "expectedDevices")},
          .status = readStatus(member(object, "status"))};
}

json ownedByCampaign(const std::string& name, const std::string& uid) {
  return {{"apiVersion", names::kApiVersion},
          {"kind", "BurnInCampaign"},
          {"name", name},
          {"uid", uid},
          {"controller", true}};
}

json resultManifest(const ResultSpec& spec) {
  return {{"apiVersion", names::kApiVersion},
          {"kind", "BurnInResult"},
          {"metadata",
           {{"name", resultName(spec)},
            {"labels", {{names::kCampaignLabel, spec.campaign}}},
            {"ownerReferences", json::array({ownedByCampaign(spec.campaign, spec.campaignUid)})}}},
          {"spec",
           {{"campaign", spec.campaign},
            {"campaignUID", spec.campaignUid},
            {"node", spec.node},
            {"nodeUID", spec.nodeUid},
            {"expectedDevices", spec.expectedDevices}}}};
}

json statusPatch(const ResultStatus& status, const json& stored) {
  json patch{{"verdict", status.verdict ? json(nameOf(*status.verdict)) : json()},
             {"reason", unlessDefault(status.cause.reason)},
             {"message", unlessDefault(status.cause.message)},
             {"drill", unlessDefault(status.drill)},
             {"reservationRemoved", unlessDefault(status.reservationRemoved)},
             {"needsReservation", unlessDefault(status.needsReservation)},
             {"nextStep", status.nextStep},
             {"runsStarted", status.runsStarted},
             {"waiting", status.waiting ? toJson(*status.waiting) : json()},
             {"current", status.current ? toJson(*status.current) : json()},
             {"runs", nullptr}};
  for (const auto& run : status.runs) patch["runs"].push_back(toJson(run));
  if (!status.logExcerpt.empty()) patch["logExcerpt"] = status.logExcerpt;
  if (!status.newEvidence.empty()) addEvidence(patch, status, stored);
  return patch;
}

}  // namespace burnin
