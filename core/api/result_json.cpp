#include "core/api/result_json.hpp"

#include "core/api/digest.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"

namespace burnin {
namespace {

using nlohmann::json;

constexpr size_t kLongestNameStem = 200;

// The digest tells campaign "a-b" on node "c" from "a" on "b-c", and a campaign from its namesake.
std::string resultName(const ResultSpec& spec) {
  auto stem = (spec.campaign.text() + "-" + spec.node).substr(0, kLongestNameStem);
  stem.erase(stem.find_last_not_of(".-") + 1);
  return stem + "-" + shortDigest(spec.campaignUid.text() + "/" + spec.node);
}

}  // namespace

Result readResult(Meta meta, const json& object) {
  const auto& spec = member(object, "spec");
  return {.meta = std::move(meta),
          .spec = {.campaign = field<std::string>(spec, "campaign"),
                   .campaignUid = field<std::string>(spec, "campaignUID"),
                   .node = field<std::string>(spec, "node"),
                   .nodeUid = field<std::string>(spec, "nodeUID"),
                   .expectedDevices = std::max(0, storedCountField<int>(spec, "expectedDevices")),
                   .product = field<std::string>(spec, "product")},
          .status = readResultStatus(member(object, "status"))};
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
            {"expectedDevices", spec.expectedDevices},
            {"product", spec.product}}}};
}

}  // namespace burnin
