#pragma once

#include <functional>
#include <memory>
#include <string>

namespace burnin::kube {

struct Page {
  unsigned status = 200;
  std::string body;
  std::string contentType = "text/plain; charset=utf-8";
  bool gzipped = false;
};

/// Serves probes and metrics from a thread of its own, until it is destroyed.
class HttpServer {
 public:
  using Handler = std::function<Page(std::string_view path, bool takesGzip)>;

  /// `address` is HOST:PORT, or :PORT for every interface. Throws if it cannot listen there.
  HttpServer(const std::string& address, Handler handler);
  ~HttpServer();

  unsigned port() const;

 private:
  struct Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace burnin::kube
