#pragma once

#include <atomic>
#include <utility>

namespace burnin {

/// A constant that most of a fleet's nodes have alike, and that is therefore stored once. It is the size of a
/// pointer. interned.cpp lists the types that it is made for.
template <typename T>
class Interned {
 public:
  struct Entry {
    T value;
    mutable std::atomic<size_t> users = 0;
  };

  Interned() = default;
  Interned(T value);
  Interned(const Interned& other) : entry_(other.entry_) {
    if (entry_ != nullptr) ++entry_->users;
  }
  Interned(Interned&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
  ~Interned() {
    if (entry_ != nullptr) release();
  }

  Interned& operator=(Interned other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }

  const T& operator*() const { return entry_ != nullptr ? entry_->value : blank(); }
  const T* operator->() const { return &**this; }
  bool empty() const { return entry_ == nullptr; }

 private:
  static const T& blank();
  void release() const;

  const Entry* entry_ = nullptr;
};

}  // namespace burnin
