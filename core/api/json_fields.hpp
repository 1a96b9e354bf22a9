#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

#include "core/api/json_numbers.hpp"
#include "core/api/meta.hpp"
#include "core/api/verdict.hpp"

/// Shared by the readers and writers of our resources. Include it from sources only: it is heavy.
namespace burnin {

/// The member `name`, or null, which iterates as empty.
inline const nlohmann::json& member(const nlohmann::json& object, const char* name) {
  static const nlohmann::json absent;
  const auto found = object.find(name);
  return found == object.end() ? absent : *found;
}

template <typename T>
std::optional<T> optionalField(const nlohmann::json& object, const char* name) {
  const auto& value = member(object, name);
  if (value.is_null()) return std::nullopt;
  if constexpr (WholeNumber<T>) {
    return wholeNumberOf<T>(value, name);
  } else {
    return value.get<T>();
  }
}

template <typename T>
T field(const nlohmann::json& object, const char* name, T fallback = {}) {
  return optionalField<T>(object, name).value_or(std::move(fallback));
}

/// A count in a spec. The CRD has closer bounds, but does not check the copies of specs in statuses.
inline int countInSpec(const nlohmann::json& value, const char* name, int least = 1) {
  const int count = wholeNumberOf<int>(value, name);
  if (count >= least && count <= kLargestCount) return count;
  throw std::invalid_argument(std::string{name} + " cannot be " + std::to_string(count));
}

inline std::optional<int> countField(const nlohmann::json& object, const char* name, int least = 1) {
  const auto& value = member(object, name);
  return value.is_null() ? std::nullopt : std::optional{countInSpec(value, name, least)};
}

template <WholeNumber T>
T storedCountField(const nlohmann::json& object, const char* name) {
  const auto& value = member(object, name);
  return value.is_null() ? 0 : storedCount<T>(value);
}

/// Reads an enumerator by its name. Without a `fallback`, the first is the default.
template <typename Enum, size_t N>
Enum enumField(const nlohmann::json& object, const char* name, const std::array<std::string_view, N>& names,
               const char* fallback = nullptr) {
  const auto text = field(object, name, std::string{fallback != nullptr ? fallback : names.front()});
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw std::invalid_argument(std::string{name} + " cannot be '" + text + "'");
  return static_cast<Enum>(found - names.begin());
}

inline Duration durationField(const nlohmann::json& object, const char* name, Duration fallback) {
  const auto text = optionalField<std::string>(object, name);
  return text ? parseDuration(*text) : fallback;
}

inline std::optional<Duration> optionalDuration(const nlohmann::json& object, const char* name) {
  return object.contains(name) ? std::optional{durationField(object, name, {})} : std::nullopt;
}

inline std::optional<Time> timeField(const nlohmann::json& object, const char* name) {
  const auto text = optionalField<std::string>(object, name);
  return text ? std::optional{parseTime(*text)} : std::nullopt;
}

inline std::optional<Verdict> verdictField(const nlohmann::json& object) {
  return verdictNamed(field<std::string>(object, "verdict"));
}

inline Cause causeFields(const nlohmann::json& object) {
  return {field<std::string>(object, "reason"), field<std::string>(object, "message")};
}

/// Null removes a field in a merge patch.
inline nlohmann::json timeOrNull(const std::optional<Time>& time) {
  return time ? nlohmann::json(formatTime(*time)) : nlohmann::json();
}

inline nlohmann::json toJson(const Condition& condition) {
  return {{"type", condition.type},
          {"status", condition.status},
          {"reason", condition.cause.reason},
          {"message", condition.cause.message},
          {"lastTransitionTime", formatTime(condition.changed)}};
}

}  // namespace burnin
