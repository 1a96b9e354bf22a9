#include "cli/cluster/records.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/console.hpp"
#include "cli/output/words.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

using kube::Element;

void listOurs(Cluster& cluster, const std::string& path, const std::string& what,
              const Cluster::Visitor& visit) {
  if (cluster.list(path, what, visit)) return;
  throw UsageError(printable(
      fmt::format("cannot list {} of {}: gpu-burnin is not installed there", what, cluster.description())));
}

std::string resultsWhere(std::string_view field, const std::string& name) {
  return fmt::format("{}?fieldSelector=spec.{}%3D{}", kube::paths::kResults, field, name);
}

void loadResultsAt(Cluster& cluster, const std::string& path, StoredCampaign& campaign, Depth depth) {
  listOurs(cluster, path, "the results", [&](const Element& object) {
    // An earlier campaign of the same name may have left some.
    if (object["spec"]["campaignUID"].view() == campaign.meta.uid)
      campaign.results.push_back(storedResultOf(object, depth));
  });
  std::ranges::sort(campaign.results, inNaturalOrder,
                    [](const Result& each) { return std::string_view{each.spec.node}; });
  hideSecrets(campaign);
}

std::vector<std::string> namesIn(Cluster& cluster, const std::string& path, const std::string& what) {
  std::vector<std::string> names;
  cluster.list(path, what,
               [&](const Element& object) { names.push_back(object["metadata"]["name"].text()); });
  return names;
}

}  // namespace

std::vector<StoredCampaign> listCampaigns(Cluster& cluster) {
  std::vector<StoredCampaign> campaigns;
  listOurs(cluster, kube::paths::kCampaigns, "the campaigns",
           [&](const Element& object) { campaigns.push_back(storedCampaignOf(object)); });
  // Times are in whole seconds. Of campaigns applied together, the one that ended last is the later. A label
  // raises a version, so that comes last.
  std::ranges::sort(campaigns, {}, [](const Campaign& each) {
    return std::tuple{each.meta.created, each.status.completed.value_or(Time::max()), each.meta.version};
  });
  return campaigns;
}

const StoredCampaign& campaignNamed(const std::vector<StoredCampaign>& campaigns, const std::string& name) {
  std::vector<std::string> names;
  for (auto campaign = campaigns.rbegin(); campaign != campaigns.rend(); ++campaign) {
    if (campaign->meta.name == name) return *campaign;
    names.push_back(campaign->meta.name);
  }
  throw UsageError(printable(fmt::format("there is no campaign '{}'; the cluster has {}", name,
                                         names.empty() ? "none" : listed(names, 5))));
}

void loadResults(Cluster& cluster, StoredCampaign& campaign, Depth depth) {
  loadResultsAt(cluster, resultsWhere("campaign", campaign.meta.name), campaign, depth);
}

void loadResultOf(Cluster& cluster, StoredCampaign& campaign, const std::string& node, Depth depth) {
  if (isObjectName(node)) loadResultsAt(cluster, resultsWhere("node", node), campaign, depth);
}

std::vector<Result> resultsOfNode(Cluster& cluster, const std::string& node) {
  std::vector<Result> results;
  if (!isObjectName(node)) return results;
  listOurs(cluster, resultsWhere("node", node), "the results",
           [&](const Element& object) { results.push_back(kube::decodeResult(object)); });
  return results;
}

ByName<StoredNode> listNodes(Cluster& cluster) {
  ByName<StoredNode> nodes;
  cluster.list(kube::paths::kNodes, "the nodes", [&](const Element& object) {
    nodes[object["metadata"]["name"].text()] = storedNodeOf(object);
  });
  return nodes;
}

std::optional<StoredNode> findNode(Cluster& cluster, const std::string& name) {
  std::optional<StoredNode> node;
  if (!isObjectName(name)) return node;
  cluster.get(fmt::format("{}/{}", kube::paths::kNodes, name), "node " + name,
              [&](const Element& object) { node = storedNodeOf(object); });
  return node;
}

StoredNode nodeNamed(Cluster& cluster, const std::string& name) {
  if (auto node = findNode(cluster, name)) return std::move(*node);
  throw UsageError(printable(fmt::format("there is no node '{}' in {}", name, cluster.description())));
}

std::vector<StoredNode> nodesNamed(Cluster& cluster, const std::vector<std::string>& names) {
  std::vector<StoredNode> nodes;
  std::set<std::string_view> seen;
  for (const auto& name : names) {
    if (seen.insert(name).second) nodes.push_back(nodeNamed(cluster, name));
  }
  return nodes;
}

std::optional<Schedule> findSchedule(Cluster& cluster, const std::string& name) {
  std::optional<Schedule> schedule;
  if (!isObjectName(name)) return schedule;
  cluster.get(fmt::format("{}/{}", kube::paths::kSchedules, name), "schedule " + name,
              [&](const Element& object) { schedule = kube::decodeSchedule(object); });
  return schedule;
}

std::vector<std::string> campaignNames(Cluster& cluster) {
  return namesIn(cluster, kube::paths::kCampaigns, "the campaigns");
}

std::vector<std::string> nodeNames(Cluster& cluster) {
  return namesIn(cluster, kube::paths::kNodes, "the nodes");
}

std::vector<std::string> whereAlive(Cluster& cluster, const std::string& lease) {
  // This machine's clock may differ from the controller's.
  constexpr std::chrono::seconds kSlack{60};
  std::vector<std::string> namespaces;
  cluster.list("/apis/coordination.k8s.io/v1/leases?fieldSelector=metadata.name%3D" + lease, "the leases",
               [&](const kube::Element& object) {
                 const auto spec = object["spec"];
                 if (spec["holderIdentity"].view().empty() || !spec["renewTime"]) return;
                 const auto ends = parseTime(spec["renewTime"].view()) +
                                   std::chrono::seconds{spec["leaseDurationSeconds"].integer()};
                 if (wallTime() < ends + kSlack) namespaces.push_back(object["metadata"]["namespace"].text());
               });
  return namespaces;
}

bool patchNode(Cluster& cluster, const std::string& name, const std::string& patch) {
  return cluster.patch(fmt::format("{}/{}", kube::paths::kNodes, name), "node " + name, patch);
}

ByName<StandingRecord> listStandingRecords(Cluster& cluster) {
  ByName<StandingRecord> records;
  cluster.list(kube::paths::kRecords, "the nodes' records", [&](const Element& object) {
    records[object["metadata"]["name"].text()] = standingRecordOf(object);
  });
  return records;
}

}  // namespace burnin::cli
