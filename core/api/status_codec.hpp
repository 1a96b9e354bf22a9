#pragma once

#include "core/api/json_fields.hpp"
#include "core/api/result.hpp"

/// How the types in a status are spelt in JSON. Include it from sources only: it is heavy.
namespace burnin::codec {

/// Its `list` names a part's stored fields once, for both the Reader and the Writer.
template <typename Part>
struct Fields;

template <typename Part>
concept HasFields = requires { sizeof(Fields<Part>); };

template <>
struct Fields<Cause> {
  static void list(const auto& field, auto& cause) {
    field("reason", cause.reason);
    field("message", cause.message);
  }
};

template <>
struct Fields<Parts> {
  static void list(const auto& field, auto& parts) {
    field("kind", parts.kind);
    field("names", parts.names);
    field("values", parts.values);
  }
};

class Reader {
 public:
  explicit Reader(const nlohmann::json& object) : object_(object) {}

  template <typename T>
  void operator()(const char* name, T& value) const {
    if (const auto& stored = member(object_, name); !stored.is_null()) read(stored, value);
  }

  template <typename Enum, size_t N>
  void operator()(const char* name, Enum& value, const std::array<std::string_view, N>& names) const {
    value = enumField<Enum>(object_, name, names);
  }

  void always(auto&&... field) const { (*this)(field...); }

  void atLeast(int least, const char* name, int& value) const {
    (*this)(name, value);
    value = std::max(value, least);
  }

 private:
  template <typename T>
  static void read(const nlohmann::json& stored, T& value) {
    if constexpr (HasFields<T>) {
      Fields<T>::list(Reader{stored}, value);
    } else if constexpr (WholeNumber<T>) {
      // All are counts or places.
      value = std::max(T{0}, storedCount<T>(stored));
    } else {
      stored.get_to(value);
    }
  }

  template <HasFields T>
  static void read(const nlohmann::json& stored, std::vector<T>& items) {
    items.reserve(stored.size());
    for (const auto& item : stored) read(item, items.emplace_back());
  }

  template <typename T>
  static void read(const nlohmann::json& stored, std::optional<T>& value) {
    read(stored, value.emplace(T{}));
  }

  template <typename T>
  static void read(const nlohmann::json& stored, Boxed<T>& value) {
    read(stored, value.emplace(T{}));
  }

  template <typename T>
  static void read(const nlohmann::json& stored, std::shared_ptr<const T>& shared) {
    T value;
    read(stored, value);
    shared = std::make_shared<const T>(std::move(value));
  }

  template <typename T>
  static void read(const nlohmann::json& stored, Interned<T>& interned) {
    T value;
    read(stored, value);
    interned = std::move(value);
  }

  static void read(const nlohmann::json& stored, Symbol& symbol) { symbol = stored.get<std::string>(); }
  static void read(const nlohmann::json& stored, Time& time) { time = parseTime(stored.get<std::string>()); }
  static void read(const nlohmann::json& stored, Duration& duration) {
    duration = std::chrono::seconds{storedCount<int64_t>(stored)};
  }
  static void read(const nlohmann::json& stored, Verdict& verdict) {
    verdict = verdictNamed(stored.get<std::string>()).value_or(Verdict::Inconclusive);
  }
  static void read(const nlohmann::json& stored, HashesByStep& hashes) {
    hashes.reserve(stored.size());
    for (const auto& entry : stored.items()) {
      hashes.emplace_back(std::stoull(entry.key()), parseHash(entry.value().get<std::string>()));
    }
  }

  const nlohmann::json& object_;
};

/// Leaves out what is empty, zero or false. In a merge patch that takes a null, and in a list it must not.
class Writer {
 public:
  Writer(nlohmann::json& object, bool inList) : object_(object), inList_(inList) {}

  template <typename T>
  void operator()(const char* name, const T& value) const {
    put(name, isBlank(value) ? nlohmann::json() : write(value, inList_));
  }

  template <typename Enum, size_t N>
  void operator()(const char* name, Enum value, const std::array<std::string_view, N>& names) const {
    put(name, value == Enum{} ? nlohmann::json() : nlohmann::json(names.at(static_cast<size_t>(value))));
  }

  void atLeast(int /*least*/, const char* name, int value) const { (*this)(name, value); }

  void always(const char* name, const auto& value) const { put(name, write(value, inList_)); }
  void always(const char* name, auto value, const auto& names) const {
    put(name, names.at(static_cast<size_t>(value)));
  }

 private:
  void put(const char* name, nlohmann::json value) const {
    if (!inList_ || !value.is_null()) object_[name] = std::move(value);
  }

  template <typename T>
  static bool isBlank(const T& value) {
    if constexpr (requires { value.empty(); }) {
      return value.empty();
    } else if constexpr (requires { !value; }) {
      return !value;
    } else {
      return value == T{};
    }
  }

  template <typename T>
  static nlohmann::json write(const T& value, bool inList) {
    if constexpr (HasFields<T>) {
      auto object = nlohmann::json::object();
      Fields<T>::list(Writer{object, inList}, value);
      return object;
    } else if constexpr (requires { value.has_value(); } || requires { value.use_count(); }) {
      return write(*value, inList);
    } else {
      return value;
    }
  }

  template <HasFields T>
  static nlohmann::json write(const std::vector<T>& items, bool /*inList*/) {
    auto list = nlohmann::json::array();
    for (const auto& item : items) list.push_back(write(item, true));
    return list;
  }

  template <typename T>
  static nlohmann::json write(const Interned<T>& interned, bool inList) {
    return write(*interned, inList);
  }

  static nlohmann::json write(Time time, bool /*inList*/) {
    return time == std::chrono::floor<std::chrono::seconds>(time) ? formatTime(time) : formatMicroTime(time);
  }
  static nlohmann::json write(Duration duration, bool /*inList*/) {
    return std::chrono::round<std::chrono::seconds>(duration).count();
  }
  static nlohmann::json write(Verdict verdict, bool /*inList*/) { return nameOf(verdict); }
  static nlohmann::json write(const HashesByStep& hashes, bool /*inList*/) {
    nlohmann::json object;
    for (const auto& [step, hash] : hashes) object[std::to_string(step)] = formatHash(hash);
    return object;
  }

  nlohmann::json& object_;
  bool inList_;
};

}  // namespace burnin::codec
