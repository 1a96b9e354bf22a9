#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace burnin {

enum class Verdict { Passed, Failed, Inconclusive, Untested };

inline constexpr std::array kVerdicts{Verdict::Passed, Verdict::Failed, Verdict::Inconclusive,
                                      Verdict::Untested};

constexpr std::string_view nameOf(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"Passed", "Failed", "Inconclusive", "Untested"};
  return names.at(static_cast<size_t>(verdict));
}

constexpr std::optional<Verdict> verdictNamed(std::string_view name) {
  for (const auto verdict : kVerdicts) {
    if (nameOf(verdict) == name) return verdict;
  }
  return std::nullopt;
}

}  // namespace burnin
