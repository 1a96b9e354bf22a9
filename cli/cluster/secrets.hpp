#pragma once

#include <string>
#include <vector>

namespace burnin::kube {
class Element;
}

namespace burnin::cli {

/// What a campaign's spec gives its tests that may be secret: variables' values, and values in commands.
std::vector<std::string> secretsOf(const kube::Element& spec);

void hideSecrets(std::string& text, const std::vector<std::string>& secrets);

}  // namespace burnin::cli
