#include "core/api/labels.hpp"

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

// Kubernetes allows neither ',' nor '=' in a label's key or value.
void Labels::add(std::string_view key, std::string_view value) {
  packed_.append(",").append(key).append("=").append(value);
}

void Labels::erase(std::string_view key) {
  const auto value = find(key);
  if (!value) return;
  const auto start = static_cast<size_t>(value->data() - packed_.data()) - key.size() - 1;
  packed_.erase(start, key.size() + value->size() + 2);
}

std::optional<std::string_view> Labels::find(std::string_view key) const {
  // Each decision asks every node for a dozen labels, so this must not allocate.
  const std::string_view packed = packed_;
  for (auto start = packed.find(key, 1); start < packed.size(); start = packed.find(key, start + 1)) {
    const auto rest = packed.substr(start + key.size());
    if (packed[start - 1] == ',' && rest.starts_with('=')) return rest.substr(1, rest.find(',') - 1);
  }
  return std::nullopt;
}

bool matches(const LabelSelector& selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const auto& requirement) { return meets(requirement, labels); });
}

}  // namespace burnin
