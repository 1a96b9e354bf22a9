#include "operator/export/webhook/webhook.hpp"

#include <algorithm>

#include "core/formats/credentials.hpp"
#include "kube/log.hpp"
#include "operator/export/webhook/collector.hpp"
#include "operator/export/webhook/events.hpp"

namespace burnin::webhook {
namespace {

using namespace std::chrono_literals;

// Verdicts that come this close together share a batch.
constexpr Duration kCollectEvery = 500ms;
constexpr Duration kMailCheck = 100ms;
// A person may have queued rejected events again.
constexpr Duration kRecheck = 1min;

kube::Backoff newBackoff() { return {500ms, 1min}; }

}  // namespace

Webhook::Webhook(Settings settings, kube::Cluster& cluster, kube::Cache& cache, const kube::Lease& lease,
                 std::string ns)
    : settings_(std::move(settings)),
      cluster_(cluster),
      cache_(cache),
      lease_(lease),
      namespace_(std::move(ns)) {
  if (settings_.url.empty()) return;
  receiver_ = std::make_unique<Receiver>(settings_);
}

std::vector<std::jthread> Webhook::start() {
  std::vector<std::jthread> threads;
  if (!receiver_) return threads;
  threads.emplace_back([this](const std::stop_token& stop) { collect(stop); });
  threads.emplace_back([this](const std::stop_token& stop) { deliver(stop); });
  return threads;
}

void Webhook::collect(const std::stop_token& stop) {
  Outbox outbox{cluster_, namespace_, stop};
  Collector collector{settings_, cache_, outbox};
  auto backoff = newBackoff();
  for (auto pause = kCollectEvery; kube::sleepFor(pause, stop);) {
    if (!cache_.synced()) continue;
    bool failed = false;
    for (const auto& campaign : collector.owing()) {
      try {
        while (lease_.held() && collector.collect(campaign)) mayHaveMail_ = true;
      } catch (const std::exception& error) {
        if (stop.stop_requested()) return;
        log::warn("webhook cannot queue", {{"campaign", campaign.name}, {"error", error.what()}});
        attempts_.add({"unqueued"});
        // The write may have landed all the same.
        mayHaveMail_ = true;
        failed = true;
      }
    }
    if (!failed) backoff.reset();
    pause = failed ? backoff.next() : kCollectEvery;
  }
}

void Webhook::deliver(const std::stop_token& stop) {
  Outbox outbox{cluster_, namespace_, stop};
  auto backoff = newBackoff();
  // Not sent again if only its deletion failed.
  std::string sent;
  Time checked;
  for (Duration pause{}; kube::sleepFor(pause, stop);) {
    pause = kMailCheck;
    if (!mayHaveMail_.exchange(false) && kube::now() - checked < kRecheck) continue;
    checked = kube::now();
    try {
      const auto batch = outbox.oldest();
      oldestQueued_ = batch ? batch->queued : Time{};
      if (!batch) {
        outbox.forgetSetAside(kube::now() - settings_.giveUpAfter);
        continue;
      }
      for (size_t number = 0; sent != batch->name && number < batch->messages.size(); ++number) {
        if (!deliverOrGiveUp(outbox, *batch, number, stop)) return;
      }
      sent = batch->name;
      outbox.remove(*batch);
      backoff.reset();
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) log::warn("webhook's outbox out of reach", {{"error", error.what()}});
      pause = backoff.next();
    }
    mayHaveMail_ = true;
  }
}

void Webhook::deliverOnce(Outbox& outbox, const Batch& batch, size_t number, const std::stop_token& stop) {
  const auto& message = batch.messages.at(number);
  try {
    receiver_->post(settings_.format == "slack" ? asSlackText(message) : message, stop);
    attempts_.add({"delivered"});
  } catch (const Undelivered& answer) {
    if (!answer.rejectsEvent()) throw;
    outbox.setAside(batch, number);
    attempts_.add({"rejected"});
    log::error("webhook event set aside", {{"id", message.id}, {"error", answer.what()}});
  }
}

bool Webhook::deliverOrGiveUp(Outbox& outbox, const Batch& batch, size_t number,
                              const std::stop_token& stop) {
  const auto& id = batch.messages.at(number).id;
  auto backoff = newBackoff();
  while (lease_.held() && !stop.stop_requested()) {
    Duration asked{};
    try {
      deliverOnce(outbox, batch, number, stop);
      return true;
    } catch (const std::exception& error) {
      if (stop.stop_requested()) break;
      if (const auto* answer = dynamic_cast<const Undelivered*>(&error)) asked = answer->retryAfter;
      attempts_.add({"failed"});
      log::warn("webhook not delivered", {{"id", id}, {"error", error.what()}});
    }
    if (kube::now() - batch.queued > settings_.giveUpAfter) {
      attempts_.add({"dropped"});
      auto body = batch.messages.at(number).body;
      hideCredentials(body);
      log::error("webhook event dropped", {{"event", body}});
      return kube::sleepFor(asked, stop);
    }
    kube::sleepFor(std::max(asked, backoff.next()), stop);
  }
  return false;
}

}  // namespace burnin::webhook
