#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// Findings that change no verdict.
namespace burnin {

/// Adds a finding that fails nothing, unless the node has one for that reason.
void warn(CampaignNode& member, const std::string& test, int groupSize, const Finding& finding);

/// Keeps a warning for the message of the node's verdict, and tells whether its reason is new.
bool rememberWarning(ResultProgress& status, const Finding& finding);

/// Leaves a test out for the member, at every size, and warns of that.
void skipTest(CampaignNode& member, const std::string& test, const std::string& why);

std::string withWarnings(std::string message, const ResultStatus& status);

/// Ends a verdict's message with how the node is unlike its peers, in place of any earlier list.
std::string withDifferences(std::string message, const ResultStatus& status);

/// Whether the status lacks a warning of that reason, and has room for one.
bool isNewWarning(const ResultProgress& status, std::string_view reason);

}  // namespace burnin
