#pragma once

#include <stdexcept>
#include <string>

#include "core/api/reasons.hpp"
#include "core/api/result_document.hpp"

namespace burnin {

/// Something kept the test from judging the hardware.
class Inconclusive : public std::runtime_error {
 public:
  Inconclusive(std::string reason, const std::string& message, std::string log = {})
      : std::runtime_error(message), reason_(std::move(reason)), log_(std::move(log)) {}

  ResultDocument document() const {
    return {.verdict = Verdict::Inconclusive, .reason = reason_, .message = what(), .log = log_};
  }

 private:
  std::string reason_;
  std::string log_;
};

/// Runs `test`, and turns whatever it throws into an Inconclusive document.
template <typename Test>
ResultDocument documentOf(const Test& test) {
  try {
    return test();
  } catch (const Inconclusive& error) {
    return error.document();
  } catch (const std::exception& error) {
    return Inconclusive(reasons::kWorkerError, error.what()).document();
  }
}

}  // namespace burnin
