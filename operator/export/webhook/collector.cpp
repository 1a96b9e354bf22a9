#include "operator/export/webhook/collector.hpp"

#include <algorithm>

#include "core/api/digest.hpp"
#include "core/api/names.hpp"
#include "core/campaign/model/index.hpp"
#include "core/campaign/model/node_history.hpp"
#include "kube/clock.hpp"
#include "operator/export/webhook/events.hpp"

namespace burnin::webhook {
namespace {

// Keeps a ConfigMap far below its limit, and a restart repeats at most one batch.
constexpr size_t kBatchSize = 50;

bool has(const Campaign& campaign, std::string_view finalizer) {
  return std::ranges::find(campaign.finalizers, finalizer) != campaign.finalizers.end();
}

}  // namespace

std::vector<Meta> Collector::owing() {
  std::vector<Meta> campaigns;
  cache_.with([&](const Observed& observed) {
    for (const auto& [name, campaign] : observed.campaigns) {
      if (has(campaign, names::kWebhookFinalizer)) campaigns.push_back(campaign.meta);
    }
  });
  std::erase_if(queued_, [&](const auto& entry) {
    return std::ranges::find(campaigns, entry.first, &Meta::uid) == campaigns.end();
  });
  return campaigns;
}

Collector::News Collector::newsOf(const Observed& observed, const Meta& campaign, const Ids& queued) const {
  News news;
  const auto* current = findByName(observed.campaigns, campaign.name);
  if (current == nullptr || current->meta.uid != campaign.uid) return news;
  const auto now = kube::now();
  for (const auto& [name, result] : observed.results) {
    const auto& verdict = result.status.verdict;
    if (!verdict || result.spec.campaignUid != campaign.uid || !isNews(*current, result.status)) continue;
    if (!settings_.verdicts.contains(std::string{nameOf(*verdict)})) continue;
    const auto subject = digest(result.meta.uid);
    const auto last = queued.find(subject);
    const int revision = last == queued.end() ? 0 : last->second.revision;
    if (revision > 0 && last->second.id == idOf(result, revision)) continue;
    news.messages.push_back(messageFor(result, revision + 1, now));
    news.ids[subject] = {revision + 1, news.messages.back().id};
    if (news.messages.size() == kBatchSize) return news;
  }
  const bool completed = current->status.completed.has_value();
  if (completed && !queued.contains(digest(campaign.uid))) {
    news.messages.push_back(messageFor(*current, now));
    news.ids[digest(campaign.uid)] = {1, news.messages.back().id};
  }
  // The controller's finalizer goes with its last write to the campaign, so ours meets no conflict.
  if ((completed || current->meta.deleted) && !has(*current, names::kFinalizer)) news.ended = *current;
  return news;
}

void Collector::store(const Meta& campaign, Queued& queued) {
  if (!queued.stored) outbox_.setQueued(campaign, queued.ids);
  queued.stored = true;
}

bool Collector::collect(const Meta& campaign) {
  if (!queued_.contains(campaign.uid)) queued_.emplace(campaign.uid, Queued{outbox_.queuedFor(campaign)});
  auto& queued = queued_.at(campaign.uid);
  store(campaign, queued);
  const auto news =
      cache_.with([&](const Observed& observed) { return newsOf(observed, campaign, queued.ids); });
  if (news.messages.empty()) {
    if (news.ended) outbox_.release(news.ended->meta, news.ended->finalizers);
    return false;
  }
  outbox_.push(news.messages);
  for (const auto& [subject, last] : news.ids) queued.ids[subject] = last;
  queued.stored = false;
  store(campaign, queued);
  return true;
}

}  // namespace burnin::webhook
