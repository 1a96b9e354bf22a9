#pragma once

#include <unordered_set>

#include "core/campaign/model/observed.hpp"

namespace burnin::kube {

/// Merges a collection's list, its watch and the replies to our own writes, which race each other, so
/// that no object ever goes back in time. An absent `object` is one that is gone or of no interest.
template <typename T>
class Store {
 public:
  explicit Store(ByName<T>& objects) : objects_(objects) {}

  void beginList(uint64_t version) {
    listed_.clear();
    // The cluster was restored from a backup.
    if (version < caughtUpTo_) clear();
  }

  void listed(const std::string& key, uint64_t version, std::optional<T> object) {
    if (object) listed_.insert(key);
    put(key, version, std::move(object));
  }

  void endList(uint64_t version) {
    std::erase_if(objects_, [&](const auto& entry) {
      return entry.second.meta.version <= version && !listed_.contains(entry.first);
    });
    listed_ = {};
    caughtUpTo_ = version;
  }

  /// Whether it changed anything.
  bool watched(const std::string& key, uint64_t version, std::optional<T> object) {
    caughtUpTo_ = version;
    return put(key, version, std::move(object));
  }

  /// Whether it changed anything.
  bool written(const std::string& key, uint64_t version, std::optional<T> object) {
    // If the watch got here first, it may have seen the object deleted since.
    return version > caughtUpTo_ && put(key, version, std::move(object));
  }

  /// Whether the watch brings what is already there, in which case that counts as seen.
  bool confirm(const std::string& key, uint64_t version) {
    const auto* known = find(key);
    if (known == nullptr || known->meta.version != version) return false;
    caughtUpTo_ = version;
    return true;
  }

  const T* find(const std::string& key) const {
    const auto known = objects_.find(key);
    return known == objects_.end() ? nullptr : &known->second;
  }

  void clear() {
    objects_.clear();
    caughtUpTo_ = 0;
  }

 private:
  bool put(const std::string& key, uint64_t version, std::optional<T> object) {
    const auto known = objects_.find(key);
    if (known != objects_.end() && known->second.meta.version > version) return false;
    if (!object) return objects_.erase(key) > 0;
    objects_.insert_or_assign(known, key, std::move(*object));
    return true;
  }

  ByName<T>& objects_;
  std::unordered_set<std::string> listed_;
  uint64_t caughtUpTo_ = 0;
};

}  // namespace burnin::kube
