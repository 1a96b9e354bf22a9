#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace burnin {

/// The first or last `bytes` of `text` at most, cut between UTF-8 characters.
std::string head(std::string_view text, size_t bytes);
std::string tail(std::string_view text, size_t bytes);

size_t editDistance(std::string_view from, std::string_view to);

/// The one of `known` that `word` is likeliest a misspelling of; empty if there are none.
std::string nearestTo(std::string_view word, const std::vector<std::string>& known);

/// One line of JSON. Tools' logs can hold any bytes; those that are not UTF-8 become U+FFFD.
std::string toLine(const nlohmann::json& value);

}  // namespace burnin
