#include "cli/input/cel.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "cli/input/cel_syntax.hpp"
#include "core/api/duration.hpp"
#include "core/formats/regex.hpp"

namespace burnin::cli {
namespace {

using nlohmann::json;
using CelKind = CelExpression::Kind;
using Scope = std::map<std::string, const json*>;

std::string text(const json& value) { return value.get<std::string>(); }

// A duration is its milliseconds, and a type is its name.
json applyToOne(const std::string& function, const json& value) {
  if (function == "!") return !value.get<bool>();
  if (function == "size") return value.is_string() ? text(value).size() : value.size();
  if (function == "duration") return parseDuration(text(value)).count();
  if (function == "type") return value.is_number_integer() ? "int" : value.type_name();
  throw std::logic_error("unknown function " + function);
}

json applyToTwo(const std::string& function, const json& left, const json& right) {
  if (function == "==") return left == right;
  if (function == "!=") return left != right;
  if (function == "<") return left < right;
  if (function == "<=") return left <= right;
  if (function == ">") return left > right;
  if (function == ">=") return left >= right;
  if (function == "+") return left.get<int64_t>() + right.get<int64_t>();
  if (function == "in") return std::find(right.begin(), right.end(), left) != right.end();
  if (function == "matches") return Regex{text(right)}.isIn(text(left));
  if (function == "startsWith") return text(left).starts_with(text(right));
  if (function == "endsWith") return text(left).ends_with(text(right));
  throw std::logic_error("unknown function " + function);
}

/// A variable or a field of one, without copying what is around it.
const json& locate(const CelExpression& expression, const Scope& scope) {
  if (expression.kind == CelKind::Field) return locate(expression.operands.at(0), scope).at(expression.text);
  const auto found = scope.find(expression.text);
  if (found == scope.end()) throw std::logic_error("unknown name " + expression.text);
  return *found->second;
}

json evaluate(const CelExpression& expression, const Scope& scope);

bool holds(const CelExpression& expression, const Scope& scope) {
  return evaluate(expression, scope).get<bool>();
}

/// Such as list.all(item, condition).
json evaluateMacro(const CelExpression& call, Scope scope) {
  const auto items = evaluate(call.operands[0], scope);
  auto matching = json::array();
  for (const auto& item : items) {
    scope[call.operands[1].text] = &item;
    if (holds(call.operands[2], scope)) matching.push_back(item);
  }
  if (call.text == "all") return matching.size() == items.size();
  if (call.text == "exists") return !matching.empty();
  if (call.text == "exists_one") return matching.size() == 1;
  if (call.text == "filter") return matching;
  throw std::logic_error("unknown macro " + call.text);
}

json evaluateCall(const CelExpression& call, const Scope& scope) {
  const auto& [kind, name, operands] = call;
  if (name == "[]") {
    auto list = json::array();
    for (const auto& item : operands) list.push_back(evaluate(item, scope));
    return list;
  }
  if (name == "has") return locate(operands.at(0).operands.at(0), scope).contains(operands[0].text);
  if (name == "||") return holds(operands[0], scope) || holds(operands[1], scope);
  if (name == "&&") return holds(operands[0], scope) && holds(operands[1], scope);
  if (name == "?") return evaluate(operands[holds(operands[0], scope) ? 1 : 2], scope);
  if (operands.size() == 3) return evaluateMacro(call, scope);
  if (operands.size() == 2)
    return applyToTwo(name, evaluate(operands[0], scope), evaluate(operands[1], scope));
  return applyToOne(name, evaluate(operands.at(0), scope));
}

json evaluate(const CelExpression& expression, const Scope& scope) {
  const auto& word = expression.text;
  if (expression.kind == CelKind::Call) return evaluateCall(expression, scope);
  if (expression.kind == CelKind::String) return word;
  if (expression.kind == CelKind::Number) return std::stod(word);
  if (expression.kind == CelKind::Name && (word == "true" || word == "false")) return word == "true";
  if (expression.kind == CelKind::Name && (word == "int" || word == "string")) return word;
  return locate(expression, scope);
}

}  // namespace

std::optional<bool> meetsRule(const json& self, const std::string& rule) {
  try {
    return holds(parseCel(rule), {{"self", &self}});
  } catch (const json::exception&) {
    return std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace burnin::cli
