#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/api/reasons.hpp"

namespace burnin {

/// Why a run died.
struct DeathCause {
  /// Such as "out-of-memory". These names are public.
  std::string_view name;
  /// What to do next, for a person.
  std::string_view hint;
  /// The telling words of the log, and their line. Empty where the log shows no error.
  std::string text;
  std::string line;
};

/// A result document's reason for a run that died of `cause`. What a setting, the image or the pod explains
/// is never reasons::kToolFailed.
std::string_view reasonOf(const DeathCause& cause);

/// The cause of a log that stops without an error.
DeathCause cutOff();

/// Picks, from the errors of a job and its launcher, the one that most likely led to the others.
class CauseFinder {
 public:
  /// `line` has no colours.
  void read(std::string_view line);
  /// The tool got on with its work, so the warnings so far were harmless.
  void noteProgress();
  /// A job has died and another follows, whose errors must not be taken for the first one's.
  void noteDeath();

  DeathCause cause() const;

 private:
  /// The first line of each sign, by the sign's rank.
  std::map<size_t, DeathCause> seen_;
  std::string ncclWarning_;
  std::optional<DeathCause> firstDeath_;
};

}  // namespace burnin
