#include "operator/export/webhook/outbox.hpp"

#include <fmt/core.h>

#include <sstream>

#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"
#include "kube/clock.hpp"
#include "kube/log.hpp"
#include "kube/paths.hpp"
#include "kube/url.hpp"

namespace burnin::webhook {
namespace {

using nlohmann::json;

constexpr const char* kLabel = "gpuburnin.io/webhook";
constexpr const char* kQueued = "outbox";
constexpr const char* kRejected = "rejected";

std::string nameOfIds(const Meta& campaign) { return "burnin-announced-" + campaign.uid; }

Batch readBatch(const json& configMap) {
  const auto& metadata = member(configMap, "metadata");
  Batch batch{field<std::string>(metadata, "name"), timeField(metadata, "creationTimestamp").value()};
  std::istringstream lines{field<std::string>(member(configMap, "data"), "events")};
  for (std::string line; std::getline(lines, line);) {
    const auto event = json::parse(line, nullptr, false);
    if (const auto& id = member(event, "id"); id.is_string()) {
      batch.messages.push_back({id.get<std::string>(), line});
    } else {
      log::warn("webhook skips a line that is no event", {{"configMap", batch.name}});
    }
  }
  return batch;
}

}  // namespace

Outbox::Outbox(kube::Cluster& cluster, const std::string& ns, std::stop_token stop)
    : client_(cluster), collection_(kube::paths::configMaps(ns)), stop_(std::move(stop)) {}

std::optional<std::string> Outbox::sendIfThere(const kube::Request& request) {
  try {
    return client_.send(request, stop_);
  } catch (const kube::ApiError& error) {
    if (error.status != kube::ApiError::kNotFound) throw;
    return std::nullopt;
  }
}

void Outbox::push(const std::vector<Message>& messages) {
  std::string lines;
  for (const auto& message : messages) lines += message.body + "\n";
  // Lists come in the order of names.
  lastPush_ = std::max(kube::now(), lastPush_ + Duration{1});
  create(fmt::format("burnin-outbox-{:015}", lastPush_.time_since_epoch().count()), kQueued, lines);
}

void Outbox::create(const std::string& name, const char* state, const std::string& lines) {
  const json manifest{{"metadata", {{"name", name}, {"labels", {{kLabel, state}}}}},
                      {"data", {{"events", lines}}}};
  client_.send({"POST", collection_, manifest.dump()}, stop_);
}

void Outbox::setAside(const Batch& batch, size_t message) {
  try {
    create(fmt::format("{}-{:02}", batch.name, message), kRejected, batch.messages.at(message).body + "\n");
  } catch (const kube::ApiError& error) {
    // The batch was begun before a restart.
    if (!error.alreadyExists) throw;
  }
}

void Outbox::forgetSetAside(Time before) {
  for (auto kept = oldestIn(kRejected); kept && kept->queued < before;) {
    remove(*kept);
    auto next = oldestIn(kRejected);
    // Somebody's finalizer may keep it.
    kept = next && next->name != kept->name ? std::move(next) : std::nullopt;
  }
}

std::optional<Batch> Outbox::oldest() { return oldestIn(kQueued); }

std::optional<Batch> Outbox::oldestIn(const char* state) {
  const auto query = "?limit=1&labelSelector=" + kube::escapeQueryValue(fmt::format("{}={}", kLabel, state));
  std::string continuation;
  // With a selector, a page may be empty though more follow.
  do {
    const auto path = collection_ + query + "&continue=" + kube::escapeQueryValue(continuation);
    const auto page = json::parse(client_.send({.path = path}, stop_));
    if (const auto& items = member(page, "items"); !items.empty()) return readBatch(items.front());
    continuation = field<std::string>(member(page, "metadata"), "continue");
  } while (!continuation.empty());
  return std::nullopt;
}

void Outbox::remove(const Batch& batch) { sendIfThere({"DELETE", collection_ + "/" + batch.name}); }

std::string Outbox::pathOfIds(const Meta& campaign) const { return collection_ + "/" + nameOfIds(campaign); }

Ids Outbox::queuedFor(const Meta& campaign) {
  const auto stored = json::parse(sendIfThere({.path = pathOfIds(campaign)}).value_or("{}"));
  std::istringstream words{field<std::string>(member(stored, "data"), "ids")};
  Ids ids;
  uint64_t subject = 0;
  for (LastEvent last; words >> subject >> last.revision >> last.id;) ids[subject] = last;
  return ids;
}

void Outbox::setQueued(const Meta& campaign, const Ids& ids) {
  std::string lines;
  for (const auto& [subject, last] : ids) lines += fmt::format("{} {} {}\n", subject, last.revision, last.id);
  const json owner{{"apiVersion", names::kApiVersion},
                   {"kind", "BurnInCampaign"},
                   {"name", campaign.name},
                   {"uid", campaign.uid}};
  const json manifest{{"metadata",
                       {{"name", nameOfIds(campaign)},
                        {"labels", {{kLabel, "ids"}}},
                        {"ownerReferences", json::array({owner})}}},
                      {"data", {{"ids", lines}}}};
  if (sendIfThere({"PUT", pathOfIds(campaign), manifest.dump()})) return;
  client_.send({"POST", collection_, manifest.dump()}, stop_);
}

void Outbox::release(const Meta& campaign, std::vector<std::string> finalizers) {
  std::erase(finalizers, names::kWebhookFinalizer);
  const json patch{
      {"metadata", {{"resourceVersion", std::to_string(campaign.version)}, {"finalizers", finalizers}}}};
  try {
    sendIfThere({"PATCH", kube::paths::kCampaigns + ("/" + campaign.name), patch.dump(),
                 "application/merge-patch+json"});
  } catch (const kube::ApiError& error) {
    // The cache lags, and the next round has the newer version.
    if (error.status == kube::ApiError::kConflict) return;
    throw;
  }
  sendIfThere({"DELETE", pathOfIds(campaign)});
}

}  // namespace burnin::webhook
