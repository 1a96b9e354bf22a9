#pragma once

#include "core/api/campaign.hpp"
#include "core/api/result.hpp"
#include "operator/export/webhook/receiver.hpp"

/// What a receiver is told. An id follows from the state, so every leader gives the same one.
namespace burnin::webhook {

/// Of a result that has a verdict. `revision` counts its events, as a verdict may come back after another.
std::string idOf(const Result& result, int revision);
std::string idOf(const Campaign& finished);

Message messageFor(const Result& result, int revision, Time now);
Message messageFor(const Campaign& finished, Time now);

/// The same event as Slack's incoming webhooks take it.
Message asSlackText(const Message& message);

}  // namespace burnin::webhook
