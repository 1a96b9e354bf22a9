#include "core/api/labels.hpp"

#include <boost/flyweight.hpp>

#include <algorithm>

namespace burnin {
namespace {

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

struct Labels::Entries {
  using Entry = boost::flyweight<std::pair<std::string, std::string>>;

  auto placeOf(std::string_view key) const {
    return std::ranges::lower_bound(byKey, key, {},
                                    [](const Entry& entry) -> std::string_view { return entry.get().first; });
  }

  std::vector<Entry> byKey;
};

Labels::Entries& Labels::own() {
  if (entries_.use_count() != 1)
    entries_ = entries_ ? std::make_shared<Entries>(*entries_) : std::make_shared<Entries>();
  return *entries_;
}

void Labels::add(std::string_view key, std::string_view value) {
  auto& entries = own();
  // The API server sends them in order.
  const bool isLast = entries.byKey.empty() || entries.byKey.back().get().first < key;
  entries.byKey.emplace(isLast ? entries.byKey.cend() : entries.placeOf(key), std::string{key},
                        std::string{value});
}

void Labels::erase(std::string_view key) {
  if (!find(key)) return;
  auto& entries = own();
  entries.byKey.erase(entries.placeOf(key));
}

std::optional<std::string_view> Labels::find(std::string_view key) const {
  if (!entries_) return std::nullopt;
  const auto place = entries_->placeOf(key);
  if (place == entries_->byKey.end() || place->get().first != key) return std::nullopt;
  return place->get().second;
}

void Labels::shrink() { own().byKey.shrink_to_fit(); }

bool matches(const LabelSelector& selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const auto& requirement) { return meets(requirement, labels); });
}

}  // namespace burnin
