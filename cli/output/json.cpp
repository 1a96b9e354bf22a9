#include "cli/output/json.hpp"

#include <cstdio>

namespace burnin::cli {

json summaryAsJson(const Summary& summary) {
  return {{"total", summary.total},
          {"passed", summary[Verdict::Passed]},
          {"failed", summary[Verdict::Failed]},
          {"inconclusive", summary[Verdict::Inconclusive]},
          {"untested", summary[Verdict::Untested]}};
}

std::string formatJson(const json& value, int indent) {
  return value.dump(indent, ' ', true, json::error_handler_t::replace) + '\n';
}

void printJson(const json& value, int indent) { std::fputs(formatJson(value, indent).c_str(), stdout); }

}  // namespace burnin::cli
