#include <fmt/core.h>

#include <algorithm>

#include "cli/doctor/checkup.hpp"
#include "cli/output/words.hpp"
#include "core/campaign/model/fabric.hpp"
#include "core/campaign/model/platforms.hpp"

namespace burnin::cli {
namespace {

std::string offerInWords(const Offer& offer) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : offer) parts.push_back(fmt::format("{} {}", count, name));
  return joined(parts, ", ");
}

/// Nothing if each of the pool's nodes has what the sample asks for.
std::optional<Diagnosis> shortageIn(const CampaignNodes& pool, const CreateWorkload& sample,
                                    const Index& index) {
  for (const auto& [name, count] : sample.attachments.adapters) {
    std::vector<std::string> lacking;
    for (const auto* member : pool) {
      if (member->node->count(name).allocatable < count) lacking.push_back(member->name());
    }
    if (lacking.empty()) continue;
    if (sample.test().asks.rdmaResource.empty()) {
      return {{Grade::Warning,
               fmt::format("like nodes offer {} {}, but not {}, which cannot pass", count, name,
                           namedNodes(lacking)),
               "look at their adapters, and at their device plugin's pod"}};
    }
    const auto offer = offerOf(index, *pool.front()->node);
    return {{Grade::Problem,
             fmt::format("pod.rdma asks for {} {}, which is not allocatable on {}", count, name,
                         namedNodes(lacking)),
             offer.empty() ? "install an RDMA device plugin, as the Network Operator does"
                           : "leave pod.rdma out, to use what they offer: " + offerInWords(offer)}};
  }
  return std::nullopt;
}

/// The chart's images for groups have no libfabric and no aws-ofi-nccl.
std::optional<Diagnosis> lackOfEfaImage(const CreateWorkload& sample, const workloads::Settings& settings) {
  if (!sample.attachments.adapters.contains(kEfaResource) || sample.test().testsAdapters) return std::nullopt;
  const auto invocation = sample.test().kind->invocation(sample.inputs);
  const auto& image = invocation.imageAmong(settings.images);
  const auto stock = workloads::chartImages().at(invocation.chartImage);
  if (!image.ends_with(stock.substr(stock.find('/')))) return std::nullopt;
  return {{Grade::Problem, fmt::format("the nodes have EFA, and {} is not built for it", image),
           fmt::format("add AWS's libfabric and aws-ofi-nccl to that image, and name the result in the Helm "
                       "value images.{}",
                       invocation.chartImage)}};
}

Diagnosis fabricOf(const Checkup& checkup, const CreateWorkload& sample) {
  const auto& pools = checkup.survey->pools();
  const auto& pool = *std::ranges::find(pools, sample.nodes.front(),
                                        [](const CampaignNodes& each) { return each.front()->name(); });
  if (const auto request = whatFabricNeeds(*pool.front()->node, sample.test()); !request.empty())
    return {Grade::Problem, "the pods would not reach the fabric, so the campaign would be refused",
            std::string{request}};
  if (auto shortage = shortageIn(pool, sample, checkup.survey->context().index)) return *shortage;
  if (auto lack = lackOfEfaImage(sample, checkup.settings)) return *lack;
  if (!sample.attachments.adapters.empty())
    return {Grade::Ok, "on each node, a test requests " + offerInWords(sample.attachments.adapters)};
  if (sample.attachments.hasRdma) return {Grade::Ok, "the campaign's own pod settings provide the adapters"};
  return {Grade::Warning, "the nodes offer no RDMA resource, so those that have adapters cannot pass",
          "install an RDMA device plugin, as the Network Operator does; or set spec.pod.rdma.count to 0 to "
          "test over TCP"};
}

}  // namespace

Diagnoses checkRdma(Checkup& checkup) {
  Diagnoses found;
  for (const auto& sample : checkup.samples) {
    const bool isOfFabric =
        takesFabric(sample.test(), sample.run.groupSize) && !checkup.spec->nodes.resource.empty();
    if (!isOfFabric && sample.attachments.adapters.empty()) continue;
    auto diagnosis = fabricOf(checkup, sample);
    if (std::ranges::count(found, diagnosis.message, &Diagnosis::message) == 0)
      found.push_back(std::move(diagnosis));
  }
  if (found.empty()) found.push_back({Grade::Ok, "no test needs it"});
  return found;
}

Diagnoses checkNvlink(Checkup& checkup) {
  const auto sample = std::ranges::find(checkup.samples, Nvlink::Required,
                                        [](const CreateWorkload& each) { return each.attachments.nvlink; });
  if (sample == checkup.samples.end()) return {{Grade::Ok, "no test runs over NVLink between nodes"}};
  if (sample->attachments.hasComputeDomain)
    return {{Grade::Ok, "each group within an NVLink domain gets a ComputeDomain"}};
  return {{Grade::Problem,
           fmt::format(
               "the nodes share NVLink domains, but ComputeDomains are not served, so test {} passes only if "
               "its pods get an IMEX channel another way",
               sample->run.test),
           "install NVIDIA's DRA driver with resources.computeDomains.enabled"}};
}

}  // namespace burnin::cli
