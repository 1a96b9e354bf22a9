#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// An abridged summary gives the verdict at once. Its pod is kept until the log has given the rest.
namespace burnin {

/// The pods whose logs are waited for, those of failed runs first. The caller must answer for each in
/// Observed::logs, if only to say that it could not be read.
std::vector<Meta> logsWanted(const Observed& observed);

/// The document at the end of a worker's log. Throws std::invalid_argument.
ResultDocument documentInLog(std::string_view log);

/// Adds what the logs that have been answered for hold to the member's evidence.
void takeLogs(const Context& context, CampaignNode& member);

}  // namespace burnin
