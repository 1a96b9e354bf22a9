#include "cli/input/cel_syntax.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>
#include <utility>

namespace burnin::cli {
namespace {

using CelKind = CelExpression::Kind;

/// Binary operators, from the loosest to the tightest.
const std::array<std::vector<std::string_view>, 4> kLevels{
    {{"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">", "in"}, {"+"}}};

bool isDigit(char character) { return character >= '0' && character <= '9'; }
bool isWordCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

class Parser {
 public:
  explicit Parser(std::string_view rule) : rest_(rule) { advance(); }

  CelExpression whole() {
    auto expression = conditional();
    expect("");
    return expression;
  }

 private:
  size_t tokenLength() const {
    const auto run = [&](auto belongs) { return std::ranges::find_if_not(rest_, belongs) - rest_.begin(); };
    if (rest_.empty()) return 0;
    if (rest_[0] == '\'' || rest_[0] == '"') return rest_.find(rest_[0], 1) + 1;
    if (isDigit(rest_[0])) return run([](char next) { return isDigit(next) || next == '.'; });
    if (isWordCharacter(rest_[0])) return run(isWordCharacter);
    const auto pair = rest_.substr(0, 2);
    return pair == "&&" || pair == "||" || pair.ends_with('=') ? pair.size() : 1;
  }

  /// Returns the token that it leaves behind.
  std::string advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
    const auto next = rest_.substr(0, tokenLength());
    rest_.remove_prefix(next.size());
    return std::string{std::exchange(token_, next)};
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  [[noreturn]] void fail() const { throw std::logic_error("unexpected '" + std::string{token_} + "'"); }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  CelExpression conditional() {
    auto condition = binary(0);
    if (!accept("?")) return condition;
    auto whenTrue = binary(0);
    expect(":");
    return {CelKind::Call, "?", {condition, whenTrue, conditional()}};
  }

  CelExpression binary(size_t level) {
    if (level == kLevels.size()) return unary();
    auto left = binary(level + 1);
    while (std::ranges::count(kLevels.at(level), token_) > 0) {
      left = {CelKind::Call, advance(), {left, binary(level + 1)}};
    }
    return left;
  }

  CelExpression unary() {
    if (accept("!")) return {CelKind::Call, "!", {unary()}};
    auto expression = primary();
    while (accept(".")) {
      expression = {CelKind::Field, advance(), {expression}};
      if (accept("(")) expression = callUntil(")", expression);
    }
    return expression;
  }

  CelExpression primary() {
    if (accept("[")) return callUntil("]", {.text = "[]"});
    if (accept("(")) {
      auto inner = conditional();
      expect(")");
      return inner;
    }
    if (token_.empty() || token_.find('\\') != std::string_view::npos) fail();
    if (token_[0] == '\'' || token_[0] == '"') {
      const auto quoted = advance();
      return {CelKind::String, quoted.substr(1, quoted.size() - 2)};
    }
    if (isDigit(token_[0])) return {CelKind::Number, advance()};
    if (!isWordCharacter(token_[0])) fail();
    const CelExpression name{CelKind::Name, advance()};
    return accept("(") ? callUntil(")", name) : name;
  }

  CelExpression callUntil(std::string_view closer, CelExpression call) {
    call.kind = CelKind::Call;
    if (accept(closer)) return call;
    do {
      call.operands.push_back(conditional());
    } while (accept(","));
    expect(closer);
    return call;
  }

  std::string_view rest_;
  std::string_view token_;
};

}  // namespace

CelExpression parseCel(std::string_view rule) { return Parser{rule}.whole(); }

}  // namespace burnin::cli
