#include "kube/connection.hpp"

#include <poll.h>

#include <utility>  // Asio 1.74 uses std::exchange without including it.

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <charconv>

#include "kube/clock.hpp"

namespace burnin::kube {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

// A page of 100 objects of the largest size that etcd stores is smaller.
constexpr size_t kMaxBodyBytes = size_t{256} << 20U;
constexpr size_t kReadBytes = size_t{16} << 10U;

asio::ssl::context tlsContext(const Server& server, const Identity& identity) {
  asio::ssl::context tls{asio::ssl::context::tls_client};
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.set_verify_mode(server.verify ? asio::ssl::verify_peer : asio::ssl::verify_none);
  if (const auto authority = server.authority.read(); authority.empty()) {
    tls.set_default_verify_paths();
  } else {
    tls.add_certificate_authority(asio::buffer(authority));
  }
  if (!identity.certificate.empty()) {
    tls.use_certificate_chain(asio::buffer(identity.certificate));
    tls.use_private_key(asio::buffer(identity.key), asio::ssl::context::pem);
  }
  return tls;
}

void expectName(SSL* ssl, const std::string& name) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str()) == 1) return;
  if (SSL_set1_host(ssl, name.c_str()) != 1 || SSL_set_tlsext_host_name(ssl, name.c_str()) != 1) {
    throw std::runtime_error("'" + name + "' cannot be the name in a certificate");
  }
}

std::optional<Duration> retryAfterOf(const http::fields& fields) {
  const auto text = fields[http::field::retry_after];
  int seconds = 0;
  if (std::from_chars(text.begin(), text.end(), seconds).ec != std::errc{}) return std::nullopt;
  return std::chrono::seconds{seconds};
}

}  // namespace

struct Connection::Stream {
  struct Completion {
    std::optional<error_code>* outcome;

    void operator()(const error_code& error, const auto&... /*results*/) const { *outcome = error; }
  };

  Stream(const Server& server, const Identity& identity)
      : url(server.url), tls(tlsContext(server, identity)), socket(io, tls) {}

  /// Runs the operation that was given `completion()` to its end.
  void await(const char* activity, SteadyClock::time_point deadline, const std::stop_token& stop) {
    io.restart();
    {
      const std::stop_callback interrupt{stop, [this] { io.stop(); }};
      io.run_until(deadline);
    }
    if (!outcome) {
      // The operation refers to the caller's buffers, so it has to end before we leave.
      socket.next_layer().close();
      io.restart();
      io.run();
      outcome = stop.stop_requested() ? asio::error::operation_aborted : asio::error::timed_out;
    }
    const auto error = *std::exchange(outcome, std::nullopt);
    if (error && error != http::error::need_buffer) {
      const auto verification = SSL_get_verify_result(socket.native_handle());
      const bool distrusted = verification != X509_V_OK && SSL_is_init_finished(socket.native_handle()) == 0;
      throw std::runtime_error(
          std::string{activity} + " " + url.authority() + ": " + error.message() +
          (distrusted ? std::string{": "} + X509_verify_cert_error_string(verification) : ""));
    }
  }

  Completion completion() { return {&outcome}; }

  Url url;
  asio::io_context io{1};
  asio::ssl::context tls;
  asio::ssl::stream<Tcp::socket> socket;
  boost::beast::flat_buffer buffer;
  std::optional<error_code> outcome;
  bool keepAlive = true;
};

Connection::Connection(const Server& server, const Identity& identity, Duration timeout,
                       const std::stop_token& stop)
    : stream_(std::make_unique<Stream>(server, identity)) {
  auto& stream = *stream_;
  const auto deadline = SteadyClock::now() + timeout;
  expectName(stream.socket.native_handle(), server.tlsName);
  const auto addresses = Tcp::resolver{stream.io}.resolve(server.url.host, server.url.port);
  asio::async_connect(stream.socket.next_layer(), addresses, stream.completion());
  stream.await("connecting to", deadline, stop);
  stream.socket.next_layer().set_option(Tcp::no_delay{true});
  stream.socket.async_handshake(asio::ssl::stream_base::client, stream.completion());
  stream.await("TLS handshake with", deadline, stop);
  // Beast reads no more at a time than the buffer already has room for.
  stream.buffer.reserve(kReadBytes);
}

Connection::~Connection() = default;

Response Connection::exchange(const Request& request, const std::string& token, const std::stop_token& stop) {
  auto& stream = *stream_;
  const auto deadline = SteadyClock::now() + request.timeout;
  http::request<http::string_body> message{http::string_to_verb(request.method),
                                           stream.url.path + request.path, 11, request.body};
  message.set(http::field::host, stream.url.authority());
  message.set(http::field::user_agent, "burnin-operator/" BURNIN_VERSION);
  message.set(http::field::accept, "application/json");
  if (!token.empty()) message.set(http::field::authorization, "Bearer " + token);
  if (!request.body.empty()) message.set(http::field::content_type, request.contentType);
  message.prepare_payload();
  http::async_write(stream.socket, message, stream.completion());
  stream.await("writing to", deadline, stop);

  http::response_parser<http::buffer_body> parser;
  parser.body_limit(std::numeric_limits<uint64_t>::max());
  Response response;
  std::array<char, kReadBytes> piece{};
  while (!parser.is_done()) {
    auto& body = parser.get().body();
    body.data = piece.data();
    body.size = piece.size();
    http::async_read_some(stream.socket, stream.buffer, parser, stream.completion());
    stream.await("reading from", deadline, stop);
    const std::string_view data{piece.data(), piece.size() - body.size};
    if (request.onData && parser.get().result() == http::status::ok) {
      request.onData(data);
    } else if (response.body.append(data).size() > kMaxBodyBytes) {
      throw std::runtime_error("the reply to " + request.path + " is larger than the limit of 256 MiB");
    }
  }
  response.status = static_cast<int>(parser.get().result_int());
  response.retryAfter = retryAfterOf(parser.get());
  stream.keepAlive = parser.keep_alive();
  return response;
}

bool Connection::reusable() {
  // Between exchanges a server sends nothing but its goodbye.
  pollfd socket{.fd = stream_->socket.next_layer().native_handle(), .events = POLLIN};
  return stream_->keepAlive && poll(&socket, 1, 0) == 0;
}

}  // namespace burnin::kube
