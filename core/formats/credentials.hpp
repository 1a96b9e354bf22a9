#pragma once

#include "core/formats/secrets.hpp"

namespace burnin {

/// Hides `known` values, and what its form or its label gives away: a value from a Secret is in no spec.
void hideCredentials(std::string& text, const Secrets& known = {});

}  // namespace burnin
