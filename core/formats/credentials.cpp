#include "core/formats/credentials.hpp"

#include <re2/re2.h>

namespace burnin {

void hideCredentials(std::string& text, const Secrets& known) {
  if (text.empty()) return;
  static const RE2 kLabelled{
      R"((?i)((?:token|secret|passw(?:or)?d|(?:api|access|private|[a-z]_)-?key)["']?\s*[=:]\s*["']?|--(?:token|password|api-key)\s+|\bbearer\s+|authorization:\s*basic\s+)[^\s"']{6,})"};
  static const RE2 kInUrl{R"((://[^/\s:@]*:)[^/\s@]+@)"};
  static const RE2 kPrefixed{
      R"(\b(?:nvapi-[\w-]{16,}|(?:hf_|ghp_|AKIA)[[:alnum:]]{16,}|eyJ[\w-]{8,}\.[\w.-]{16,}))"};
  known.hideIn(text);
  const std::string mark{kHiddenMark};
  RE2::GlobalReplace(&text, kLabelled, "\\1" + mark);
  RE2::GlobalReplace(&text, kInUrl, "\\1" + mark + "@");
  RE2::GlobalReplace(&text, kPrefixed, mark);
}

}  // namespace burnin
