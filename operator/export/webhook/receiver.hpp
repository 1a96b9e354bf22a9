#pragma once

#include <memory>
#include <stop_token>

#include "operator/export/webhook/settings.hpp"

namespace burnin::webhook {

struct Message {
  std::string id;
  std::string body;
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
