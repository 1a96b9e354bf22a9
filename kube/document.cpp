#include "kube/document.hpp"

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <span>

namespace burnin::kube {
namespace {

constexpr int kDeepestCopy = 100;

std::string_view viewOf(const rapidjson::Value& text) { return {text.GetString(), text.GetStringLength()}; }

std::span<const rapidjson::Value::Member> fieldsOf(const rapidjson::Value& object) {
  return {object.MemberBegin(), object.MemberEnd()};
}

nlohmann::json copyOf(const rapidjson::Value& value, int depth) {
  if (depth > kDeepestCopy) throw std::length_error(fmt::format("it is over {} levels deep", kDeepestCopy));
  if (value.IsString()) return viewOf(value);
  if (value.IsBool()) return value.GetBool();
  if (value.IsInt64()) return value.GetInt64();
  if (value.IsNumber()) return value.GetDouble();
  if (value.IsNull()) return nullptr;
  auto copy = value.IsArray() ? nlohmann::json::array() : nlohmann::json::object();
  if (value.IsArray()) {
    for (const auto& item : value.GetArray()) copy.push_back(copyOf(item, depth + 1));
  } else {
    for (const auto& field : fieldsOf(value)) copy[viewOf(field.name)] = copyOf(field.value, depth + 1);
  }
  return copy;
}

}  // namespace

Element Element::operator[](std::string_view key) const {
  if (value_ == nullptr || !value_->IsObject()) return {};
  for (const auto& field : fieldsOf(*value_)) {
    if (viewOf(field.name) == key) return Element{field.value};
  }
  return {};
}

bool Element::isTrue() const { return value_ != nullptr && value_->IsTrue(); }

int64_t Element::integer() const { return value_ != nullptr && value_->IsInt64() ? value_->GetInt64() : 0; }

double Element::number() const { return value_ != nullptr && value_->IsNumber() ? value_->GetDouble() : 0; }

std::string_view Element::view() const {
  return value_ != nullptr && value_->IsString() ? viewOf(*value_) : "";
}

nlohmann::json Element::copy() const { return value_ != nullptr ? copyOf(*value_, 0) : nlohmann::json(); }

std::string Element::json() const { return copy().dump(); }

void Element::forEachItem(const std::function<void(const Element&)>& visit) const {
  if (value_ == nullptr || !value_->IsArray()) return;
  for (const auto& item : value_->GetArray()) visit(Element{item});
}

void Element::forEachField(const std::function<void(std::string_view, const Element&)>& visit) const {
  if (value_ == nullptr || !value_->IsObject()) return;
  for (const auto& field : fieldsOf(*value_)) visit(viewOf(field.name), Element{field.value});
}

class Document::Tree : public rapidjson::Document {
 public:
  /// Numbers come as text, since RapidJSON's own conversion misreads those at the ends of a double's range.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the reader is a template of this class.
  bool RawNumber(const char* text, unsigned length, bool /*copy*/) {
    int64_t whole = 0;
    const auto [end, error] = std::from_chars(text, text + length, whole);
    if (error == std::errc{} && end == text + length) return Int64(whole);
    double real = 0;
    return std::from_chars(text, text + length, real).ec == std::errc{} && Double(real);
  }
};

// Left to itself, GCC calls a function for each byte, which doubles the time.
[[gnu::flatten]] Document::Document(std::string json)
    : text_(std::move(json)), tree_(std::make_unique<Tree>()) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                              rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNumbersAsStringsFlag;
  // RapidJSON takes all bytes of a character before it looks at them, even where the text ends first.
  text_.append(3, '\0');
  rapidjson::InsituStringStream stream{text_.data()};
  rapidjson::ParseResult result;
  auto read = [&](const rapidjson::Document& /*tree*/) {
    result = rapidjson::Reader{}.Parse<kFlags>(stream, *tree_);
    return !result.IsError();
  };
  tree_->Populate(read);
  if (result.IsError()) {
    throw std::runtime_error(
        fmt::format("no JSON at byte {}: {}", result.Offset(), rapidjson::GetParseError_En(result.Code())));
  }
}

Document::~Document() = default;

Element Document::root() const { return Element{*tree_}; }

}  // namespace burnin::kube
