#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace burnin {

using LineHandler = std::function<void(std::string_view)>;

/// Turns chunks of a stream into lines, in constant memory.
class LineSplitter {
 public:
  static constexpr size_t kMaxLineBytes = 65536;

  /// What a line holds beyond `maxLineBytes` is dropped.
  explicit LineSplitter(LineHandler onLine, size_t maxLineBytes = kMaxLineBytes)
      : onLine_(std::move(onLine)), maxLineBytes_(maxLineBytes) {}

  void feed(std::string_view chunk);
  /// Delivers a last line that lacks its newline.
  void finish();

  bool isInLine() const { return !line_.empty(); }
  bool hasDroppedBytes() const { return dropped_; }

 private:
  void deliver();

  LineHandler onLine_;
  size_t maxLineBytes_;
  std::string line_;
  bool dropped_ = false;
};

/// The last few kilobytes of a stream of lines.
class LogTail {
 public:
  static constexpr size_t kBytes = 8192;

  void add(std::string_view line);
  std::string text() const;

 private:
  std::string text_;
};

/// Removes a terminal's colour, cursor and title sequences.
std::string withoutColours(std::string_view line);

/// The runs of characters between white space.
std::vector<std::string_view> wordsOf(std::string_view line);

inline bool hasText(std::string_view line, std::string_view text) {
  return line.find(text) != std::string_view::npos;
}

/// What follows the first `label` in `line`; empty if there is none.
std::string_view textAfter(std::string_view line, std::string_view label);

/// The word that follows the first `label` in `line`, up to white space or a comma.
std::string_view wordAfter(std::string_view line, std::string_view label);

/// Launchers glue their prefixes to a line's first word: "[1,0]<stdout>:WC0".
std::string_view withoutPrefix(std::string_view word);

/// The number that `word` spells in full, if it does.
template <typename Number>
std::optional<Number> numberIn(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc{} || end != word.end()) return std::nullopt;
  return number;
}

}  // namespace burnin
