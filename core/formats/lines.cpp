#include "core/formats/lines.hpp"

#include <algorithm>

#include "core/api/text.hpp"

namespace burnin {

void LineSplitter::feed(std::string_view chunk) {
  for (;;) {
    const auto end = chunk.find('\n');
    line_ += chunk.substr(0, std::min(end, kMaxLineBytes - line_.size()));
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
  constexpr std::string_view kIntroducer = "\x1b[";
  std::string plain;
  for (;;) {
    const auto start = line.find(kIntroducer);
    plain += line.substr(0, start);
    if (start == std::string_view::npos) return plain;
    const auto command = line.find_first_not_of("0123456789;?", start + kIntroducer.size());
    if (command == std::string_view::npos) return plain;
    line.remove_prefix(command + 1);
  }
}

std::vector<std::string_view> wordsOf(std::string_view line) {
  constexpr std::string_view kSpace = " \t\r\n";
  std::vector<std::string_view> words;
  for (auto start = line.find_first_not_of(kSpace); start != std::string_view::npos;) {
    const auto end = line.find_first_of(kSpace, start);
    words.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(kSpace, end);
  }
  return words;
}

}  // namespace burnin
