#include "kube/cache.hpp"

#include <utility>
#include "core/api/names.hpp"
#include "core/campaign/model/index.hpp"
#include "kube/clock.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "kube/log.hpp"
#include "kube/paths.hpp"
#include "kube/reflector.hpp"
#include "kube/store.hpp"

namespace burnin::kube {

namespace {

bool isPressing(const Pod* before, const Pod& after) {
  return after.exit && after.exit->code != 0 && (before == nullptr || !before->exit);
}

bool isPressing(const Campaign* before, const Campaign& after) {
  return before == nullptr || before->generation != after.generation;
}

bool isPressing(const auto* /*before*/, const auto& /*after*/) { return false; }

}  // namespace

class Cache::Feed : public Sink {
 public:
  explicit Feed(Collection source) : collection(std::move(source)) {}

  virtual uint64_t written(const Element& object) = 0;
  void setBroken(bool broken) override { isBroken = broken; }

  Collection collection;
  bool synced = false;
  /// Where to note whether an optional collection is served, if that matters.
  bool* isServed = nullptr;
  std::atomic<bool> isBroken = false;
};

template <typename T>
class Cache::TypedFeed final : public Feed {
 public:
  using Decode = std::function<std::optional<T>(const Element&)>;

  TypedFeed(Cache& cache, Collection source, ByName<T>& objects, Decode decode)
      : Feed(std::move(source)), cache_(cache), store_(objects), decode_(std::move(decode)) {}

  void beginList(uint64_t version) override {
    const std::scoped_lock lock{cache_.mutex_};
    store_.beginList(version);
  }

  void listed(const Element& object) override {
    auto decoded = decode(object);
    const std::scoped_lock lock{cache_.mutex_};
    store_.listed(keyOf(object), versionOf(object), std::move(decoded));
    noteChange();
  }

  void endList(uint64_t version) override {
    const std::scoped_lock lock{cache_.mutex_};
    store_.endList(version);
    setServed(true);
  }

  void notServed() override {
    const std::scoped_lock lock{cache_.mutex_};
    store_.clear();
    setServed(false);
  }

  void watched(const Element& object, bool deleted) override {
    if (!deleted && isOurOwnWrite(object)) return;
    auto decoded = deleted ? std::nullopt : decode(object);
    const std::scoped_lock lock{cache_.mutex_};
    const auto key = keyOf(object);
    if (decoded && isPressing(store_.find(key), *decoded)) {
      cache_.pressing_ = true;
      cache_.pressingChanges_.notify_all();
    }
    if (store_.watched(key, versionOf(object), std::move(decoded))) notify();
  }

  uint64_t written(const Element& object) override {
    auto decoded = decode(object);
    const std::scoped_lock lock{cache_.mutex_};
    if (store_.written(keyOf(object), versionOf(object), std::move(decoded))) notify();
    return versionOf(object);
  }

 private:
  static std::string keyOf(const Element& object) {
    const auto metadata = object["metadata"];
    if constexpr (std::is_same_v<T, Pod> || std::is_same_v<T, DaemonSet> || std::is_same_v<T, DeviceClaim>)
      return metadata["namespace"].text() + "/" + metadata["name"].text();
    return metadata["name"].text();
  }

  static uint64_t versionOf(const Element& object) {
    return parseVersion(object["metadata"]["resourceVersion"].view());
  }

  /// Its reply has been taken in, so it need not be decoded again.
  bool isOurOwnWrite(const Element& object) {
    const std::scoped_lock lock{cache_.mutex_};
    return store_.confirm(keyOf(object), versionOf(object));
  }

  /// One object that cannot be read must not stop the watch for all the others.
  std::optional<T> decode(const Element& object) const {
    try {
      return decode_(object);
    } catch (const std::exception& error) {
      log::error("object ignored",
                 {{"path", collection.path}, {"name", keyOf(object)}, {"error", error.what()}});
      return std::nullopt;
    }
  }

  void noteChange() {
    if (std::is_same_v<T, GpuSlice> || (std::is_same_v<T, Node> && !cache_.observed_.slices.empty()))
      cache_.hasNewSlices_ = true;
  }

  void notify() {
    noteChange();
    cache_.notify();
  }

  void setServed(bool served) {
    if (isServed != nullptr) *isServed = served;
    synced = true;
    notify();
  }

