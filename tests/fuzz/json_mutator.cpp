#include "tests/fuzz/json_mutator.hpp"

#include <filesystem>
#include <random>

#include "cli/input/yaml_json.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/reasons.hpp"
#include "core/api/text.hpp"

namespace burnin::fuzz {
namespace {

using nlohmann::json;

/// By the kind of a resource, and by the name of a field that holds a part of one with no schema of its own.
json readSchemas() {
  json schemas;
  for (const auto& file : std::filesystem::directory_iterator{"charts/gpu-burnin/crds"}) {
    const auto crd = cli::toJson(*cli::parseYaml(cli::readSource(file.path(), 1)).at(0)).at("spec");
    schemas[crd.at("names").at("kind").get<std::string>()] =
        crd.at("versions").at(0).at("schema").at("openAPIV3Schema");
  }
  const auto spec = schemas["BurnInCampaign"]["properties"]["spec"];
  const auto status = schemas["BurnInResult"]["properties"]["status"];
  schemas["expandedProfile"] = schemas["retestSpec"] = spec;
  schemas["evidence"] = status;
  schemas["saved"] = {{"type", "object"}, {"properties", {{"spec", spec}, {"status", status}}}};
  return schemas;
}

/// Null if there is none.
const json& schemaNamed(const std::string& name) {
  static const json kSchemas = readSchemas();
  return member(kSchemas, name.c_str());
}

const json& schemaOfField(const json& owner, const std::string& name) {
  if (const auto& named = schemaNamed(name); !named.is_null()) return named;
  const auto& listed = member(member(owner, "properties"), name.c_str());
  return listed.is_null() ? member(owner, "additionalProperties") : listed;
}

bool isShallow(std::string_view text) {
  constexpr int kDeepest = 50;
  int depth = 0;
  return std::ranges::none_of(text, [&](char letter) {
    if (letter == ']' || letter == '}') depth = std::max(0, depth - 1);
    return (letter == '[' || letter == '{') && ++depth > kDeepest;
  });
}

/// Not structured unless `text` is an object or a list that code which recurses can take.
json structureIn(std::string_view text) {
  const bool mayBeOne = (text.starts_with('{') || text.starts_with('[')) && isShallow(text);
  return mayBeOne ? json::parse(text, nullptr, false) : json();
}

class JsonMutator {
 public:
  explicit JsonMutator(unsigned seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }
  bool oneIn(size_t times) { return below(times) == 0; }

  void mutate(json& root) {
    do {
      places_.clear();
      addPlaces(root, schemaNamed(""));
      const auto [value, schema] = oneOf(places_);
      change(*value, *schema);
    } while (oneIn(2));
  }

 private:
  template <typename List>
  const typename List::value_type& oneOf(const List& list) {
    return list[below(list.size())];
  }

  void addPlaces(json& value, const json& given) {
    const auto& kind = member(value, "kind");
    const auto& schema = given.is_null() && kind.is_string() ? schemaNamed(kind.get<std::string>()) : given;
    places_.emplace_back(&value, &schema);
    if (!value.is_structured()) return;
    for (const auto& item : value.items())
      addPlaces(item.value(), value.is_array() ? member(schema, "items") : schemaOfField(schema, item.key()));
  }

  void change(json& value, const json& schema) {
    if (oneIn(12)) {
      value = oneIn(2) ? oddValue() : json(*oneOf(places_).first);
    } else if (value.is_structured()) {
      changeEntries(value, schema);
    } else if (value.is_string() && !schema.contains("enum") && oneIn(2)) {
      value = changedText(value.get<std::string>());
    } else {
      value = made(schema.is_null() ? json{{"type", value.type_name()}} : schema);
    }
  }

  void changeEntries(json& container, const json& schema) {
    const auto someEntry = [&] {
      return std::next(container.begin(), static_cast<ptrdiff_t>(below(container.size())));
    };
    if (!container.empty() && oneIn(4)) {
      container.erase(someEntry());
    } else if (container.is_array()) {
      container.push_back(!container.empty() && oneIn(2) ? *someEntry() : made(member(schema, "items")));
    } else if (const auto& known = member(schema, "properties"); !known.empty()) {
      const auto& name = std::next(known.begin(), static_cast<ptrdiff_t>(below(known.size()))).key();
      container[name] = made(schemaOfField(schema, name));
    } else {
      auto entry = made(member(schema, "additionalProperties"));
      container[someText()] = std::move(entry);
    }
  }

