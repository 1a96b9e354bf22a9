#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace burnin::cli {

struct CelExpression {
  enum class Kind { Number, String, Name, Field, Call };

  Kind kind = Kind::Call;
  /// A literal's text, or the name of a variable, field, function or operator; "[]" makes a list.
  std::string text;
  /// What a field or method belongs to comes first.
  std::vector<CelExpression> operands;
};

/// Reads the part of the Common Expression Language that our CRDs use. Throws std::logic_error for the rest.
CelExpression parseCel(std::string_view rule);

}  // namespace burnin::cli
