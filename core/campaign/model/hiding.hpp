#pragma once

#include "core/api/campaign.hpp"
#include "core/api/result.hpp"

/// All text from a tool, a kubelet or the API server passes here before it is stored or logged.
namespace burnin {

std::string withoutSecrets(const CampaignSpec& spec, std::string text);
ResultDocument withoutSecrets(const CampaignSpec& spec, ResultDocument document);

/// A verdict in our own words alone, for Nodes, Events and the log, which far more people can read.
std::string publicMessageOf(const ResultStatus& status, const Meta& result);

}  // namespace burnin
