#pragma once

#include <span>
#include <string_view>

#include "core/api/meta.hpp"

/// Why a node or a run ended as it did. reason_table.inc has a row for each.
namespace burnin::reasons {

/// The verdict that a reason goes with. Stopped is Untested if no run had ended, and otherwise Inconclusive.
/// A brief spell of a failure or a doubt can also be a warning.
enum class Gives { Passed, Failed, Inconclusive, Stopped, Warning, None };

/// What went wrong, the gravest first.
enum class Class { WrongAnswer, Hardware, Hang, Slow, Setting, Harness, None };

/// What the operator does about it, besides giving the verdict.
enum class Handling {
  None,
  /// It is likely to pass, so the run is repeated.
  Retry,
  /// Some node answers for it in another way, so running again uses up no retry.
  Excuse,
  /// The test ran, and crashed or hung. That is the node's fault only if its peers finish.
  Weigh,
  /// A node cannot tell its own power and cooling from its rack's, so its neighbours are heard first.
  Domain,
  /// No clean rerun disproves it, so the GPU has to go.
  Replace,
  /// The hardware says so itself, which no mistake in a test can bring about.
  Trust,
  /// It ends by itself when the node becomes testable.
  Unready,
  /// The node has nothing for the test to work on, so the test is left out, and the sign-off says so.
  Skip,
};

struct Reason {
  std::string_view name;
  Gives gives;
  Class kind;
  Handling handling;
  std::string_view sentence;
};

#define REASON(name, gives, kind, handling, sentence) inline constexpr const char* k##name = #name;
#include "core/api/reason_table.inc"
#undef REASON

std::span<const Reason> all();

/// Any image can report a reason of its own, which then counts as a fault of the hardware.
const Reason& about(std::string_view name);

/// The reason with its sentence.
inline Cause causeOf(const std::string& name) { return {name, std::string{about(name).sentence}}; }

inline bool isGraver(std::string_view one, std::string_view other) {
  return about(one).kind < about(other).kind;
}
inline bool isTrusted(std::string_view name) { return about(name).handling == Handling::Trust; }
inline bool isUnfinished(std::string_view name) { return about(name).handling == Handling::Weigh; }
inline bool isTransient(std::string_view name) { return about(name).handling == Handling::Retry; }
inline bool isExcused(std::string_view name) { return about(name).handling == Handling::Excuse; }
inline bool mayBeEnvironmental(std::string_view name) { return about(name).handling == Handling::Domain; }
inline bool isCorruption(std::string_view name) { return about(name).handling == Handling::Replace; }
inline bool isSkip(std::string_view name) { return about(name).handling == Handling::Skip; }
inline bool isUnready(std::string_view name) { return about(name).handling == Handling::Unready; }

}  // namespace burnin::reasons
