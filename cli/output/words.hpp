#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace burnin::cli {

/// Such as "1 node" or "8 nodes".
inline std::string counted(std::integral auto count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// Such as "a, b and 3 more".
inline std::string listed(const std::vector<std::string>& items, size_t most) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i == most) return text + " and " + std::to_string(items.size() - i) + " more";
    text.append(i > 0 ? ", " : "").append(items[i]);
  }
  return text;
}

inline std::string joined(const auto& items, std::string_view separator) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(item);
  return text;
}

/// Such as 1,024.
inline std::string withCommas(size_t count) {
  auto digits = std::to_string(count);
  for (auto at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

/// An order of names that puts node9 before node10.
inline bool inNaturalOrder(std::string_view a, std::string_view b) {
  const auto digitsAt = [](std::string_view text) {
    return std::min(text.find_first_not_of("0123456789"), text.size());
  };
  while (!a.empty() && !b.empty()) {
    const auto inA = digitsAt(a);
    const auto inB = digitsAt(b);
    if (inA > 0 && inB > 0 && inA != inB) return inA < inB;
    const auto step = std::max<size_t>(1, std::min(inA, inB));
    if (a.substr(0, step) != b.substr(0, step)) return a < b;
    a.remove_prefix(step);
    b.remove_prefix(step);
  }
  return a.size() < b.size();
}

struct NaturalOrder {
  bool operator()(std::string_view a, std::string_view b) const { return inNaturalOrder(a, b); }
};

}  // namespace burnin::cli
