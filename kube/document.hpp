#pragma once

#include <simdjson.h>

#include <string_view>

namespace burnin::kube {

/// A place in a parsed document. What is absent, or of another type, reads as empty.
/// simdjson is heavy, so only the sources that decode include this.
class Element {
 public:
  Element() = default;
  explicit Element(simdjson::dom::element value) : value_(value), present_(true) {}

  explicit operator bool() const { return present_; }

  Element operator[](std::string_view key) const {
    simdjson::dom::element child;
    return present_ && value_[key].get(child) == simdjson::SUCCESS ? Element{child} : Element{};
  }

  template <typename T>
  T as() const {
    T value{};
    return present_ && value_.get(value) == simdjson::SUCCESS ? value : T{};
  }

  std::string_view view() const { return as<std::string_view>(); }
  std::string text() const { return std::string{view()}; }
  std::string json() const { return present_ ? simdjson::minify(value_) : "null"; }

  void forEachItem(const auto& visit) const {
    simdjson::dom::array items;
    if (!present_ || value_.get(items) != simdjson::SUCCESS) return;
    for (const auto item : items) visit(Element{item});
  }

  void forEachField(const auto& visit) const {
    simdjson::dom::object fields;
    if (!present_ || value_.get(fields) != simdjson::SUCCESS) return;
    for (const auto field : fields) visit(field.key, Element{field.value});
  }

 private:
  simdjson::dom::element value_;
  bool present_ = false;
};

/// The root of `json`, valid until `parser` is used again. Throws if it is not JSON.
inline Element parse(simdjson::dom::parser& parser, std::string_view json) {
  return Element{parser.parse(json.data(), json.size()).value()};
}

}  // namespace burnin::kube
