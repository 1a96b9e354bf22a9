#include "kube/http_server.hpp"

#include <utility>  // Asio 1.74 uses std::exchange without including it.

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <thread>

#include "kube/url.hpp"

namespace burnin::kube {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::chrono::seconds kTimeLimit{30};

/// One request and its answer.
class Visit : public std::enable_shared_from_this<Visit> {
 public:
  Visit(Tcp::socket socket, const HttpServer::Handler& handler)
      : socket_(std::move(socket)), deadline_(socket_.get_executor(), kTimeLimit), handler_(handler) {}

  void start() {
    deadline_.async_wait([weak = weak_from_this()](const error_code& /*error*/) {
      if (const auto self = weak.lock()) self->socket_.close();
    });
    http::async_read(socket_, buffer_, request_,
                     [self = shared_from_this()](const error_code& error, size_t) {
                       if (!error) self->answer();
                     });
  }

 private:
  /// With a weight, which may be zero, it gets plain text.
  bool takesGzip() const {
    http::ext_list codings{request_[http::field::accept_encoding]};
    const auto gzip = codings.find("gzip");
    return gzip != codings.end() && gzip->second.begin() == gzip->second.end();
  }

  void answer() {
    const std::string_view target{request_.target().data(), request_.target().size()};
    auto page = handler_(target.substr(0, target.find('?')), takesGzip());
    response_.result(page.status);
    response_.set(http::field::content_type, page.contentType);
    if (page.gzipped) response_.set(http::field::content_encoding, "gzip");
    response_.keep_alive(false);
    response_.body() = std::move(page.body);
    response_.prepare_payload();
    http::async_write(socket_, response_, [self = shared_from_this()](const error_code&, size_t) {});
  }

  Tcp::socket socket_;
  asio::steady_timer deadline_;
  const HttpServer::Handler& handler_;
  boost::beast::flat_buffer buffer_;
  http::request<http::empty_body> request_;
  http::response<http::string_body> response_;
};

Tcp::acceptor listenOn(asio::io_context& io, const std::string& address) {
  const bool everywhere = address.starts_with(':');
  const auto url = parseUrl("http://" + (everywhere ? "0.0.0.0" + address : address));
  if (url.port.empty() || std::stoul(url.port) > std::numeric_limits<uint16_t>::max()) {
    throw std::invalid_argument("it needs a port up to 65535");
  }
  const auto endpoint = Tcp::resolver{io}.resolve(url.host, url.port, Tcp::resolver::passive)->endpoint();
  error_code error;
  const bool dualStack = everywhere && !Tcp::socket{io}.open(Tcp::v6(), error);
  // An IPv6 socket takes IPv4 too, and a pod may have either kind of address.
  return {io, dualStack ? Tcp::endpoint{Tcp::v6(), endpoint.port()} : endpoint};
}

}  // namespace

struct HttpServer::Listener {
  Listener(const std::string& address, Handler serve)
      : handler(std::move(serve)), acceptor(listenOn(io, address)) {}

  void accept() {
    acceptor.async_accept([this](const error_code& error, Tcp::socket socket) {
      if (!error) std::make_shared<Visit>(std::move(socket), handler)->start();
      accept();
    });
  }

  Handler handler;
  asio::io_context io{1};
  Tcp::acceptor acceptor;
  std::jthread thread;
};

HttpServer::HttpServer(const std::string& address, Handler handler) {
  try {
    listener_ = std::make_unique<Listener>(address, std::move(handler));
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot listen on '" + address + "': " + error.what());
  }
  listener_->accept();
  listener_->thread = std::jthread{[this] { listener_->io.run(); }};
}

HttpServer::~HttpServer() {
  listener_->io.stop();
  listener_->thread.join();
}

unsigned HttpServer::port() const { return listener_->acceptor.local_endpoint().port(); }

}  // namespace burnin::kube
