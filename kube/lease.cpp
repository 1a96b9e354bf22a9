#include "kube/lease.hpp"

#include "core/api/json_fields.hpp"
#include "kube/log.hpp"
#include "kube/paths.hpp"

namespace burnin::kube {
namespace {

using nlohmann::json;

constexpr const char* kName = "burnin-operator";

}  // namespace

Lease::Lease(Cluster& cluster, const std::string& ns, std::string identity, Duration duration)
    : client_(cluster), collection_(paths::leases(ns)), identity_(std::move(identity)), duration_(duration) {}

void Lease::claim(const std::stop_token& stop) {
  const auto began = SteadyClock::now();
  // Leaves time for a second try before the lease runs out.
  Request request{.path = collection_ + "/" + kName, .timeout = duration_ / 4};
  json lease{{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}, {"metadata", {{"name", kName}}}};
  try {
    lease = json::parse(client_.send(request, stop));
    request.method = "PUT";
  } catch (const ApiError& error) {
    if (error.status != ApiError::kNotFound) throw;
    request.method = "POST";
    request.path = collection_;
  }

  // Expiry is counted on our own clock, from the last change that we saw: the holder's may differ.
  if (const auto version = field<std::string>(lease["metadata"], "resourceVersion");
      version != seenVersion_) {
    seenVersion_ = version;
    seenAt_ = SteadyClock::now();
  }
  auto& spec = lease["spec"];
  if (const auto holder = field<std::string>(spec, "holderIdentity"); holder != identity_) {
    heldUntil_ = SteadyClock::time_point{};
    const std::chrono::seconds theirDuration{field<int>(spec, "leaseDurationSeconds")};
    if (!holder.empty() && SteadyClock::now() < seenAt_ + theirDuration) return;
    spec["holderIdentity"] = identity_;
    spec["acquireTime"] = formatMicroTime(now());
    spec["leaseTransitions"] = field<int>(spec, "leaseTransitions", -1) + 1;
  }
  spec["leaseDurationSeconds"] = std::chrono::ceil<std::chrono::seconds>(duration_).count();
  spec["renewTime"] = formatMicroTime(now());
  request.body = lease.dump();
  client_.send(request, stop);
  heldUntil_ = began + duration_ * 2 / 3;
}

void Lease::attempt(const std::stop_token& stop) {
  try {
    claim(stop);
    reachable_ = true;
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const ApiError*>(&error);
    reachable_ = refusal != nullptr && refusal->status == ApiError::kConflict;
    if (!reachable_ && !stop.stop_requested()) log::warn("lease out of reach", {{"error", error.what()}});
  }
}

bool Lease::acquire(const std::stop_token& stop) {
  do {
    attempt(stop);
  } while (!held() && sleepFor(jittered(retryInterval()), stop));
  return held();
}

void Lease::keep(const std::stop_token& stop) {
  while (sleepFor(retryInterval(), stop) && held()) attempt(stop);
}

void Lease::release() {
  if (!held()) return;
  heldUntil_ = SteadyClock::time_point{};
  const json patch{{{"op", "test"}, {"path", "/spec/holderIdentity"}, {"value", identity_}},
                   {{"op", "remove"}, {"path", "/spec/holderIdentity"}}};
  try {
    client_.send(
        {"PATCH", collection_ + "/" + kName, patch.dump(), "application/json-patch+json", retryInterval()},
        {});
  } catch (const std::exception& error) {
    log::warn("lease not released", {{"error", error.what()}});
  }
}

}  // namespace burnin::kube