  Cache& cache_;
  Store<T> store_;
  Decode decode_;
};

Cache::Cache(std::string ourNamespace) : namespace_(std::move(ourNamespace)) {
  const auto add = [this]<typename T>(Resource resource, Collection source, ByName<T>& objects, auto decode) {
    feeds_[resource] = std::make_unique<TypedFeed<T>>(*this, std::move(source), objects, decode);
  };
  add(Resource::Campaigns, {paths::kCampaigns}, observed_.campaigns, decodeCampaign);
  // A result with its evidence is several times the size of a node.
  add(Resource::Results, {.path = paths::kResults, .pageSize = 20}, observed_.results, decodeResult);
  add(Resource::Nodes, {paths::kNodes}, observed_.nodes, decodeNode);
  add(Resource::Pods, {paths::kAllPods}, observed_.pods,
      [this](const Element& object) { return decodePod(object, namespace_); });
  // An MPIJob's launcher Job is not ours, though it may have the other labels of our pod template.
  const std::string ours = names::kManagedByLabel + std::string{"="} + names::kManager;
  add(Resource::Jobs, {paths::workloads(WorkloadKind::Job, namespace_), ours}, observed_.jobs, decodeJob);
  add(Resource::MpiJobs, {paths::workloads(WorkloadKind::MPIJob, namespace_), ours, true}, observed_.mpiJobs,
      decodeJob);
  add(Resource::Ledgers, {paths::configMaps(namespace_), ours}, observed_.ledgers, decodeLedger);
  add(Resource::Records, {.path = paths::kRecords, .pageSize = 20}, observed_.records, decodeRecord);
  add(Resource::Schedules, {paths::kSchedules}, observed_.schedules, decodeSchedule);
  add(Resource::GpuStack, {paths::kAllDaemonSets}, observed_.gpuStack, decodeGpuStack);
  add(Resource::Services, {paths::services(namespace_), ours}, observed_.services, decodeJob);
  add(Resource::ComputeDomains, {paths::computeDomains(namespace_), ours, true}, observed_.computeDomains,
      decodeJob);
  add(Resource::Slices, {.path = paths::kSlices, .optional = true}, observed_.slices, decodeSlice);
  add(Resource::Claims, {.path = paths::kAllClaims, .optional = true}, observed_.claims, decodeClaim);
  feeds_.at(Resource::MpiJobs)->isServed = &observed_.mpiJobsServed;
  feeds_.at(Resource::ComputeDomains)->isServed = &observed_.computeDomainsServed;
}

Cache::~Cache() = default;

std::vector<std::jthread> Cache::watch(Cluster& cluster, Duration watchTimeout) {
  std::vector<std::jthread> threads;
  threads.reserve(feeds_.size());
  for (const auto& entry : feeds_) {
    threads.emplace_back([this, &cluster, watchTimeout, &feed = *entry.second](const std::stop_token& stop) {
      reflect(cluster, feed.collection, watchTimeout, feed, lists_, stop);
    });
  }
  return threads;
}

bool Cache::synced() const {
  const std::scoped_lock lock{mutex_};
  return std::ranges::all_of(feeds_, [](const auto& entry) { return entry.second->synced; });
}

std::map<std::string, bool> Cache::brokenWatches() const {
  std::map<std::string, bool> broken;
  for (const auto& [resource, feed] : feeds_) broken[feed->collection.resource()] = feed->isBroken;
  return broken;
}

void Cache::waitForChange(Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  changes_.wait_for(lock, stop, timeout, [this] { return changed_; });
  changed_ = false;
}

void Cache::waitForPressingNews(Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  pressingChanges_.wait_for(lock, stop, timeout, [this] { return pressing_.load(); });
}

uint64_t Cache::written(Resource resource, const std::string& reply) {
  return feeds_.at(resource)->written(Document{reply}.root());
}

void Cache::logRead(const std::string& podUid, std::optional<ResultDocument> document) {
  const std::scoped_lock lock{mutex_};
  observed_.logs[podUid] = std::move(document);
  notify();
}

void Cache::podsTried(const std::string& campaignUid, std::string refusal) {
  const std::scoped_lock lock{mutex_};
  auto earlier = std::exchange(observed_.admissions, {{campaignUid, std::move(refusal)}});
  for (const auto& [name, campaign] : observed_.campaigns) {
    if (!campaign.status.completed) observed_.admissions.insert(earlier.extract(campaign.meta.uid));
  }
  notify();
}

void Cache::notify() {
  changed_ = true;
  changes_.notify_all();
}

void Cache::countNewSlices() {
  if (std::exchange(hasNewSlices_, false)) countSlices(observed_.nodes, observed_.slices);
}

void Cache::deleting(Resource resource, const Meta& object) {
  const auto mark = [&](auto& objects, const std::string& key) {
    const auto found = objects.find(key);
    if (found == objects.end() || found->second.meta.version != object.version) return;
    found->second.meta.deleted = now();
  };
  const std::scoped_lock lock{mutex_};
  if (resource == Resource::Pods) mark(observed_.pods, namespace_ + "/" + object.name);
  if (resource == Resource::Jobs) mark(observed_.jobs, object.name);
  if (resource == Resource::MpiJobs) mark(observed_.mpiJobs, object.name);
  if (resource == Resource::Services) mark(observed_.services, object.name);
  if (resource == Resource::ComputeDomains) mark(observed_.computeDomains, object.name);
}

}  // namespace burnin::kube
