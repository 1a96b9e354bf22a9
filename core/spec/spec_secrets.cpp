#include "core/spec/spec_secrets.hpp"

#include "core/api/json_fields.hpp"

namespace burnin {
namespace {

using nlohmann::json;

std::string_view textIn(const json& value) {
  return value.is_string() ? std::string_view{value.get_ref<const std::string&>()} : "";
}

}  // namespace

Secrets secretsOf(const json& spec, IsSecret isSecret) {
  Secrets secrets;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (isSecret(name, value)) secrets.add(value);
  };
  const auto addVariables = [&](const json& owner) {
    for (const auto& variable : member(member(owner, "pod"), "env"))
      add(textIn(member(variable, "name")), textIn(member(variable, "value")));
  };
  const auto addAssignments = [&](const json& words) {
    for (const auto& each : words) {
      const auto word = textIn(each);
      const auto equals = word.find('=');
      if (equals != std::string_view::npos) add(word.substr(0, equals), word.substr(equals + 1));
    }
  };
  addVariables(spec);
  for (const auto& test : member(spec, "tests")) {
    addVariables(test);
    for (const auto& kind : test) {
      addAssignments(member(kind, "command"));
      addAssignments(member(kind, "mpirunOptions"));
      addAssignments(member(member(kind, "mpi"), "mpirunOptions"));
    }
  }
  return secrets;
}

}  // namespace burnin
