#pragma once

#include <array>

#include "core/kinds/test_kind.hpp"

namespace burnin::cli {

/// One of the images that tests run in: its key in the chart's values, and the operator's flag for it.
struct ChartImage {
  const char* key;
  const char* flag;
  std::string DefaultImages::* name;
};

inline constexpr auto kChartImages = std::to_array<ChartImage>({
    {"worker", "--worker-image", &DefaultImages::worker},
    {"workerCuda", "--worker-cuda-image", &DefaultImages::workerCuda},
    {"hpl", "--hpl-image", &DefaultImages::hpl},
    {"hplCpu", "--hpl-cpu-image", &DefaultImages::hplCpu},
    {"dcgm", "--dcgm-image", &DefaultImages::dcgm},
    {"training", "--training-image", &DefaultImages::training},
    {"trainingCpu", "--training-cpu-image", &DefaultImages::trainingCpu},
});

/// As the chart names them when no value is set.
DefaultImages defaultImages();

/// Empty for a name without one, which a node looks up on Docker Hub.
inline std::string registryOf(const std::string& image) {
  const auto first = image.substr(0, image.find('/'));
  const bool isHost = first == "localhost" || first.find_first_of(".:") != std::string::npos;
  return isHost && first != image ? first : "";
}

}  // namespace burnin::cli
