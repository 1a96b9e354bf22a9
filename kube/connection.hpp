#pragma once

#include <functional>
#include <memory>

#include "kube/config.hpp"

namespace burnin::kube {

struct Request {
  std::string method = "GET";
  std::string path;
  std::string body;
  std::string contentType = "application/json";
  Duration timeout = std::chrono::seconds{30};
  /// Takes the body of a 200 piece by piece, in place of Response::body. What it throws ends the request.
  std::function<void(std::string_view)> onData;
};

struct Response {
  int status = 0;
  std::string body;
  std::optional<Duration> retryAfter;
};

/// One TLS connection, used by one thread at a time. Calls block until done, timed out or stopped.
/// After one has thrown, the connection is spent.
class Connection {
 public:
  Connection(const Server& server, const Identity& identity, Duration timeout, const std::stop_token& stop);
  ~Connection();

  Response exchange(const Request& request, const std::string& token, const std::stop_token& stop);

  /// False once the server has closed it, or said that it will.
  bool reusable();

 private:
  struct Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace burnin::kube
