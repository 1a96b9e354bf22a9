#include "core/api/labels.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace burnin {
namespace {

size_t lengthIn(char byte) { return static_cast<uint8_t>(byte); }

bool meets(const LabelRequirement& requirement, const Labels& labels) {
  const auto value = labels.find(requirement.key);
  const bool listed = value && std::ranges::find(requirement.values, *value) != requirement.values.end();
  switch (requirement.op) {
    case LabelRequirement::Operator::In:
      return listed;
    case LabelRequirement::Operator::NotIn:
      return !listed;
    case LabelRequirement::Operator::Exists:
      return value.has_value();
    case LabelRequirement::Operator::DoesNotExist:
      return !value;
  }
  return false;
}

}  // namespace

Labels::Labels(Entries entries) {
  std::ranges::sort(entries);
  std::vector<std::string> keys;
  keys.reserve(entries.size());
  values_.resize(entries.size());
  for (const auto& [key, value] : entries) {
    // The API server allows 63 bytes.
    const auto kept = value.substr(0, UINT8_MAX);
    values_[keys.size()] = static_cast<char>(kept.size());
    values_ += kept;
    keys.emplace_back(key);
  }
  keys_ = std::move(keys);
  values_.shrink_to_fit();
}

Labels::Entries Labels::entries() const {
  Entries all;
  auto start = keys_->size();
  for (const auto& key : *keys_) {
    all.emplace_back(key, std::string_view{values_}.substr(start, lengthIn(values_[all.size()])));
    start += all.back().second.size();
  }
  return all;
}

void Labels::add(std::string_view key, std::string_view value) {
  auto all = entries();
  all.emplace_back(key, value);
  *this = Labels{std::move(all)};
}

void Labels::erase(std::string_view key) {
  auto all = entries();
  if (std::erase_if(all, [&](const auto& entry) { return entry.first == key; }) > 0)
    *this = Labels{std::move(all)};
}

std::optional<std::string_view> Labels::find(std::string_view key) const {
  const auto& keys = *keys_;
  const auto place = std::lower_bound(keys.begin(), keys.end(), key);
  if (place == keys.end() || *place != key) return std::nullopt;
  const auto length = values_.begin() + (place - keys.begin());
  const auto start = std::accumulate(values_.begin(), length, keys.size(),
                                     [](size_t sum, char byte) { return sum + lengthIn(byte); });
  return std::string_view{values_}.substr(start, lengthIn(*length));
}

bool matches(const LabelSelector& selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const auto& requirement) { return meets(requirement, labels); });
}

}  // namespace burnin
