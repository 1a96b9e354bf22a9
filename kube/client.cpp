#include "kube/client.hpp"

#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"
#include "kube/clock.hpp"

namespace burnin::kube {
namespace {

constexpr Duration kLongestConnect = std::chrono::seconds{10};
constexpr int kMaxAttempts = 10;
constexpr size_t kMessageBytes = 1000;

/// A proxy in front of the API server may answer in plain text.
ApiError errorOf(const Response& response) {
  const auto status = nlohmann::json::parse(response.body, nullptr, false);
  const auto& message = member(status, "message");
  ApiError error{response.status,
                 head(message.is_string() ? message.get<std::string>() : response.body, kMessageBytes)};
  error.alreadyExists = member(status, "reason") == "AlreadyExists";
  return error;
}

}  // namespace

Response Client::sendOnce(const Request& request, const std::stop_token& stop) {
  const auto identity = cluster_->credentials.current(stop);
  try {
    if (!connection_ || !connection_->reusable() || identity.certificate != certificateInUse_) {
      connection_ = std::make_unique<Connection>(cluster_->server, identity,
                                                 std::min(request.timeout, kLongestConnect), stop);
      certificateInUse_ = identity.certificate;
    }
    auto response = connection_->exchange(request, identity.token, stop);
    cluster_->requests.add({request.method, std::to_string(response.status)});
    if (response.status == ApiError::kUnauthorized) cluster_->credentials.forget(identity);
    return response;
  } catch (...) {
    cluster_->requests.add({request.method, "error"});
    connection_.reset();
    throw;
  }
}

std::string Client::send(const Request& request, const std::stop_token& stop) {
  const auto deadline = SteadyClock::now() + request.timeout;
  for (int attempt = 1;; ++attempt) {
    auto response = sendOnce(request, stop);
    if (response.status / 100 == 2) return std::move(response.body);
    if (response.status == ApiError::kUnauthorized && attempt == 1) continue;
    const bool mayRetry =
        response.retryAfter && attempt < kMaxAttempts && SteadyClock::now() + *response.retryAfter < deadline;
    if (!mayRetry || !sleepFor(*response.retryAfter, stop)) throw errorOf(response);
  }
}

}  // namespace burnin::kube
