#include "operator/export/webhook/receiver.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/hmac.h>

// Its macro U breaks templates in other headers.
#define _TURN_OFF_PLATFORM_STRING  // NOLINT(bugprone-reserved-identifier)
#include <cpprest/http_client.h>
#include <pplx/threadpool.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>

#include "kube/clock.hpp"
#include "kube/log.hpp"

namespace burnin::webhook {
namespace {

namespace http = web::http;
namespace ssl = boost::asio::ssl;

constexpr size_t kMaxKeyBytes = 4096;
// Its default is 40.
constexpr size_t kLibraryThreads = 2;
constexpr Duration kPoll = std::chrono::milliseconds{2};

std::string withoutFinalNewline(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text;
}

std::string readKey(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  if (!file) throw std::runtime_error("the webhook's key " + path + " cannot be read");
  std::string key(kMaxKeyBytes + 1, '\0');
  key.resize(static_cast<size_t>(file.read(key.data(), std::ssize(key)).gcount()));
  if (key.size() > kMaxKeyBytes) throw std::runtime_error("the webhook's key " + path + " is over 4 KiB");
  key = withoutFinalNewline(std::move(key));
  if (key.empty()) throw std::runtime_error("the webhook's key " + path + " is empty");
  return key;
}

std::string sign(const std::string& key, const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> mac{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(), mac.data(),
           nullptr) == nullptr) {
    throw std::runtime_error("OpenSSL cannot compute HMAC-SHA256");
  }
  return fmt::format("sha256={:02x}", fmt::join(mac, ""));
}

web::uri addressOf(const Settings& settings) {
  const auto text = withoutFinalNewline(settings.url);
  auto address = web::uri::validate(text) ? web::uri{text} : web::uri{};
  if ((address.scheme() != "https" && address.scheme() != "http") || address.host().empty()) {
    throw std::invalid_argument("the webhook's address is not an https:// or http:// URL");
  }
  if (!address.user_info().empty()) {
    throw std::invalid_argument("the webhook's address may not hold a user or a password");
  }
  return address;
}

web::uri proxyOf(const Settings& settings) {
  auto proxy = web::uri::validate(settings.proxy) ? web::uri{settings.proxy} : web::uri{};
  if (proxy.scheme() != "http" || proxy.host().empty() || proxy.port() <= 0 || !proxy.user_info().empty())
    throw std::invalid_argument("the webhook's proxy must be http://HOST:PORT, without a user or a password");
  return proxy;
}

void trust(ssl::context& context, const std::string& caFile) {
  boost::system::error_code error;
  if (!caFile.empty() && context.load_verify_file(caFile, error)) {
    throw std::runtime_error("the webhook's authority " + caFile + " is no readable PEM certificate");
  }
}

http::client::http_client_config configOf(const Settings& settings) {
  http::client::http_client_config config;
  // Ours comes first, and has the clearer words.
  config.set_timeout(2 * settings.timeout);
  // It would follow with a GET, whose 200 would pass for a delivery.
  config.set_max_redirects(0);
  if (!settings.proxy.empty()) config.set_proxy(web::web_proxy{proxyOf(settings)});
  config.set_ssl_context_callback([&settings](ssl::context& context) { trust(context, settings.caFile); });
  return config;
}

/// Of a failed handshake, the library's own words leave out the cause.
http::http_response answerOf(const pplx::task<http::http_response>& reply) {
  try {
    return reply.get();
  } catch (const http::http_exception& error) {
    const auto* tls = ERR_reason_error_string(static_cast<unsigned>(error.error_code().value()));
    if (tls == nullptr) throw;
    throw std::runtime_error(fmt::format("{}: {}", error.what(), tls));
  }
}

/// The header holds seconds or a date.
Duration retryAfterOf(const http::http_response& answer) {
  using utility::datetime;
  constexpr int64_t kLongestSeconds = 3600;
  std::string text;
  answer.headers().match("Retry-After", text);
  int64_t seconds = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), seconds).ec != std::errc{}) {
    const auto date = datetime::from_string(text, datetime::RFC_1123);
    if (const auto now = datetime::utc_now(); date > now) seconds = int64_t{date - now} + 1;
  }
  return std::chrono::seconds{std::clamp<int64_t>(seconds, 0, kLongestSeconds)};
}

}  // namespace

Undelivered::Undelivered(int code, Duration pause)
    : runtime_error(fmt::format("the receiver answered {}", code)), status(code), retryAfter(pause) {}

bool Undelivered::rejectsEvent() const {
  using Codes = http::status_codes;
  return status == Codes::BadRequest || status == Codes::Conflict || status == Codes::RequestEntityTooLarge ||
         status == Codes::UnprocessableEntity;
}

struct Receiver::Endpoint {
  web::uri address;
};

Receiver::Receiver(const Settings& settings)
    : settings_(settings), endpoint_(std::make_unique<Endpoint>(Endpoint{addressOf(settings)})) {
  if (!settings.keyFile.empty()) readKey(settings.keyFile);
  if (!settings.proxy.empty()) proxyOf(settings);
  ssl::context context{ssl::context::tls_client};
  trust(context, settings.caFile);
  if (endpoint_->address.scheme() == "http") log::warn("the webhook's address has no TLS");
  crossplat::threadpool::initialize_with_threads(kLibraryThreads);
}

Receiver::~Receiver() = default;

void Receiver::post(const Message& message, const std::stop_token& stop) {
  const auto timestamp =
      std::to_string(std::chrono::floor<std::chrono::seconds>(kube::now().time_since_epoch()).count());
  http::http_request request{http::methods::POST};
  request.set_request_uri(endpoint_->address.resource());
  // Given a string, the library casts its stream to one of another type.
  request.set_body(std::vector<unsigned char>(message.body.begin(), message.body.end()));
  request.headers().set_content_type("application/json");
  request.headers().add("User-Agent", "gpu-burnin/" BURNIN_VERSION);
  request.headers().add("Burnin-Id", message.id);
  request.headers().add("Burnin-Timestamp", timestamp);
  // Read each time, so that a Secret can be rotated without a restart.
  if (!settings_.keyFile.empty()) {
    request.headers().add("Burnin-Signature",
                          sign(readKey(settings_.keyFile), timestamp + "." + message.body));
  }

  http::client::http_client client{endpoint_->address.authority(), configOf(settings_)};
  const pplx::cancellation_token_source cancellation;
  const auto reply = client.request(request, cancellation.get_token());
  // The library's own timeout starts again with every byte.
  const auto deadline = kube::SteadyClock::now() + settings_.timeout;
  while (!reply.is_done() && kube::SteadyClock::now() < deadline && kube::sleepFor(kPoll, stop)) {
  }
  const bool answered = reply.is_done();
  // The reply's body is of no interest, and may have no end.
  cancellation.cancel();
  if (!answered) {
    // The library ends the process over an exception that nobody has looked at.
    reply.then([](const pplx::task<http::http_response>& late) {
      try {
        late.wait();
      } catch (const std::exception& error) {
        log::debug("webhook request abandoned", {{"error", error.what()}});
      }
    });
    throw std::runtime_error("no answer within " + formatDuration(settings_.timeout));
  }
  if (const auto answer = answerOf(reply); answer.status_code() / 100 != 2)
    throw Undelivered(answer.status_code(), retryAfterOf(answer));
}

}  // namespace burnin::webhook