  std::string changedText(std::string text) {
    // A termination message is JSON within a string.
    if (auto inner = structureIn(text); inner.is_structured() && !oneIn(8)) {
      JsonMutator{static_cast<unsigned>(random_())}.mutate(inner);
      return toLine(inner);
    }
    const auto size = text.size();
    text.resize(size + 32);
    text.resize(LLVMFuzzerMutate(text.data(), size, text.size()));
    return text;
  }

  json made(const json& schema) {
    if (schema.contains("enum")) return oneOf(schema.at("enum"));
    const auto& type = member(schema, "type");
    if (type == "boolean") return oneIn(2);
    if (type == "integer" || type == "number") return someNumber(type == "integer");
    if (type == "string") return member(schema, "format") == "date-time" ? someTime() : someText();
    if (type == "array") return json::array({made(member(schema, "items"))});
    if (type != "object") return oddValue();
    auto object = json::object();
    const auto& fields = member(schema, "properties");
    for (const auto& each : fields.items()) {
      const auto& required = member(schema, "required");
      if (std::count(required.begin(), required.end(), each.key()) > 0 || below(fields.size()) < 3)
        object[each.key()] = made(each.value());
    }
    return object;
  }

  json someNumber(bool whole) {
    static const json kWhole = json::parse(
        "[-1, 1024, 5000, 100000000, 2147483647, -2147483648, 4294967297, 9223372036854775807,"
        " -9223372036854775808]");
    static const json kReal = json::parse("[0.5, -0.0, 5e-324, 1e19, 1e300, -1e300, 1.7976931348623157e308]");
    if (oneIn(2)) return below(5);
    return oneOf(whole || oneIn(2) ? kWhole : kReal);
  }

  std::string someTime() {
    static constexpr std::array kTimes{"2026-12-31T13:29:58.5Z",    "2026-12-30T13:00:00Z",
                                       "2027-06-01T00:00:00Z",      "1969-12-31T23:59:59.999Z",
                                       "0000-01-01T00:00:00+23:59", "9999-12-31T23:59:59.999999999-23:59"};
    return oneOf(kTimes);
  }

  /// Often one that the document has, since objects refer to each other by names.
  std::string someText() {
    static constexpr std::array kTexts{"",
                                       "0",
                                       "-1",
                                       "0%",
                                       "100%",
                                       "1e999",
                                       "nan",
                                       "0s",
                                       "1ms",
                                       "8760h",
                                       "9Ei",
                                       "4294967297",
                                       "18446744073709551616",
                                       "é",
                                       "{}",
                                       "* * * * *"};
    for (auto tries = below(8); tries > 0; --tries) {
      if (const auto& value = *oneOf(places_).first; value.is_string()) return value.get<std::string>();
    }
    if (oneIn(3)) return std::string{oneOf(reasons::all()).name};
    return oneIn(4) ? someTime() : oneOf(kTexts);
  }

  json oddValue() {
    static const json kShapes = json::parse(R"([null, true, [], {}, [null], [[]], [{}], {"": null}])");
    if (oneIn(3)) return oneOf(kShapes);
    return oneIn(2) ? someNumber(false) : json(someText());
  }

  std::mt19937 random_;
  /// Each value of the document, with its schema.
  std::vector<std::pair<json*, const json*>> places_;
};

}  // namespace

std::optional<std::string> withMutatedJson(std::string_view text, unsigned seed) {
  JsonMutator mutator{seed};
  if (text.empty() || mutator.oneIn(8)) return std::nullopt;
  size_t start = 0;
  size_t end = text.size();
  auto root = structureIn(text);
  if (!root.is_structured()) {
    start = text.find('{', text.rfind('\n', mutator.below(text.size())) + 1);
    if (start == std::string_view::npos) return std::nullopt;
    end = std::min(text.find('\n', start), end);
    root = structureIn(text.substr(start, end - start));
    if (!root.is_structured()) return std::nullopt;
  }
  mutator.mutate(root);
  return std::string{text.substr(0, start)}.append(toLine(root)).append(text.substr(end));
}

}  // namespace burnin::fuzz
