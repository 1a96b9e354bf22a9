#include "cli/input/schema.hpp"

#include <fmt/core.h>

#include <set>
#include <sstream>
#include <utility>

#include "cli/input/cel.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/regex.hpp"

namespace burnin::cli {
namespace {

using nlohmann::json;

FieldPath below(FieldPath path, std::string step) {
  path.push_back(std::move(step));
  return path;
}

std::string typeOf(const json& value) { return value.is_number_integer() ? "integer" : value.type_name(); }

std::string shown(const json& value) {
  constexpr size_t kLongest = 80;
  if (value.is_structured()) return fmt::format("\"{}\"", value.type_name());
  const auto text = toLine(value);
  return text.size() > kLongest ? head(text, kLongest) + "..." : text;
}

std::string suggestionFor(const std::string& unknown, const json& properties) {
  std::string known;
  for (const auto& property : properties.items()) {
    if (editDistance(head(unknown, 64), property.key()) <= std::min<size_t>(2, property.key().size() / 2)) {
      return fmt::format("did you mean \"{}\"?", property.key());
    }
    known.append(known.empty() ? "" : ", ").append(property.key());
  }
  return known.empty() ? "there are no fields here" : "the fields here are " + known;
}

std::string quotingHint(const json& value, const std::string& wanted) {
  if (wanted == "string" && (value.is_number() || value.is_boolean())) return "; put it in quotes";
  if (!value.is_string()) return "";
  const bool spellsIt = wanted == "boolean" ? value == "true" || value == "false"
                                            : (wanted == "integer" || wanted == "number") &&
                                                  numberIn<double>(value.get<std::string>());
  return spellsIt ? "; remove the quotes" : "";
}

/// The schema of an object's field; null if it has none.
const json& schemaOfField(const json& schema, const std::string& name) {
  const auto& property = member(member(schema, "properties"), name.c_str());
  return property.is_null() || name.find('\0') != std::string::npos ? member(schema, "additionalProperties")
                                                                    : property;
}

class Checker {
 public:
  SchemaReport report;

  void checkShape(const json& schema, json& value, const FieldPath& path) {
    if (schema.is_null() || isFull() || !checkType(schema, value, path)) return;
    checkEnum(schema, value, path);
    if (value.is_object()) checkObject(schema, value, path);
    if (value.is_array()) checkList(schema, value, path);
    if (value.is_string()) checkText(schema, value, path);
    if (value.is_number()) checkNumber(schema, value, path);
  }

  /// For a value of the right shape. A rule is skipped once something below it is wrong, to name only causes.
  void checkRules(const json& schema, const json& value, const FieldPath& path) {
    const auto before = report.mistakes.size();
    if (value.is_object()) {
      for (const auto& entry : value.items()) {
        checkRules(schemaOfField(schema, entry.key()), entry.value(), below(path, entry.key()));
      }
    }
    for (size_t i = 0; value.is_array() && i < value.size(); ++i) {
      checkRules(member(schema, "items"), value[i], below(path, itemStep(i)));
    }
    if (report.mistakes.size() > before) return;
    for (const auto& rule : member(schema, "x-kubernetes-validations")) checkRule(rule, value, path);
  }

 private:
  bool isFull() const { return report.mistakes.size() == SchemaReport::kMaxMistakes; }

  void add(const FieldPath& path, const std::string& problem) {
    if (!isFull())
      report.mistakes.push_back({path, path.empty() ? problem : formatPath(path) + ": " + problem});
  }

  void addInvalid(const FieldPath& path, const json& value, const std::string& why) {
    add(path, fmt::format("Invalid value: {}: {}", shown(value), why));
  }

  bool checkType(const json& schema, const json& value, const FieldPath& path) {
    const bool intOrString = field<bool>(schema, "x-kubernetes-int-or-string");
    const auto wanted = intOrString ? "integer or string" : field<std::string>(schema, "type");
    if (wanted.empty() || wanted == typeOf(value) || (wanted == "number" && value.is_number()) ||
        (intOrString && (value.is_number_integer() || value.is_string()))) {
      return true;
    }
    // Where a rule says what the text must look like, quotes alone would not help.
    const auto& rules = member(schema, "x-kubernetes-validations");
    const bool hasForm = wanted == "string" && rules.size() == 1 && !schema.contains("enum");
    addInvalid(
        path, value,
        fmt::format("must be of type {}{}", wanted,
                    hasForm ? "; " + field<std::string>(rules[0], "message") : quotingHint(value, wanted)));
    return false;
  }

  void checkEnum(const json& schema, const json& value, const FieldPath& path) {
    const auto& choices = member(schema, "enum");
    if (choices.empty() || std::find(choices.begin(), choices.end(), value) != choices.end()) return;
    std::string supported;
    for (const auto& choice : choices) supported.append(supported.empty() ? "" : ", ").append(toLine(choice));
    add(path, fmt::format("Unsupported value: {}: supported values: {}", shown(value), supported));
  }

