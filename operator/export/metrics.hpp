#pragma once

#include "core/campaign/model/observed.hpp"
#include "kube/tally.hpp"
#include "operator/export/gzip.hpp"
#include "operator/export/webhook/health.hpp"

namespace burnin::metrics {

struct OperatorHealth {
  bool leader = false;
  Time lastDecision;
  kube::Tally::Counts requests;
  kube::Tally::Counts lists;
  std::map<std::string, bool> brokenWatches;
  kube::Tally::Counts actions;
  webhook::Health webhook;
};

/// Prometheus' text format. It is made from the cache at each scrape, so no series outlives its object.
/// A node has at most `measurementSeries` series of measurements.
void render(const Observed& observed, const OperatorHealth& health, size_t measurementSeries,
            const TextSink& out);

/// A line for each metric that `render` can write: its name, type, labels and meaning, between tabs.
std::string catalog();

}  // namespace burnin::metrics
