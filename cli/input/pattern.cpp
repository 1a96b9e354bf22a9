#include "cli/input/pattern.hpp"

#include <stdexcept>

namespace burnin::cli {

Pattern::Pattern(const std::string& expression) {
  if (regcomp(&compiled_, expression.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::logic_error("the pattern " + expression + " is not a POSIX regular expression");
  }
}

Pattern::~Pattern() { regfree(&compiled_); }

bool Pattern::isIn(const std::string& text) const {
  return text.find('\0') == std::string::npos && regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace burnin::cli
