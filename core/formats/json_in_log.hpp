#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace burnin {

/// Finds one tool's JSON documents in a log, in bounded memory. Colours, line prefixes and the text around
/// them are ignored.
class JsonInLog {
 public:
  /// Not counting white space between tokens.
  static constexpr size_t kMaxDocumentBytes = size_t{1} << 20U;
  static constexpr std::string_view kCutOff = "stops before its end";

  struct Listener {
    std::function<void(const nlohmann::json&)> onDocument;
    /// With what is wrong with the JSON, such as kCutOff.
    std::function<void(std::string_view)> onLoss;
  };

  /// A document is the tool's if it has one of `keys` at its top. They must outlive this.
  explicit JsonInLog(std::span<const std::string_view> keys) : keys_(keys) {}

  void read(std::string_view line, const Listener& listener);

  /// Whether a document of the tool's has begun, and whether one is open now.
  bool recognises() const { return recognised_; }
  bool isInDocument() const { return isTools_; }

 private:
  void readString(std::string_view quoted, const Listener& listener);
  void readPunctuation(char letter, const Listener& listener);
  void dropDocument(std::string_view why, const Listener& listener);

  std::span<const std::string_view> keys_;
  /// The object that is open, which may turn out not to be the tool's.
  std::string document_;
  size_t depth_ = 0;
  bool isTools_ = false;
  bool recognised_ = false;
};

/// Null where `object` is none, or lacks the key.
const nlohmann::json& fieldOf(const nlohmann::json& object, std::string_view key);

/// The start of a string, or a number written out; otherwise empty.
std::string textOf(const nlohmann::json& value, size_t bytes = 80);

}  // namespace burnin
