#pragma once

#include <CLI/CLI.hpp>

#include <set>

#include "cli/output/words.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {

/// Wraps the options' descriptions, and says in words which options go together.
class HelpFormatter final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    const auto value = option->get_type_size() == 0 ? "" : option->get_type_name();
    return value.empty() ? value : " " + value;
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    auto text = option->get_description();
    if (option->get_required() && option->nonpositional()) text += ". Required";
    if (!option->get_needs().empty()) text += ". Needs " + namesOf(option->get_needs());
    if (!option->get_excludes().empty()) text += ". Not with " + namesOf(option->get_excludes());
    return wrapped(text);
  }

  /// A footer is a raw string that begins on a line of its own.
  std::string make_footer(const CLI::App* command) const override {
    return std::string{textAfter(CLI::Formatter::make_footer(command), "\n")};
  }

 private:
  static constexpr size_t kPageWidth = 100;

  /// CLI11 orders them by address, which differs from run to run.
  static std::string namesOf(const std::set<CLI::Option*>& options) {
    std::set<std::string> names;
    for (const auto* option : options) names.insert(option->get_name());
    return joined(names, ", ");
  }

  std::string wrapped(const std::string& text) const {
    std::vector<std::string> lines;
    for (const auto word : wordsOf(text)) {
      if (lines.empty() || get_column_width() + lines.back().size() + word.size() >= kPageWidth) {
        lines.emplace_back(word);
      } else {
        lines.back().append(" ").append(word);
      }
    }
    return joined(lines, "\n");
  }
};

}  // namespace burnin::cli
