#include "core/campaign/rules/norm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace burnin {
namespace {

using Texts = std::vector<std::string>;
using AttributeKey = std::pair<std::string, std::string>;

constexpr const char* kCount = "count";
constexpr size_t kMostPartsNamed = 4;
constexpr size_t kMostTextsCompared = 16;
/// Kernels and firmware keep slightly different amounts for themselves. One DIMM of 48 is twice this.
constexpr double kSlackAmongPeers = 0.01;
/// A note gives what is installed, and the kernel never sees all of that.
constexpr double kSlackBelowNote = 0.025;

double numberOf(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

bool isSize(const Attribute& attribute) { return attribute.name == "memory" || attribute.name == "size"; }

/// Sizes are rounded to whole units.
bool isBelow(const std::string& one, const std::string& other, const Attribute& attribute, double slack) {
  return isSize(attribute) ? numberOf(one) + 1 < numberOf(other) * (1 - slack)
                           : numberOf(one) < numberOf(other);
}

Attribute attributeAt(const AttributeKey& key) {
  const auto& [kind, name] = key;
  if (name != kCount || kind == kCustomPart) return attributeOf(kind, name);
  // Firmware can split the same memory in several ways.
  if (kind == "numa") return {kind, kCount, "NUMA nodes"};
  return {kind, kCount,
          kind == "gpu"    ? "GPUs"
          : kind == "disk" ? "disks"
                           : "adapters",
          "", Attribute::Sort::Amount};
}

/// A machine that tells of itself has none of the parts that it does not list.
std::map<AttributeKey, Texts> readingsOf(const Inventory& inventory) {
  std::map<AttributeKey, Texts> readings;
  std::map<std::string, size_t> counts;
  for (const auto& [kind, names, values] : inventory) {
    if (kind == kNodePart) counts.insert({{"gpu", 0}, {"adapter", 0}, {"disk", 0}});
    if (!names.empty()) counts[kind] += names.size();
    for (const auto& [name, value] : values) {
      auto& all = readings[{kind, name}];
      all.insert(std::ranges::upper_bound(all, value), std::max<size_t>(1, names.size()), value);
    }
  }
  for (const auto& [kind, count] : counts) readings[{kind, kCount}] = {std::to_string(count)};
  return readings;
}

/// What only one of two machines has, the largest first.
struct Mismatch {
  Texts own;
  Texts theirs;

  Mismatch(const Texts& all, const Texts& allTheirs, const Attribute& attribute) {
    theirs = allTheirs;
    for (const auto& value : all) {
      const auto same = std::ranges::find_if(theirs, [&](const std::string& other) {
        return value == other || (isSize(attribute) && !isBelow(value, other, attribute, kSlackAmongPeers) &&
                                  !isBelow(other, value, attribute, kSlackAmongPeers));
      });
      if (same == theirs.end()) {
        own.push_back(value);
      } else {
        theirs.erase(same);
      }
    }
    if (!attribute.isAmount()) return;
    for (auto* values : {&own, &theirs}) std::ranges::sort(*values, std::greater{}, numberOf);
  }

  /// A part that only one of them has shows in the count.
  bool exists() const { return !own.empty() && !theirs.empty(); }

  bool isLess(const Attribute& attribute) const {
    for (size_t i = 0; attribute.isAmount() && i < std::min(own.size(), theirs.size()); ++i) {
      if (numberOf(own[i]) < numberOf(theirs[i])) return true;
    }
    return false;
  }
};

std::string listOf(const Texts& words) {
  const auto named = std::min(words.size(), kMostPartsNamed);
  return fmt::format("{}{}", fmt::join(std::span{words}.first(named), ", "),
                     named < words.size() ? fmt::format(" and {} more", words.size() - named) : "");
}

std::string valuesInWords(Texts values, const Attribute& attribute) {
  values.erase(std::ranges::unique(values).begin(), values.end());
  return fmt::format("{}{}{}", attribute.name == "pcieWidth" ? "x" : "", listOf(values), attribute.unit);
}

std::string phraseOf(const Texts& values, const Attribute& attribute) {
  const auto text = valuesInWords(values, attribute);
  if (attribute.name == "memory") return text + " of memory";
  const bool isCounted = attribute.name == kCount || attribute.name == "cores" || attribute.name == "portsUp";
  return isCounted ? fmt::format("{} {}", text, attribute.words)
                   : fmt::format("{} {}", attribute.words, text);
}

/// By name, each part's value; empty where it has none.
std::map<std::string, std::string> partsWith(const Inventory& inventory, const AttributeKey& key) {
  std::map<std::string, std::string> found;
  for (const auto& [kind, names, values] : inventory) {
    if (kind != key.first) continue;
    for (const auto& name : names) found[name] = values.contains(key.second) ? values.at(key.second) : "";
  }
  return found;
}

/// Such as " on gpu3". Where several parts have the odd value, those that have it on the other machine too
/// are not it.
std::string placeOf(const AttributeKey& key, const Mismatch& mismatch, const Inventory& inventory,
                    const Inventory& other) {
  const auto own = partsWith(inventory, key);
  const auto theirs = partsWith(other, key);
  Texts names;
  if (key.second == kCount) {
    for (const auto& [name, value] : theirs) {
      if (!own.contains(name)) names.push_back(name);
    }
    return !names.empty() && own.size() + names.size() == theirs.size() ? ", without " + listOf(names) : "";
  }
  for (const auto& [name, value] : own) {
    if (std::ranges::count(mismatch.own, value) > 0) names.push_back(name);
  }
  if (names.size() > mismatch.own.size())
    std::erase_if(names, [&](const std::string& name) {
      return theirs.contains(name) && theirs.at(name) == own.at(name);
    });
  return names.empty() ? "" : " on " + listOf(names);
}

Difference differenceIn(const AttributeKey& key, const Mismatch& mismatch, const Inventory& inventory,
                        const Inventory& other) {
  const auto attribute = attributeAt(key);
  Difference difference{.attribute = key.first + "." + key.second,
                        .own = phraseOf(mismatch.own, attribute) + placeOf(key, mismatch, inventory, other),
                        .usual = valuesInWords(mismatch.theirs, attribute)};
  if (mismatch.isLess(attribute))
    difference.kind =
        attribute.sort == Attribute::Sort::Amount ? Difference::Kind::Less : Difference::Kind::LessOfLink;
  return difference;
}

/// The first expected value that the parts lack, in words; empty if they lack none.
std::pair<std::string, std::string> lackOf(const Parts& parts, const Expectation& expected, bool isWhole) {
  for (const auto& [name, wanted] : expected.values) {
    const auto attribute = attributeOf(expected.kind, name);
    const auto value = parts.values.find(name);
    const bool isKnown = value != parts.values.end();
    const bool isNumber = attribute.isAmount() || isSize(attribute);
    if (isKnown ? (isNumber ? !isBelow(value->second, wanted, attribute, kSlackBelowNote)
                            : value->second == wanted)
                : !isWhole)
      continue;
    const auto own =
        isKnown ? phraseOf({value->second}, attribute) : fmt::format("no known {}", attribute.words);
    return {own + (parts.names.empty() ? "" : " on " + listOf(parts.names)),
            valuesInWords({wanted}, attribute)};
  }
  return {};
}

}  // namespace

void Norm::add(const Inventory& inventory, size_t machines) {
  size_ += machines;
  for (auto& [key, values] : readingsOf(inventory)) {
    auto& readings = readings_[key];
    auto& holders = readings.holders[values];
    readings.machines += machines;
    holders.machines += machines;
    if (holders.example == nullptr) holders.example = &inventory;
    if (readings.commonest.empty() || holders.machines > readings.holders.at(readings.commonest).machines)
      readings.commonest = std::move(values);
  }
}

namespace {

/// The machines that differ from one in the same direction.
template <typename Entry>
struct Side {
  size_t machines = 0;
  const Entry* commonest = nullptr;

