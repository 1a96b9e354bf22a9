#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace burnin::worker {

/// What one rank had computed by one step.
struct Print {
  uint64_t step = 0;
  std::string weights;
  std::string gradients;
  bool finite = true;
  /// A hash of this print and all the rank's earlier ones, since a wrong gradient may leave no trace in the
  /// weights.
  std::string chain;
};

/// By rank.
using Prints = std::map<int, Print>;

/// A rank whose print is not the right one.
struct Dissent {
  enum class Basis { Majority, Reference, Repetition };

  int rank = 0;
  Print own;
  Print right;
  Basis basis = Basis::Majority;
  /// The prints that are the same as `right`.
  size_t agreeing = 0;
};

/// Compares the ranks' prints as they arrive, and keeps few of them.
class Tally {
 public:
  using ByStep = std::map<uint64_t, std::string>;

  explicit Tally(int ranks) : ranks_(ranks) {}

  /// The chains of a healthy run.
  void expect(ByStep reference) { reference_ = std::move(reference); }
  /// A rank's steps must rise. Its chain is worked out here.
  void add(int rank, Print print);
  /// No step waits for this rank any longer.
  void retire(int rank);

  const Print& latest(int rank) const { return ranks_.at(rank).latest; }
  /// The first of each rank.
  const std::vector<Dissent>& dissents() const { return dissents_; }
  /// The step that ended the comparison: it has no majority, or the majority's numbers are not finite.
  const Prints& unsettled() const { return unsettled_; }
  /// The first step at which the ranks agree with each other and not with the reference.
  const Prints& offReference() const { return offReference_; }
  const ByStep& reference() const { return reference_; }
  size_t stepsMatchingReference() const { return stepsMatchingReference_; }
  /// Up to 20 of the chains that every rank had. Runs of about the same length keep the same steps.
  ByStep agreed() const;

 private:
  struct Rank {
    Print latest;
    bool retired = false;
    bool dissented = false;
  };

  void settleCompleteSteps();
  void settle(uint64_t step, Prints prints);
  void keep(const Print& print);

  std::vector<Rank> ranks_;
  ByStep reference_;
  std::map<uint64_t, Prints> open_;
  std::vector<Dissent> dissents_;
  Prints unsettled_;
  Prints offReference_;
  size_t stepsMatchingReference_ = 0;
  /// By their number among the agreed steps, from 1.
  std::map<uint64_t, Print> kept_;
  uint64_t agreedSteps_ = 0;
  uint64_t stride_ = 1;
};

/// Settles a tie by the same step of a second training. Empty if that settles nothing.
std::vector<Dissent> dissentsAfterRepeating(const Prints& first, const Prints& second);

}  // namespace burnin::worker
