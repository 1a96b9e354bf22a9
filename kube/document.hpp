#pragma once

#include <rapidjson/fwd.h>
#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace burnin::kube {

/// A place in a parsed document. What is absent, or of another type, reads as empty.
class Element {
 public:
  Element() = default;
  explicit Element(const rapidjson::Value& value) : value_(&value) {}

  explicit operator bool() const { return value_ != nullptr; }
  Element operator[](std::string_view key) const;

  bool isTrue() const;
  int64_t integer() const;
  double number() const;
  std::string_view view() const;
  std::string text() const { return std::string{view()}; }

  /// Throws std::length_error if it is nested too deeply for code that recurses.
  nlohmann::json copy() const;
  /// The same as text.
  std::string json() const;

  void forEachItem(const std::function<void(const Element&)>& visit) const;
  void forEachField(const std::function<void(std::string_view, const Element&)>& visit) const;

 private:
  const rapidjson::Value* value_ = nullptr;
};

/// Reads all that an API server can store: any depth, and any number that a double holds.
class Document {
 public:
  /// Throws if `json` is not JSON.
  explicit Document(std::string json);
  ~Document();

  /// Valid while the document lives.
  Element root() const;

 private:
  class Tree;

  std::string text_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace burnin::kube
