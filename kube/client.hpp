#pragma once

#include "kube/connection.hpp"
#include "kube/tally.hpp"

namespace burnin::kube {

/// What all clients of one API server share.
struct Cluster {
  explicit Cluster(const Config& config) : server(config.server), credentials(config.user) {}

  Server server;
  Credentials credentials;
  /// By method and status code.
  Tally requests;
};

/// The API server's refusal, with its own words.
class ApiError : public std::runtime_error {
 public:
  static constexpr int kBadRequest = 400;
  static constexpr int kUnauthorized = 401;
  static constexpr int kForbidden = 403;
  static constexpr int kNotFound = 404;
  static constexpr int kConflict = 409;
  static constexpr int kGone = 410;
  static constexpr int kInvalid = 422;
  static constexpr int kInternal = 500;

  ApiError(int code, const std::string& message) : std::runtime_error(message), status(code) {}

  int status;
  /// A creation also meets a conflict when another one changes its ResourceQuota, and then nothing exists.
  bool alreadyExists = false;
};

/// Talks to the API server for one thread, over a connection that it keeps open.
class Client {
 public:
  explicit Client(Cluster& cluster) : cluster_(&cluster) {}

  /// The body of a 2xx reply. Renews credentials after a 401, and honours Retry-After for as long as
  /// the request's timeout allows. Throws ApiError for any other reply, and std::exception for none.
  std::string send(const Request& request, const std::stop_token& stop);

 private:
  Response sendOnce(const Request& request, const std::stop_token& stop);

  Cluster* cluster_;
  std::unique_ptr<Connection> connection_;
  std::string certificateInUse_;
};

}  // namespace burnin::kube