  void add(const Entry& entry) {
    machines += entry.second.machines;
    if (commonest == nullptr || entry.second.machines > mostAlike()) commonest = &entry;
  }
  size_t mostAlike() const { return commonest != nullptr ? commonest->second.machines : 0; }
};

}  // namespace

std::vector<Difference> Norm::differencesOf(const Inventory& inventory) const {
  std::vector<Difference> differences;
  for (const auto& [key, own] : readingsOf(inventory)) {
    const auto attribute = attributeAt(key);
    Side<std::pair<const Texts, Holders>> more;
    auto other = more;
    const auto& readings = readings_.at(key);
    const size_t known = readings.machines;
    // Among thousands of serial numbers, only the commonest could make another odd.
    const bool isVaried = !attribute.isAmount() && readings.holders.size() > kMostTextsCompared;
    const auto [begin, end] = isVaried ? readings.holders.equal_range(readings.commonest)
                                       : std::pair{readings.holders.begin(), readings.holders.end()};
    for (const auto& entry : std::ranges::subrange(begin, end)) {
      const Mismatch mismatch{own, entry.first, attribute};
      if (mismatch.exists()) (mismatch.isLess(attribute) ? more : other).add(entry);
    }
    const size_t alike =
        isVaried ? readings.holders.at(own).machines : known - more.machines - other.machines;
    const size_t rivals = other.mostAlike();
    const bool hasLess = 2 * more.machines >= known;
    // Of two halves both are odd, but values that are each machine's own make none so.
    if (!hasLess && rivals <= alike && (2 * rivals < known || attribute.isAmount())) continue;
    const auto& [theirs, holders] = *(hasLess ? more : other).commonest;
    auto& difference =
        differences.emplace_back(differenceIn(key, {own, theirs, attribute}, inventory, *holders.example));
    difference.others = hasLess ? more.machines : rivals;
    difference.known = known;
  }
  std::ranges::stable_sort(differences, std::greater{}, &Difference::kind);
  return differences;
}

std::vector<Norm::Usual> Norm::usual() const {
  std::vector<Usual> all;
  for (const auto& [key, readings] : readings_) {
    const auto& [values, holders] = *readings.holders.find(readings.commonest);
    auto& entry = all.emplace_back(Usual{.attribute = attributeAt(key), .machines = holders.machines});
    for (const auto& value : values) ++entry.values[value];
  }
  return all;
}

std::vector<Difference> lossesSince(const Inventory& past, const Inventory& inventory) {
  std::vector<Difference> losses;
  const auto before = readingsOf(past);
  for (const auto& [key, own] : readingsOf(inventory)) {
    if (!before.contains(key)) continue;
    const Mismatch mismatch{own, before.at(key), attributeAt(key)};
    if (mismatch.isLess(attributeAt(key))) losses.push_back(differenceIn(key, mismatch, inventory, past));
  }
  return losses;
}

std::optional<Difference> breachOf(const Expectation& expected, const Inventory& inventory, bool isWhole) {
  size_t meeting = 0;
  std::optional<Difference> lack;
  size_t fewestLacking = SIZE_MAX;
  for (const auto& parts : inventory) {
    if (parts.kind != expected.kind) continue;
    auto [own, usual] = lackOf(parts, expected, isWhole);
    if (own.empty()) {
      meeting += std::max<size_t>(1, parts.names.size());
    } else if (parts.names.size() < fewestLacking) {
      fewestLacking = parts.names.size();
      lack = {Difference::Kind::Other, expected.kind, std::move(own), std::move(usual)};
    }
  }
  if (expected.count ? std::cmp_greater_equal(meeting, *expected.count) : meeting > 0 && !lack)
    return std::nullopt;
  if (lack) return lack;
  const bool hasNames = expected.kind != kNodePart && expected.kind != kCustomPart;
  if (!isWhole && (!hasNames || std::ranges::count(inventory, kNodePart, &Parts::kind) == 0))
    return std::nullopt;
  if (!hasNames)
    return {{Difference::Kind::Other, expected.kind, "reported no " + expected.kind + " values", "some"}};
  return {{Difference::Kind::Other, expected.kind,
           phraseOf({std::to_string(meeting)}, attributeAt({expected.kind, kCount})),
           std::to_string(expected.count.value_or(1))}};
}

}  // namespace burnin
