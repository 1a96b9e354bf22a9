#pragma once

#include <algorithm>
#include <map>

#include "cli/embedded.hpp"
#include "cli/output/markup.hpp"
#include "cli/output/table.hpp"

/// What pages are made of.
namespace burnin::cli {

inline constexpr size_t kMostAlike = 3;
inline constexpr size_t kMostNamed = 6;
inline constexpr size_t kMostRows = 12;

inline Markup cellOf(const Span& span, bool alignRight) {
  constexpr std::array kStyles{"", "heading", "good", "bad", "doubtful"};
  // What is short, such as a name or a date, is not broken, and what is very long may be broken anywhere.
  const auto width = span.width();
  const auto* shape = width <= 24 ? "short" : (width > 48 ? "wide" : "");
  return markup(R"(<td class="{} {}">{}</td>)", alignRight ? "right" : shape,
                kStyles.at(static_cast<size_t>(span.style())), span.text());
}

/// As on a terminal, without the columns that are empty in every row.
inline Markup tableOf(const Table& table, const char* kind = "") {
  if (table.rows.empty()) return {};
  Markup head;
  std::vector<Markup> rows(table.rows.size());
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return row[column].text().empty(); }))
      continue;
    const auto& [heading, alignRight] = table.columns[column];
    head.add(R"(<th class="{}">{}</th>)", alignRight ? "right" : "", heading);
    for (size_t row = 0; row < rows.size(); ++row) rows[row] += cellOf(table.rows[row][column], alignRight);
  }
  Markup body;
  for (const auto& row : rows) body.add("<tr>{}</tr>\n", row);
  return markup(
      R"(<div class="scroll"><table class="{}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
      kind, head, body);
}

inline Markup titled(int level, const std::string& title, const Markup& content) {
  return content.empty() ? content : markup("<h{0}>{1}</h{0}>{2}\n", level, title, content);
}

inline Markup withLead(const std::string& lead, const Markup& content) {
  return content.empty() ? content : markup(R"(<p class="lead">{}</p>{})", lead, content);
}

inline Markup tagOf(Verdict verdict) {
  return markup(R"(<span class="tag {0}">{0}</span>)", nameOf(verdict));
}

inline Markup termsOf(const std::map<std::string, std::string>& terms) {
  Markup list;
  for (const auto& [name, value] : terms) list.add("<dt>{}</dt><dd>{}</dd>", name, value);
  return list.empty() ? list : markup("<dl>{}</dl>", list);
}

inline Markup preformatted(const std::vector<std::string>& lines) {
  Markup text;
  for (const auto& line : lines) text.add("{}\n", line);
  return text.empty() ? text : markup("<pre>{}</pre>", text);
}

/// No script runs and nothing is fetched, whatever text a node has sent.
inline std::string documentOf(const std::string& title, const Markup& body) {
  const auto head = markup(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>)",
                           title);
  return head.text() + "\n<style>\n" + kPageStyle + "</style></head>\n<body>\n" + body.text() +
         "</body></html>\n";
}

}  // namespace burnin::cli
