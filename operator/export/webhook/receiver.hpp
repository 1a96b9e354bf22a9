#pragma once

#include <memory>
#include <stdexcept>
#include <stop_token>

#include "operator/export/webhook/settings.hpp"

namespace burnin::webhook {

struct Message {
  std::string id;
  std::string body;
};

/// An answer other than 2xx.
struct Undelivered : std::runtime_error {
  Undelivered(int code, Duration pause);

  /// Whether it is about this event, and not about the address, the key or the receiver's state.
  bool rejectsEvent() const;

  int status;
  /// Zero if the receiver named none.
  Duration retryAfter;
};

/// The HTTP endpoint. It keeps cpprestsdk's headers out of every other file.
class Receiver {
 public:
  /// Throws if the URL, the key or the authority is unusable.
  explicit Receiver(const Settings& settings);
  ~Receiver();

  /// Signs and posts it. Throws unless the answer is a 2xx; no error names the URL's path, which may be
  /// secret.
  void post(const Message& message, const std::stop_token& stop);

 private:
  struct Endpoint;
  const Settings& settings_;
  std::unique_ptr<Endpoint> endpoint_;
};

}  // namespace burnin::webhook
