#include "core/campaign/model/observed.hpp"

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/text.hpp"

namespace burnin {

bool Taint::isOurs() const {
  return key == names::kFailedTaint || key == names::kTestingTaint || key == names::kPendingTaint;
}

std::string Taint::storedKey() const {
  return isPrefixed ? names::kStatusTaintPrefix + key.substr(key.find('/') + 1) : key;
}

Taint Taint::stored(Taint taint) {
  constexpr std::string_view kPrefix = names::kStatusTaintPrefix;
  if (!taint.key.starts_with(kPrefix)) return taint;
  auto ours = taint;
  ours.key.replace(0, kPrefix.size(), "gpuburnin.io/");
  ours.isPrefixed = true;
  return ours.isOurs() ? ours : taint;
}

const Taint* Node::taint(std::string_view key) const {
  const auto found = std::ranges::find(taints, key, &Taint::key);
  return found == taints.end() ? nullptr : &*found;
}

DeviceCount Node::count(std::string_view resource) const {
  const auto found = std::ranges::find(devices, resource, &DeviceCount::resource);
  return found == devices.end() ? DeviceCount{} : *found;
}

void Node::annotate(std::string_view key, std::optional<std::string_view> value) {
  static constexpr auto kNoted = std::to_array<std::string_view>(
      {names::kFailedInAnnotation, names::kWithheldAnnotation, names::kReplacedAnnotation,
       names::kDrillAnnotation, names::kClaimedByAnnotation, names::kHeldByAnnotation,
       names::kRetestAnnotation, names::kReleaseAnnotation, names::kNoScaleDownAnnotation,
       names::kNoDisruptionAnnotation, names::kAddedAnnotations});
  constexpr size_t kLongestNote = 1000;
  if (key == names::kReservedByAnnotation) reservedBy = value.value_or("");
  if (key == names::kResultAnnotation) quarantinedBy = value.value_or("");
  const auto* noted = std::ranges::find(kNoted, key);
  if (noted == kNoted.end()) return;
  std::erase_if(notes, [&](const auto& entry) { return entry.first == key; });
  if (value) notes.emplace_back(*noted, head(*value, kLongestNote));
}

std::optional<std::string_view> Node::note(std::string_view key) const {
  for (const auto& [noted, value] : notes) {
    if (noted == key) return value;
  }
  return std::nullopt;
}

}  // namespace burnin
