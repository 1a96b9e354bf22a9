#pragma once

#include <optional>
#include <string>
#include <string_view>

/// libFuzzer's own mutation of bytes.
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t maxSize);

namespace burnin::fuzz {

/// Changes values in the JSON that `text` is, or that one of its lines ends with, and keeps it well formed.
/// Our resources gain fields from their CRDs. Nothing if there is no JSON, and now and then if there is.
std::optional<std::string> withMutatedJson(std::string_view text, unsigned seed);

}  // namespace burnin::fuzz