  /// `what` completes the keywords, as in minItems and maxItems.
  bool checkSize(const json& schema, size_t size, const std::string& what, const char* noun,
                 const FieldPath& path) {
    const auto least = field<size_t>(schema, ("min" + what).c_str());
    const auto most = field<size_t>(schema, ("max" + what).c_str(), size);
    if (size < least) add(path, fmt::format("Too few {}: {}: must have at least {}", noun, size, least));
    if (size > most) add(path, fmt::format("Too many {}: {}: must have at most {}", noun, size, most));
    return size >= least && size <= most;
  }

  void checkObject(const json& schema, json& object, const FieldPath& path) {
    const auto& properties = member(schema, "properties");
    for (const auto& property : properties.items()) {
      if (property.value().contains("default") && member(object, property.key().c_str()).is_null()) {
        object[property.key()] = property.value().at("default");
      }
    }
    const bool keepsUnknown = field<bool>(schema, "x-kubernetes-preserve-unknown-fields");
    for (auto entry = object.begin(); entry != object.end() && !isFull();) {
      const auto& fieldSchema = schemaOfField(schema, entry.key());
      const auto fieldPath = below(path, entry.key());
      if (fieldSchema.is_null() && !keepsUnknown) {
        report.mistakes.push_back({fieldPath, fmt::format("unknown field \"{}\"; {}", formatPath(fieldPath),
                                                          suggestionFor(entry.key(), properties))});
      } else if (!entry->is_null()) {
        checkShape(fieldSchema, *entry, fieldPath);
      }
      entry = entry->is_null() ? object.erase(entry) : std::next(entry);
    }
    for (const auto& name : field<std::vector<std::string>>(schema, "required")) {
      if (!object.contains(name)) add(below(path, name), "Required value");
    }
    checkSize(schema, object.size(), "Properties", "fields", path);
  }

  void checkList(const json& schema, json& list, const FieldPath& path) {
    if (!checkSize(schema, list.size(), "Items", "items", path)) return;
    const bool isSet = field<std::string>(schema, "x-kubernetes-list-type") == "set";
    std::set<std::string> seen;
    for (size_t i = 0; i < list.size(); ++i) {
      const auto itemPath = below(path, itemStep(i));
      checkShape(member(schema, "items"), list[i], itemPath);
      if (isSet && !seen.insert(toLine(list[i])).second) add(itemPath, "Duplicate value: " + shown(list[i]));
    }
  }

  void checkText(const json& schema, const json& value, const FieldPath& path) {
    const auto text = value.get<std::string>();
    const auto characters = std::ranges::count_if(text, [](unsigned char byte) { return byte >> 6U != 2; });
    const auto pattern = field<std::string>(schema, "pattern");
    if (!checkSize(schema, characters, "Length", "characters", path) || pattern.empty()) return;
    if (!patterns_.try_emplace(pattern, pattern).first->second.isIn(text)) {
      addInvalid(path, value, fmt::format("should match '{}'", pattern));
    }
  }

  void checkNumber(const json& schema, const json& value, const FieldPath& path) {
    const auto& least = member(schema, "minimum");
    auto most = member(schema, "maximum");
    if (most.is_null() && field<std::string>(schema, "format") == "int32") most = INT32_MAX;
    if (!least.is_null() && value < least) {
      addInvalid(path, value, "should be greater than or equal to " + toLine(least));
    }
    if (!most.is_null() && value > most) {
      addInvalid(path, value, "should be less than or equal to " + toLine(most));
    }
  }

  void checkRule(const json& rule, const json& value, FieldPath path) {
    const auto expression = field<std::string>(rule, "rule");
    if (expression.find("oldSelf") != std::string::npos) return;
    try {
      if (meetsRule(value, expression).value_or(false)) return;
    } catch (const std::logic_error& error) {
      return report.skippedRules.push_back(fmt::format("{} ({})", expression, error.what()));
    }
    std::istringstream steps(field<std::string>(rule, "fieldPath"));
    for (std::string step; std::getline(steps, step, '.');) {
      if (!step.empty()) path.push_back(step);
    }
    const auto message = field(rule, "message", "failed rule: " + expression);
    value.is_structured() ? add(path, message) : addInvalid(path, value, message);
  }

  std::map<std::string, Regex> patterns_;
};

}  // namespace

SchemaReport applySchema(const json& schema, json& object) {
  Checker checker;
  checker.checkShape(schema, object, {});
  if (checker.report.mistakes.empty()) checker.checkRules(schema, object, {});
  return std::move(checker.report);
}

}  // namespace burnin::cli
