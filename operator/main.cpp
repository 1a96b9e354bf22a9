#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "kube/http_server.hpp"
#include "kube/log.hpp"
#include "kube/paths.hpp"
#include "operator/controllers/controller.hpp"
#include "operator/export/metrics.hpp"
#include "operator/export/webhook/webhook.hpp"
#include "operator/options.hpp"

namespace burnin {
namespace {

constexpr size_t kWriters = 8;
constexpr int kUnfinished = 1;
// Far longer than any batch of writes can take to time out.
constexpr Duration kStalled = std::chrono::minutes{10};

/// Call it before any other thread starts, so that they all inherit the mask.
void stopOnSignal(std::stop_source stop) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread{[signals, stop = std::move(stop)] {
    int received = 0;
    sigwait(&signals, &received);
    stop.request_stop();
  }}.detach();
}

/// Otherwise each thread keeps what it once needed, and so does the heap after one large reply.
void keepHeapSmall() {
  constexpr int kLargeBytes = 128 << 10;
  mallopt(M_ARENA_MAX, 1);                 // NOLINT(concurrency-mt-unsafe)
  mallopt(M_MMAP_THRESHOLD, kLargeBytes);  // NOLINT(concurrency-mt-unsafe)
}

/// A restarted container has its predecessor's host name, and must not pass for it.
std::string instanceName() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return fmt::format("{}_{:08x}", host.data(), std::random_device{}());
}

class Operator {
 public:
  Operator(const Options& options, const kube::Config& config, std::stop_source stop)
      : options_(options),
        stop_(std::move(stop)),
        cluster_(config),
        cache_(options.workloads.ns),
        lease_(cluster_, options.workloads.ns, instance_, options.leaseDuration),
        logs_(cluster_, cache_, options.workloads.ns),
        controller_(cache_, lease_, options.timeouts, writers(), logs_),
        webhook_(options.webhook, cluster_, cache_, lease_, options.workloads.ns),
        server_(options.metricsAddress, std::bind_front(&Operator::page, this)) {
    cache_.with([&](Observed& observed) {
      observed.quarantineBudget = options.quarantineBudget;
      observed.keepsRecords = true;
      observed.triesPods = true;
      observed.announces = !options.webhook.url.empty();
      observed.leaving = !options.uninstall.empty();
    });
  }

  int run() {
    log::info("started", {{"version", BURNIN_VERSION},
                          {"server", cluster_.server.url.authority()},
                          {"namespace", options_.workloads.ns},
                          {"metricsPort", std::to_string(server_.port())}});
    if (!options_.uninstall.empty()) stopDeployment();
    const bool lost = lease_.acquire(stop_.get_token()) && lead();
    if (lost) log::error("lease lost");
    lease_.release();
    log::info("stopped");
    return lost || (!options_.uninstall.empty() && !hasLeft_) ? kUnfinished : 0;
  }

 private:
  /// Its pods would take up the campaigns again.
  void stopDeployment() {
    try {
      kube::Client{cluster_}.send({"PATCH", kube::paths::scale(options_.workloads.ns, options_.uninstall),
                                   R"({"spec": {"replicas": 0}})", "application/merge-patch+json"},
                                  stop_.get_token());
    } catch (const kube::ApiError& error) {
      if (error.status != kube::ApiError::kNotFound) throw;
    }
  }

  /// Whether it ended by losing the lease. The lists begin only now, so they hold all that the last
  /// leader wrote.
  bool lead() {
    log::info("leading", {{"instance", instance_}});
    const auto watches = cache_.watch(cluster_, options_.watchTimeout);
    const auto logReaders = logs_.start();
    const auto announcers = webhook_.start();
    const std::jthread controlling{[this] {
      hasLeft_ = controller_.run(stop_.get_token());
      stop_.request_stop();
    }};
    lease_.keep(stop_.get_token());
    return stop_.request_stop();
  }

  std::vector<controllers::Writer> writers() {
    std::vector<controllers::Writer> all;
    all.reserve(kWriters);
    while (all.size() < kWriters) {
      all.emplace_back(cluster_, cache_, options_.workloads, instance_, stop_.get_token());
    }
    return all;
  }

  static kube::Page probe(bool good, const std::string& otherwise) {
    return good ? kube::Page{200, "ok\n"} : kube::Page{503, otherwise + "\n"};
  }

  kube::Page readiness() const {
    for (const auto& [resource, isBroken] : cache_.brokenWatches()) {
      if (isBroken) return probe(false, "cannot watch " + resource);
    }
    // A standby is ready too, or a rolling update would wait for ever.
    return probe(lease_.held() ? cache_.synced() : lease_.reachable(), "waiting for the API server");
  }

  kube::Page page(std::string_view path, bool takesGzip) {
    const auto lastDecision = controller_.lastDecision();
    if (path == "/healthz") {
      return probe(lastDecision == Time{} || kube::now() - lastDecision < kStalled,
                   "the controller has stalled");
    }
    if (path == "/readyz") return readiness();
    if (path != "/metrics") return {404, "there are /metrics, /healthz and /readyz\n"};
    const metrics::OperatorHealth health{
        lease_.held(),           lastDecision,           cluster_.requests.counts(),
        cache_.lists().counts(), cache_.brokenWatches(), controller_.actions().counts(),
        webhook_.health()};
    const auto write = [&](const TextSink& out) {
      cache_.with([&](const Observed& observed) {
        metrics::render(observed, health, options_.measurementSeries, out);
      });
    };
    kube::Page page{.contentType = "text/plain; version=0.0.4; charset=utf-8", .gzipped = takesGzip};
    // Prometheus takes gzip, which spares holding a large fleet's megabytes of text.
    if (takesGzip) {
      page.body = gzip(write);
    } else {
      write([&](std::string_view text) { page.body += text; });
    }
    return page;
  }

  const Options& options_;
  std::stop_source stop_;
  std::string instance_ = instanceName();
  bool hasLeft_ = false;
  kube::Cluster cluster_;
  kube::Cache cache_;
  kube::Lease lease_;
  controllers::LogReader logs_;
  controllers::Controller controller_;
  webhook::Webhook webhook_;
  kube::HttpServer server_;
};

int runWith(Options options) {
  keepHeapSmall();
  // Static, since GCC 12 wrongly takes a local one for uninitialized.
  static const std::stop_source stop;
  stopOnSignal(stop);
  log::start(options.logLevel);
  try {
    const auto config = kube::loadConfig(options.kubeconfig, options.context);
    if (!config.server.verify) log::warn("the kubeconfig turns off checking the API server's certificate");
    if (options.workloads.ns.empty()) options.workloads.ns = config.defaultNamespace;
    return Operator{options, config, stop}.run();
  } catch (const std::exception& error) {
    log::error("cannot start", {{"error", error.what()}});
    return kUsageError;
  }
}

}  // namespace
}  // namespace burnin

int main(int argc, char** argv) {
  auto parsed = burnin::parseOptions(argc, argv);
  if (const int* exitCode = std::get_if<int>(&parsed)) return *exitCode;
  return burnin::runWith(std::get<burnin::Options>(std::move(parsed)));
}
