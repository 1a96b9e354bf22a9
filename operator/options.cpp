#include "operator/options.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <iostream>

#include "operator/export/metrics.hpp"

namespace burnin {
namespace {

/// `target` is a Duration, or an optional one that has no default.
template <typename Target>
void addDuration(CLI::App& app, const std::string& flag, Target& target, const std::string& help) {
  const auto store = [&target, flag](const std::string& text) {
    try {
      target = parseDuration(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(flag, error.what());
    }
    if (target < std::chrono::seconds{1}) throw CLI::ValidationError(flag, "it must be at least 1s");
  };
  auto* option = app.add_option_function<std::string>(flag, store, help)->type_name("DURATION");
  if constexpr (std::is_same_v<Target, Duration>) option->default_str(formatDuration(target));
}

void addBudget(CLI::App& app, NodeCap& budget) {
  const auto store = [&budget](std::string_view text) {
    budget.isPercentage = text.ends_with('%');
    const auto* end = text.end() - (budget.isPercentage ? 1 : 0);
    const auto [rest, error] = std::from_chars(text.begin(), end, budget.amount);
    if (error == std::errc{} && rest == end &&
        (budget.isPercentage ? budget.amount >= 1 && budget.amount <= 100 : budget.amount >= 0))
      return;
    throw CLI::ValidationError("--quarantine-budget", "it must be a count, or a percentage from 1% to 100%");
  };
  app.add_option_function<std::string>(
         "--quarantine-budget", store,
         "The most nodes quarantined at once; a percentage is of the GPU nodes, and at least 2")
      ->default_str(std::to_string(budget.amount) + "%");
}

void addWebhook(CLI::App& app, webhook::Settings& settings) {
  app.add_option("--webhook-url", settings.url, "Is sent verdicts and finished campaigns")
      ->envname("BURNIN_WEBHOOK_URL");
  app.add_option("--webhook-key-file", settings.keyFile, "Holds the key that signs them");
  app.add_option("--webhook-ca-file", settings.caFile, "PEM certificates to trust besides the system's");
  app.add_option("--webhook-proxy", settings.proxy, "An HTTP proxy, such as http://proxy.example.com:3128");
  app.add_option("--webhook-format", settings.format)->check(CLI::IsMember({"json", "slack"}));
  app.add_option("--webhook-verdicts", settings.verdicts, "The nodes' verdicts to send, or none")
      ->delimiter(',')
      ->check(CLI::IsMember({"Passed", "Failed", "Inconclusive", "Untested", "none"}));
  addDuration(app, "--webhook-timeout", settings.timeout, "For one request");
  addDuration(app, "--webhook-give-up-after", settings.giveUpAfter, "How long an event is tried");
}

}  // namespace

std::variant<Options, int> parseOptions(int argc, char** argv) {
  Options options;
  auto& workloads = options.workloads;
  CLI::App app{"Runs BurnInCampaigns: tests nodes, judges them and taints the bad ones.", "burnin-operator"};
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", BURNIN_VERSION);
  app.add_option("--kubeconfig", options.kubeconfig,
                 "Default: $KUBECONFIG, the pod's service account, or ~/.kube/config");
  app.add_option("--context", options.context, "Default: the kubeconfig's current context");
  app.add_option("--namespace", workloads.ns,
                 "For workloads and the lease. Default: the pod's or the context's");
  app.add_option("--metrics-address", options.metricsAddress, "For /metrics, /healthz and /readyz");
  app.add_option("--measurements-per-node", options.measurementSeries, "The most that /metrics shows")
      ->check(CLI::Range(0, 256));
  app.add_option("--log-level", options.logLevel)->check(CLI::IsMember({"debug", "info", "warn", "error"}));
  for (const auto& [key, flag, name] : defaults::kImages)
    app.add_option(flag, workloads.images.at(key), std::string{"The chart's images."} + key);
  app.add_option("--image-pull-policy", workloads.pullPolicy)
      ->check(CLI::IsMember({"Always", "IfNotPresent", "Never"}));
  app.add_option("--image-pull-secret", workloads.pullSecrets, "For every workload; may be repeated");
  app.add_option("--priority-class", workloads.priorityClass,
                 "For every workload; best one that never preempts");
  app.add_option("--check-priority-class", workloads.checkPriorityClass,
                 "For campaigns that yield; it must be below that of other people's pods");
  app.add_option("--service-account", workloads.serviceAccount,
                 "For every workload. Default: the namespace's");
  app.add_flag("--autoscaler-taints", workloads.prefixesTaints,
               "Give our taints the prefix that cluster-autoscaler leaves out of its templates");
  addDuration(app, "--start-grace", options.timeouts.start,
              "How long a pod may be refused, unschedulable or without its image");
  addDuration(app, "--device-grace", options.timeouts.devices, "How long a node may offer too few devices");
  addDuration(app, "--outage-grace", options.timeouts.outage,
              "How long a node may be NotReady before its run is given up; also how close in time neighbours "
              "go down together");
  addBudget(app, options.quarantineBudget);
  addDuration(app, "--record-ttl", options.timeouts.record,
              "How long the BurnInNode of a node that is gone is kept");
  addDuration(app, "--campaign-ttl", options.timeouts.campaign,
              "How long a finished campaign without spec.ttlAfterFinished is kept. Default: for ever");
  app.add_option("--uninstall", options.uninstall,
                 "Scale this Deployment to 0, stop all tests, free all nodes and campaigns, and exit")
      ->type_name("DEPLOYMENT");
  addDuration(app, "--lease-duration", options.leaseDuration,
              "How long a dead leader holds up its successor");
  addDuration(app, "--watch-timeout", options.watchTimeout, "How long a silent watch can go unnoticed");
  addWebhook(app, options.webhook);
  app.add_flag_callback(
      "--list-metrics",
      [] {
        std::cout << metrics::catalog();
        throw CLI::Success{};
      },
      "Print each metric's name, type, labels and meaning, between tabs, and exit");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  return options;
}

}  // namespace burnin
