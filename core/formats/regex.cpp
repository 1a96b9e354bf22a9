#include "core/formats/regex.hpp"

#include <re2/re2.h>

#include <stdexcept>

namespace burnin {

Regex::Regex(const std::string& pattern) : compiled_(std::make_shared<RE2>(pattern, RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw std::invalid_argument("'" + pattern +
                                "' is no regular expression in RE2's syntax: " + compiled_->error());
  }
}

const std::string& Regex::pattern() const { return compiled_->pattern(); }

size_t Regex::groups() const { return compiled_->NumberOfCapturingGroups(); }

std::optional<size_t> Regex::groupNamed(const std::string& name) const {
  const auto& named = compiled_->NamedCapturingGroups();
  return named.contains(name) ? std::optional<size_t>{named.at(name)} : std::nullopt;
}

bool Regex::isIn(std::string_view text) const { return RE2::PartialMatch(text, *compiled_); }

void Regex::forEachMatch(std::string_view text, const std::function<void(const Match&)>& onMatch) const {
  std::vector<re2::StringPiece> pieces(groups() + 1);
  const auto count = static_cast<int>(pieces.size());
  for (size_t from = 0; from < text.size();) {
    if (!compiled_->Match(text, from, text.size(), RE2::UNANCHORED, pieces.data(), count)) return;
    Match match;
    for (const auto& piece : pieces) match.emplace_back(piece.data(), piece.size());
    onMatch(match);
    from = static_cast<size_t>(match[0].data() - text.data()) + std::max<size_t>(match[0].size(), 1);
  }
}

}  // namespace burnin
