#include "kube/url.hpp"

#include <uriparser/Uri.h>

#include <memory>
#include <stdexcept>

namespace burnin::kube {
namespace {

std::string textOf(const UriTextRangeA& range) {
  return range.first == nullptr ? std::string{} : std::string{range.first, range.afterLast};
}

}  // namespace

std::string Url::authority() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + port;
}

Url parseUrl(const std::string& text) {
  UriUriA uri;
  if (uriParseSingleUriA(&uri, text.c_str(), nullptr) != URI_SUCCESS) {
    throw std::invalid_argument("'" + text + "' is not a URL");
  }
  const std::unique_ptr<UriUriA, decltype(&uriFreeUriMembersA)> owner{&uri, &uriFreeUriMembersA};
  Url url{.scheme = textOf(uri.scheme), .host = textOf(uri.hostText), .port = textOf(uri.portText)};
  if (url.scheme.empty() || url.host.empty()) throw std::invalid_argument("'" + text + "' names no host");
  for (const auto* segment = uri.pathHead; segment != nullptr; segment = segment->next) {
    if (const auto name = textOf(segment->text); !name.empty()) url.path += "/" + name;
  }
  return url;
}

std::string escapeQueryValue(const std::string& value) {
  std::string escaped(value.size() * 3 + 1, '\0');
  const char* end = uriEscapeA(value.c_str(), escaped.data(), URI_FALSE, URI_FALSE);
  escaped.resize(static_cast<size_t>(end - escaped.data()));
  return escaped;
}

}  // namespace burnin::kube
