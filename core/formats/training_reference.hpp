#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/api/result_document.hpp"

namespace burnin {

/// The fingerprints of healthy training runs, for later ones to match.
struct TrainingReference {
  struct Entry {
    Fingerprints fingerprints;
    /// What went into the key, for people: `hardware`, `driver`, `software`, `model` and so on.
    std::map<std::string, std::string> about;
  };

  /// That which it was saved from.
  std::string campaign;
  std::vector<Entry> entries;
};

/// What a ConfigMap can hold.
inline constexpr size_t kMaxReferenceBytes = size_t{1} << 20U;

std::string formatReference(const TrainingReference& reference);

/// Throws std::invalid_argument, which says what is wrong.
TrainingReference parseReference(std::string_view text);

}  // namespace burnin
