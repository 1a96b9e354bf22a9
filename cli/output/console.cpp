#include "cli/output/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cwchar>
#include <cwctype>

#include "machine/system/environment.hpp"

namespace burnin::cli {
namespace {

struct Character {
  std::string_view bytes;
  /// Zero for a byte that is not UTF-8.
  wchar_t code = 0;

  size_t width() const { return static_cast<size_t>(std::max(0, wcwidth(code))); }
};

Character takeCharacter(std::string_view& text) {
  wchar_t code = 0;
  std::mbstate_t state{};
  const auto length = std::mbrtowc(&code, text.data(), text.size(), &state);
  const bool valid = length > 0 && length <= text.size();
  const Character character{text.substr(0, valid ? length : 1), valid ? code : 0};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool reordersText(wchar_t code) {
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string coloured(const Span& span) {
  constexpr std::array kCodes{"", "1", "32", "1;31", "33"};
  if (span.style() == Style::Plain) return span.text();
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(span.style())), span.text());
}

}  // namespace

Style styleOf(Verdict verdict) {
  if (verdict == Verdict::Passed) return Style::Good;
  return verdict == Verdict::Failed ? Style::Bad : Style::Doubtful;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [bytes, code] = takeCharacter(text);
    if (code == L'\t') {
      shown += ' ';
    } else if (std::iswprint(code) != 0 && !reordersText(code)) {
      shown += bytes;
    } else {
      for (const char byte : bytes) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return shown;
}

size_t Span::width() const {
  size_t width = 0;
  for (std::string_view rest = text_; !rest.empty();) width += takeCharacter(rest).width();
  return width;
}

Span spanOf(Verdict verdict) { return {std::string{nameOf(verdict)}, styleOf(verdict)}; }

Console::Console(std::FILE* stream)
    : stream_(stream),
      terminal_(isatty(fileno(stream)) != 0 && variableOrEmpty("TERM") != "dumb"),
      colour_(terminal_ && variableOrEmpty("NO_COLOR").empty()) {}

void Console::print(const Line& line) const {
  std::string text;
  for (const auto& span : line) text += colour_ ? coloured(span) : span.text();
  text.erase(text.find_last_not_of(' ') + 1);
  write(text + '\n');
}

void Console::showStatus(std::string_view text) const {
  winsize size{};
  ioctl(fileno(stream_), TIOCGWINSZ, &size);
  // A line that wraps could not be overwritten.
  const size_t columns = size.ws_col > 0 ? size.ws_col : 80;
  const auto whole = printable(text);
  std::string shown = "\r\x1b[K";
  size_t width = 0;
  for (std::string_view rest = whole; !rest.empty();) {
    const auto character = takeCharacter(rest);
    width += character.width();
    if (width >= columns) break;
    shown += character.bytes;
  }
  write(shown);
}

void Console::write(std::string_view bytes) const { std::fwrite(bytes.data(), 1, bytes.size(), stream_); }

void printNote(const std::string& text) { Console{stderr}.print({{"note: ", Style::Doubtful}, text}); }

void printError(const std::string& text) { Console{stderr}.print({{"error: ", Style::Bad}, text}); }

}  // namespace burnin::cli
