#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "core/api/verdict.hpp"

namespace burnin::cli {

enum class Style { Plain, Heading, Good, Bad, Doubtful };

Style styleOf(Verdict verdict);

/// `text` with all that could steer a terminal, and bytes that are not UTF-8, spelt out as \xNN.
std::string printable(std::string_view text);

/// Text from anywhere, made safe to show.
class Span {
 public:
  Span(const std::string& text, Style style = Style::Plain) : text_(printable(text)), style_(style) {}
  Span(const char* text, Style style = Style::Plain) : Span(std::string{text}, style) {}

  const std::string& text() const { return text_; }
  Style style() const { return style_; }
  /// In a terminal's columns.
  size_t width() const;

 private:
  std::string text_;
  Style style_;
};

using Line = std::vector<Span>;

/// Its name, in its colour.
Span spanOf(Verdict verdict);

/// An output stream. It has colour only on a terminal, and never where NO_COLOR is set.
class Console {
 public:
  explicit Console(std::FILE* stream);

  bool isTerminal() const { return terminal_; }
  void print(const Line& line = {}) const;
  /// For a terminal: shows `text`, cut to fit, in place of the last such text. Empty clears it.
  void showStatus(std::string_view text) const;
  /// For a terminal: what is printed next starts at its top.
  void clearScreen() const { write("\x1b[H\x1b[2J"); }

 private:
  void write(std::string_view bytes) const;

  std::FILE* stream_;
  bool terminal_;
  bool colour_;
};

/// Each prints one line to standard error, after "note: " or "error: ".
void printNote(const std::string& text);
void printError(const std::string& text);

}  // namespace burnin::cli
