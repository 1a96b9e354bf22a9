#include "core/api/reasons.hpp"

#include <unordered_map>

namespace burnin::reasons {
namespace {

constexpr Reason kTable[] = {
#define REASON(name, gives, kind, handling, sentence) \
  {#name, Gives::gives, Class::kind, Handling::handling, sentence},
#include "core/api/reason_table.inc"
#undef REASON
};

constexpr Reason kUnknown{"", Gives::Failed, Class::Hardware, Handling::None,
                          "the test gave a reason of its own"};

}  // namespace

std::span<const Reason> all() { return kTable; }

const Reason& about(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, const Reason*> byName;
    for (const auto& reason : kTable) byName[reason.name] = &reason;
    return byName;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? kUnknown : *found->second;
}

}  // namespace burnin::reasons
