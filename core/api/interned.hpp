#pragma once

#include <memory>

namespace burnin {

/// A constant that most of a fleet's nodes have alike, and that is therefore stored once.
/// interned.cpp lists the types that it is made for.
template <typename T>
class Interned {
 public:
  Interned() = default;
  Interned(T value);

  const T& operator*() const;
  const T* operator->() const { return &**this; }
  bool empty() const { return value_ == nullptr; }

 private:
  std::shared_ptr<const T> value_;
};

}  // namespace burnin
