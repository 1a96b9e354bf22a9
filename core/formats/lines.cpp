#include "core/formats/lines.hpp"

#include <algorithm>

#include "core/api/text.hpp"

namespace burnin {
namespace {

bool isSpace(char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; }

/// Where the last byte of an escape sequence is, given the text after its ESC.
size_t endOfEscape(std::string_view text) {
  if (text.starts_with('[')) return text.find_first_not_of("0123456789:;? ", 1);
  if (text.starts_with(']')) return std::min(text.find('\a'), text.find('\\'));
  return text.find_first_not_of("()");
}

}  // namespace

void LineSplitter::feed(std::string_view chunk) {
  for (;;) {
    const auto end = chunk.find('\n');
    const auto piece = chunk.substr(0, end);
    const auto room = maxLineBytes_ - line_.size();
    dropped_ = dropped_ || piece.size() > room;
    line_ += piece.substr(0, room);
    if (end == std::string_view::npos) return;
    deliver();
    chunk.remove_prefix(end + 1);
  }
}

void LineSplitter::finish() {
  if (!line_.empty()) deliver();
}

void LineSplitter::deliver() {
  if (line_.ends_with('\r')) line_.pop_back();
  onLine_(line_);
  line_.clear();
}

void LogTail::add(std::string_view line) {
  text_ += withoutColours(line);
  text_ += '\n';
  if (text_.size() > 2 * kBytes) text_ = text();
}

std::string LogTail::text() const { return tail(text_, kBytes); }

std::string withoutColours(std::string_view line) {
  std::string plain;
  for (;;) {
    const auto start = line.find('\x1b');
    plain += line.substr(0, start);
    if (start == std::string_view::npos) return plain;
    line.remove_prefix(start + 1);
    // An escape that never ends must not hide the rest of the line.
    if (const auto end = endOfEscape(line); end != std::string_view::npos) line.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> wordsOf(std::string_view line) {
  std::vector<std::string_view> words;
  size_t start = 0;
  for (size_t end = 0; end <= line.size(); ++end) {
    if (end < line.size() && !isSpace(line[end])) continue;
    if (end > start) words.push_back(line.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

std::string_view textAfter(std::string_view line, std::string_view label) {
  const auto start = line.find(label);
  return start == std::string_view::npos ? std::string_view{} : line.substr(start + label.size());
}

std::string_view wordAfter(std::string_view line, std::string_view label) {
  auto rest = textAfter(line, label);
  while (!rest.empty() && isSpace(rest.front())) rest.remove_prefix(1);
  return rest.substr(0, rest.find_first_of(" \t\r,"));
}

std::string_view withoutPrefix(std::string_view word) {
  if (word.starts_with("\xef\xbb\xbf")) word.remove_prefix(3);
  return word.substr(word.find_last_of(":]>|") + 1);
}

}  // namespace burnin
