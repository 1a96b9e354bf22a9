#include "core/formats/hostfile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {

bool isHostName(std::string_view text) {
  constexpr size_t kMaxLength = 253;
  const auto isAlphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
  return !text.empty() && text.size() <= kMaxLength && isAlphanumeric(text.front()) &&
         std::ranges::all_of(text, [&](char c) { return isAlphanumeric(c) || c == '-' || c == '.'; });
}

std::vector<std::string> parseHostfile(std::string_view text) {
  std::vector<std::string> hosts;
  LineSplitter lines([&](std::string_view line) {
    const auto words = wordsOf(line.substr(0, line.find('#')));
    if (words.empty()) return;
    const std::string host{words.front().substr(0, words.front().find(':'))};
    if (!isHostName(host)) throw std::invalid_argument(fmt::format("'{}' is no host name", head(host, 80)));
    if (std::ranges::count(hosts, host) > 0) {
      throw std::invalid_argument(fmt::format("'{}' is listed twice", host));
    }
    hosts.push_back(host);
  });
  lines.feed(text);
  lines.finish();
  if (hosts.empty()) throw std::invalid_argument("it lists no host");
  return hosts;
}

std::string formatHostfile(const std::vector<std::string>& hosts, int slots) {
  std::string text;
  for (const auto& host : hosts) text += fmt::format("{} slots={}\n", host, slots);
  return text;
}

}  // namespace burnin
