#include "core/api/interned.hpp"

#include <boost/container_hash/hash.hpp>
#include <boost/flyweight.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include "core/api/inventory.hpp"

namespace burnin {

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): Boost looks for this name.
size_t hash_value(const Parts& parts) {
  return boost::hash_value(std::tie(parts.kind, parts.names, parts.values));
}

template <typename T>
Interned<T>::Interned(T value) {
  if (value.empty()) return;
  // The handle is kept on the heap so that Boost stays out of the header.
  const auto handle = std::make_shared<boost::flyweight<T>>(std::move(value));
  value_ = {handle, &handle->get()};
}

template <typename T>
const T& Interned<T>::operator*() const {
  static const T kEmpty;
  return value_ ? *value_ : kEmpty;
}

template class Interned<std::vector<std::pair<uint64_t, uint64_t>>>;
template class Interned<std::map<std::string, std::string>>;
template class Interned<std::vector<std::string>>;
template class Interned<Inventory>;

}  // namespace burnin
