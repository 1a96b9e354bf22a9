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
  /// What a line holds beyond this is dropped.
  static constexpr size_t kMaxLineBytes = 65536;

  explicit LineSplitter(LineHandler onLine) : onLine_(std::move(onLine)) {}

  void feed(std::string_view chunk);
  /// Delivers a last line that lacks its newline.
  void finish();

 private:
  void deliver();

  LineHandler onLine_;
  std::string line_;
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

/// Removes a terminal's colour and cursor sequences.
std::string withoutColours(std::string_view line);

/// The runs of characters between white space.
std::vector<std::string_view> wordsOf(std::string_view line);

/// The number that `word` spells in full, if it does.
template <typename Number>
std::optional<Number> numberIn(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc{} || end != word.end()) return std::nullopt;
  return number;
}

}  // namespace burnin
