#include "core/api/interned.hpp"

#include <boost/container_hash/hash.hpp>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>
#include "core/api/inventory.hpp"

namespace burnin {

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): Boost looks for this name.
size_t hash_value(const Parts& parts) {
  return boost::hash_value(std::tie(parts.kind, parts.names, parts.values));
}

namespace {

template <typename T>
struct InternedPool {
  struct Entry : Interned<T>::Entry {
    explicit Entry(T constant) : Interned<T>::Entry{std::move(constant)} {}
  };

  struct ByValue {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)

    static const T* of(const T& value) { return &value; }
    static const T* of(const Entry& entry) { return &entry.value; }
    size_t operator()(const auto& item) const { return boost::hash<T>{}(*of(item)); }
    bool operator()(const auto& one, const auto& other) const { return *of(one) == *of(other); }
  };

  /// Never destroyed, since static objects may hold its entries.
  static InternedPool& instance() {
    static auto* const pool = new InternedPool;
    return *pool;
  }

  std::mutex mutex;
  std::unordered_set<Entry, ByValue, ByValue> entries;
};

}  // namespace

template <typename T>
Interned<T>::Interned(T value) {
  if (value == blank()) return;
  auto& pool = InternedPool<T>::instance();
  const std::scoped_lock lock{pool.mutex};
  const auto known = pool.entries.find(value);
  entry_ = &*(known != pool.entries.end() ? known : pool.entries.emplace(std::move(value)).first);
  ++entry_->users;
}

template <typename T>
void Interned<T>::release() const {
  for (auto users = entry_->users.load(); users > 1;) {
    if (entry_->users.compare_exchange_weak(users, users - 1)) return;
  }
  // The last user leaves under the lock, or another thread could find the entry meanwhile.
  auto& pool = InternedPool<T>::instance();
  const std::scoped_lock lock{pool.mutex};
  if (--entry_->users == 0) pool.entries.erase(pool.entries.find(entry_->value));
}

template <typename T>
const T& Interned<T>::blank() {
  static const T kBlank;
  return kBlank;
}

template class Interned<std::string>;
template class Interned<std::vector<std::pair<uint64_t, uint64_t>>>;
template class Interned<std::map<std::string, std::string>>;
template class Interned<std::vector<std::string>>;
template class Interned<Inventory>;

}  // namespace burnin
