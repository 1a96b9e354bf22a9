#include "core/campaign/member.hpp"

namespace burnin {

ResultStatus& Member::edit() {
  if (!edited_) edited_ = std::make_unique<ResultStatus>(result->status);
  return *edited_;
}

Duration Member::waitFor(const Cause& cause, Time now) {
  if (!status().waiting) {
    edit().waiting = {cause, now, now};
  } else if (status().waiting->cause.reason != cause.reason) {
    edit().waiting = {cause, now, status().waiting->began};
  } else if (status().waiting->cause != cause) {
    edit().waiting->cause = cause;
  }
  return now - status().waiting->since;
}

void Member::stopWaiting() {
  if (status().waiting) edit().waiting.reset();
}

}  // namespace burnin
