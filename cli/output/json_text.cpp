#include "cli/output/json_text.hpp"

#include <nlohmann/json.hpp>

#include <cstdio>

#include "core/api/text.hpp"

namespace burnin::cli {

JsonText::JsonText(std::string_view text)
    : line_(nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)) {}

JsonText::JsonText(double number) : line_(toLine(nlohmann::json(number))) {}

JsonText::JsonText(const std::map<std::string, std::string>& texts)
    : JsonText(object({texts.begin(), texts.end()})) {}

JsonText JsonText::object(const Fields& fields) {
  std::string json;
  for (const auto& [name, value] : fields) {
    json.append(json.empty() ? "" : ",").append(JsonText(name).line_).append(":").append(value.line_);
  }
  return verbatim("{" + json + "}");
}

JsonText JsonText::verbatim(std::string json) {
  JsonText value;
  value.line_ = std::move(json);
  return value;
}

std::string JsonText::indented() const { return nlohmann::json::parse(line_).dump(2, ' ', true) + '\n'; }

void JsonText::print() const { std::fputs(indented().c_str(), stdout); }

}  // namespace burnin::cli
