#pragma once

#include "core/api/inventory.hpp"

namespace burnin {

/// One attribute in which a machine differs from what it is held against.
struct Difference {
  /// Less hardware, and of that, less of a link whose other end may be the cause.
  enum class Kind { Other, LessOfLink, Less };

  Kind kind = Kind::Other;
  /// Such as gpu.vbios, or disk.count.
  std::string attribute;
  /// Such as "VBIOS 96.00.30 on gpu3", and "96.00.74".
  std::string own;
  std::string usual;
  /// The machines that have the usual, or for less hardware more than this one; and all that it is known of.
  size_t others = 0;
  size_t known = 0;
};

/// What like machines have. Parts are compared by their values, not their names, which follow the order of
/// booting.
class Norm {
 public:
  /// What most of them have of one attribute.
  struct Usual {
    Attribute attribute;
    /// How many of a machine's parts have each value. A count is one value.
    std::map<std::string, int> values;
    size_t machines = 0;
  };

  /// `inventory` must outlive it.
  void add(const Inventory& inventory, size_t machines = 1);

  size_t size() const { return size_; }

  /// Of one of the machines that were added. Less hardware comes first.
  std::vector<Difference> differencesOf(const Inventory& inventory) const;

  /// By kind and name. It points into the norm.
  std::vector<Usual> usual() const;

 private:
  struct Holders {
    size_t machines = 0;
    const Inventory* example = nullptr;
  };

  struct Readings {
    /// By a machine's sorted values.
    std::map<std::vector<std::string>, Holders> holders;
    std::vector<std::string> commonest;
    size_t machines = 0;
  };

  /// By kind and attribute.
  std::map<std::pair<std::string, std::string>, Readings> readings_;
  size_t size_ = 0;
};

/// Only where it has less than it had.
std::vector<Difference> lossesSince(const Inventory& past, const Inventory& inventory);

/// Nothing if it meets the expectation. What it does not tell counts against it only once `isWhole`.
std::optional<Difference> breachOf(const Expectation& expected, const Inventory& inventory, bool isWhole);

}  // namespace burnin
