#include "workload-images/worker/network/usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/formats/lines.hpp"

namespace burnin::worker {
namespace {

using Defaults = std::initializer_list<std::pair<const std::string, std::string>>;

constexpr size_t kListedNameBytes = 120;

constexpr auto kAskForTcp = "pod.rdma.count: 0 asks for TCP";
constexpr auto kAllowFewer =
    "If it is cabled so on purpose, set pod.rdma.count to allow fewer adapters, or to 0 for TCP";
constexpr auto kBringEfa =
    "bring an image with libfabric and its efa provider, rdma-core's efa provider and, for NCCL, "
    "aws-ofi-nccl, "
    "as AWS's EFA installer adds them; NCCL_NET_PLUGIN in pod.env can name the plugin's path";

// UCX, UCC and NVSHMEM take EFA for InfiniBand, and fail.
const Defaults kEfaVariables{{"OMPI_MCA_pml", "^ucx"},
                             {"OMPI_MCA_coll", "^ucc"},
                             {"HPL_USE_NVSHMEM", "0"},
                             {"HPL_FCT_COMM_POLICY", "1"}};
const Defaults kNvlinkOffVariables{
    {"NCCL_MNNVL_ENABLE", "0"}, {"UCX_CUDA_IPC_ENABLE_MNNVL", "n"}, {"NVSHMEM_DISABLE_MNNVL", "1"}};

/// `text` and as many whole names as fit.
std::string withNames(std::string text, const std::vector<std::string>& names, size_t bytes) {
  constexpr std::string_view kMore = " ...";
  for (size_t i = 0; i < names.size(); ++i) {
    const size_t reserved = i + 1 < names.size() ? kMore.size() : 0;
    if (text.size() + 1 + names[i].size() + reserved > bytes) return text.append(kMore);
    text += " " + names[i];
  }
  return text;
}

template <typename IsUsed>
NetworkUsage usageOf(const std::vector<Adapter>& wanted, Transport otherwise, const IsUsed& isUsed) {
  NetworkUsage usage{otherwise};
  for (const auto& adapter : wanted) {
    (isUsed(adapter) ? usage.used : usage.unused).push_back(adapter.shortName());
    if (isUsed(adapter)) usage.transport = adapter.transport;
  }
  return usage;
}

NetworkUsage withoutAdapters(NetworkUsage usage, Transport transport, std::string cause) {
  usage.unused.insert(usage.unused.begin(), usage.used.begin(), usage.used.end());
  return {.transport = transport, .unused = usage.unused, .cause = std::move(cause)};
}

auto shortfallOf(const NetworkUsage& usage) {
  return std::tuple{usage.transport == Transport::Tcp, usage.unused.size(), -std::ssize(usage.used)};
}

bool listHas(const std::string& list, std::string_view item) {
  return hasText("," + list + ",", fmt::format(",{},", item));
}

bool ucxHasOnlyTcp(const std::string& transports) {
  if (transports.starts_with('^')) return listHas(transports.substr(1), "ib");
  constexpr std::array kOverRdma{",all", ",ib", ",rc", ",dc", ",ud", ",srd"};
  return std::ranges::none_of(kOverRdma, [&](const char* name) { return hasText("," + transports, name); });
}

Inconclusive portsDown(const std::vector<Adapter>& ports) {
  std::vector<std::string> names;
  std::ranges::transform(ports, std::back_inserter(names), &Adapter::shortName);
  return {reasons::kPortDown,
          fmt::format("{}; check {}. {}",
                      withNames("rails of the node's fabric are down:", names, kListedNameBytes),
                      std::ranges::all_of(ports, &Adapter::waiting)
                          ? "the subnet manager, which has not made them active"
                          : "their cables and switch ports",
                      kAllowFewer)};
}

}  // namespace

std::map<std::string, std::string> NetworkUsage::traits() const {
  const auto count =
      fmt::format("{} of {}{}", used.size(), used.size() + unused.size(), used.empty() ? "" : ":");
  return {{"transport", std::string{nameOf(transport)}},
          {"adapters", withNames(count, used, kMaxTraitBytes)}};
}

GroupNetwork::GroupNetwork(const NetworkDemands& demands, std::vector<std::string> hosts,
                           std::vector<NodeNetwork> nodes, Setting setting)
    : demands_(demands), hosts_(std::move(hosts)), nodes_(std::move(nodes)), setting_(std::move(setting)) {}

bool GroupNetwork::hasDedicatedFabric() const {
  return std::ranges::any_of(nodes_, [](const NodeNetwork& node) { return node.fabric.dedicated; });
}

bool GroupNetwork::needsEvidence() const {
  return demands_.nvlink == NvlinkDemand::Require ||
         (demands_.needsFabric() && (demands_.rdmaGiven || hasDedicatedFabric()));
}

bool GroupNetwork::hasEfa() const {
  return std::ranges::all_of(nodes_, [](const NodeNetwork& node) {
    return std::ranges::any_of(node.fabric.rails, [](const Adapter& rail) {
      return rail.isUsable() && rail.transport == Transport::Efa;
    });
  });
}

bool GroupNetwork::imageHasEfa(Traffic traffic) const {
  const auto& node = nodes_.front();
  return !node.efaPlugin.empty() || setting_("NCCL_NET_PLUGIN") ||
         (traffic == Traffic::Mpi && node.hasLibfabric);
}

std::map<std::string, std::string> GroupNetwork::variablesFor(Traffic traffic) const {
  std::map<std::string, std::string> variables;
  if (hasEfa()) {
    variables = kEfaVariables;
    if (imageHasEfa(traffic)) variables["FI_PROVIDER"] = "efa";
    if (!nodes_.front().efaPlugin.empty()) variables["NCCL_NET_PLUGIN"] = nodes_.front().efaPlugin;
    std::erase_if(variables, [&](const auto& entry) { return setting_(entry.first).has_value(); });
  }
  if (demands_.nvlink == NvlinkDemand::Off) variables.insert(kNvlinkOffVariables);
  if (traffic != Traffic::Nccl) return variables;
  const auto topics = setting_("NCCL_DEBUG_SUBSYS").value_or("");
  // On a stream of its own, NCCL's log cannot split the rows of a tool's table.
  variables.insert(
      {{"NCCL_DEBUG", "INFO"},
       {"NCCL_DEBUG_SUBSYS", topics.empty() || topics.starts_with('^') ? "INIT" : "INIT," + topics},
       {"NCCL_DEBUG_FILE", "/dev/stderr"}});
  return variables;
}

NetworkUsage GroupNetwork::offeredBy(size_t node) const {
  const auto& fabric = nodes_[node].fabric;
  auto any = Transport::Tcp;
  for (const auto* adapters : {&fabric.others, &fabric.rails}) {
    const auto usable = std::ranges::find_if(*adapters, &Adapter::isUsable);
    if (usable != adapters->end()) any = usable->transport;
  }
  auto usage = usageOf(nodes_[node].wanted, any, std::mem_fn(&Adapter::opens));
  if (!nodes_[node].hasRailUp()) {
    usage.cause = fmt::format("{} has no RDMA port that is up; check its adapters and cables", hosts_[node]);
  } else if (!usage.unused.empty() || any == Transport::Tcp) {
    usage.cause = fmt::format(
        "the pod of {} was not given its adapters; set pod.rdma.resource to what the RDMA device plugin "
        "offers, "
        "and pod.rdma.count to all of them",
        hosts_[node]);
  }
  return usage;
}

NetworkUsage GroupNetwork::overFabric(Traffic traffic) const {
  auto usage = offeredBy(0);
  for (size_t node = 1; node < nodes_.size(); ++node)
    usage = std::ranges::max(usage, offeredBy(node), {}, shortfallOf);
  if (usage.transport == Transport::Tcp || traffic == Traffic::Tcp)
    return withoutAdapters(usage, Transport::Tcp, usage.cause);
  if (!hasEfa() || imageHasEfa(traffic)) return usage;
  usage = withoutAdapters(usage, Transport::Tcp,
                          traffic == Traffic::Nccl ? "it has no aws-ofi-nccl" : "it has no libfabric");
  usage.imageLacksEfa = true;
  return usage;
}

NetworkUsage GroupNetwork::expected(Traffic traffic) const {
  const auto usage = overFabric(traffic);
  const bool overNvlink = demands_.nvlink == NvlinkDemand::Require && traffic != Traffic::Tcp &&
                          std::ranges::all_of(nodes_, &NodeNetwork::hasImexChannel);
  return overNvlink ? withoutAdapters(usage, Transport::Nvlink, "") : usage;
}

/// A line of the log does not tell its node, and nodes may name their adapters differently.
NetworkUsage GroupNetwork::overPorts(const NcclNetwork::Ports& ports) const {
  std::vector<NetworkUsage> usages;
  usages.reserve(nodes_.size());
  for (const auto& node : nodes_) {
    usages.push_back(usageOf(node.wanted, ports.infiniBand ? Transport::InfiniBand : Transport::Roce,
                             [&](const Adapter& each) { return ports.names.contains(each.portName()); }));
  }
  auto usage = std::ranges::min(usages, {}, shortfallOf);
  usage.cause = "NCCL left them out; check NCCL_IB_HCA";
  return usage;
}

NetworkUsage GroupNetwork::withinUcxSettings(NetworkUsage usage) const {
  if (usage.transport == Transport::Nvlink || usage.used.empty() || hasEfa()) return usage;
  constexpr auto kOrTell = "; a command that uses NCCL instead shows it with NCCL_DEBUG=INFO";
  if (const auto transports = setting_("UCX_TLS"); transports && ucxHasOnlyTcp(*transports))
    return withoutAdapters(usage, Transport::Tcp, fmt::format("UCX_TLS is {}{}", *transports, kOrTell));
  const auto devices = setting_("UCX_NET_DEVICES").value_or("all");
  if (devices == "all") return usage;
  const auto isListed = [&](const Adapter& each) {
    const bool named = listHas(devices.substr(devices.starts_with('^') ? 1 : 0), each.portName());
    return each.opens && named != devices.starts_with('^');
  };
  usage = usageOf(nodes_.front().wanted, Transport::Tcp, isListed);
  usage.cause = fmt::format("UCX_NET_DEVICES leaves adapters out{}", kOrTell);
  return usage;
}

NetworkUsage GroupNetwork::observed(Traffic traffic, const NcclNetwork& log) const {
  if (log.usesOnlyNvlink())
    return withoutAdapters(overFabric(traffic), Transport::Nvlink, "NVLink carried it");
  const bool showsNetwork = demands_.nvlink == NvlinkDemand::Require ? !log.crossingLine.empty()
                                                                     : log.named || !log.tcpLine.empty();
  if (!showsNetwork) return withinUcxSettings(expected(traffic));
  auto usage = log.efa ? offeredBy(0) : overFabric(traffic);
  if (!log.tcpLine.empty()) {
    usage = withoutAdapters(usage, Transport::Tcp,
                            hasEfa() ? fmt::format("NCCL fell back to TCP ({})", log.tcpLine)
                                     : fmt::format("NCCL fell back to it ({}); check pod.rdma, NCCL_IB_HCA, "
                                                   "NCCL_IB_DISABLE and the image's libibverbs",
                                                   log.tcpLine));
    usage.imageLacksEfa = hasEfa();
  } else {
    for (const auto& ports : log.ports) usage = std::ranges::max(usage, overPorts(ports), {}, shortfallOf);
  }
  if (demands_.nvlink == NvlinkDemand::Require) usage.cause = log.crossingLine;
  return usage;
}

std::optional<Inconclusive> GroupNetwork::objectionToNvlink(const NetworkUsage& usage) const {
  const auto lacking = std::ranges::find(nodes_, false, &NodeNetwork::hasImexChannel);
  if (lacking != nodes_.end()) {
    return Inconclusive(reasons::kImexUnavailable,
                        fmt::format("the pod of {} can open no channel in /dev/nvidia-caps-imex-channels; it "
                                    "needs a claim on a ComputeDomain of NVIDIA's DRA driver",
                                    hosts_[lacking - nodes_.begin()]));
  }
  if (usage.transport == Transport::Nvlink) return std::nullopt;
  return Inconclusive(reasons::kNvlinkLeftOut,
                      fmt::format("the nodes share an NVLink domain, but NCCL used {} ({}); check "
                                  "NCCL_MNNVL_ENABLE, NCCL_CUMEM_ENABLE and the IMEX daemons",
                                  nameOf(usage.transport), usage.cause));
}

std::optional<Inconclusive> GroupNetwork::objectionTo(const NetworkUsage& usage, bool onOneRail) const {
  if (demands_.nvlink == NvlinkDemand::Require) return objectionToNvlink(usage);
  if (!needsEvidence()) return std::nullopt;
  if (usage.imageLacksEfa) {
    return Inconclusive(
        reasons::kEfaUnsupported,
        fmt::format("the image cannot use EFA: {}. To test it, {}; {}", usage.cause, kBringEfa, kAskForTcp));
  }
  if (usage.transport == Transport::Tcp) {
    return Inconclusive(reasons::kTcpFallback,
                        fmt::format("TCP does not test the nodes' RDMA: {}. {}", usage.cause, kAskForTcp));
  }
  const bool mayLeaveSome = usage.transport == Transport::Nvlink
                                ? demands_.nvlink == NvlinkDemand::Any
                                : onOneRail || !demands_.needsAllAdapters() || !hasDedicatedFabric();
  if (usage.unused.empty() || mayLeaveSome) return std::nullopt;
  return Inconclusive(reasons::kAdaptersUnused,
                      fmt::format("the run has {} of the {} adapters, and {}: {}", usage.used.size(),
                                  usage.used.size() + usage.unused.size(),
                                  withNames("lacks", usage.unused, kListedNameBytes), usage.cause));
}

std::optional<Inconclusive> GroupNetwork::doubtAbout(size_t node) const {
  const auto& own = nodes_[node];
  const bool matters = own.hasRailUp() ? demands_.needsAllAdapters() : demands_.needsFabric();
  if (own.down.empty() || !matters) return std::nullopt;
  return portsDown(own.down);
}

std::optional<Inconclusive> GroupNetwork::doubtInPair(size_t node) const {
  if (auto doubt = doubtAbout(node)) return doubt;
  if (!demands_.needsAllAdapters() || !needsEvidence()) return std::nullopt;
  const auto& own = nodes_[node].fabric.rails;
  const auto& partner = nodes_[1 - node];
  const auto& theirs = partner.fabric.rails;
  if (own.size() < theirs.size() && nodes_[node].wanted.size() < partner.wanted.size() && !own.empty()) {
    return Inconclusive(
        reasons::kAdaptersUnused,
        fmt::format("the node has {} rails and its partner {}; look for a missing adapter. {}", own.size(),
                    theirs.size(), kAllowFewer));
  }
  std::vector<Adapter> down;
  for (size_t rail = 0; own.size() == theirs.size() && rail < own.size(); ++rail) {
    if (!own[rail].active &&
        std::ranges::count(partner.wanted, theirs[rail].portName(), &Adapter::portName) > 0)
      down.push_back(own[rail]);
  }
  if (down.empty()) return std::nullopt;
  return portsDown(down);
}

}  // namespace burnin::worker
