#pragma once

#include <functional>
#include <string>

namespace burnin {

using TextSink = std::function<void(std::string_view)>;

/// Compresses what `write` gives to its sink, piece by piece.
std::string gzip(const std::function<void(const TextSink&)>& write);

}  // namespace burnin
