#pragma once

#include <map>

#include "evictor.h"
#include "pinhole/pointer/read.h"
#include "roller.h"
#include "support/json.h"

namespace pinhole::test {

using namespace std::chrono_literals;

/// The objects of one namespace, by kind and name.
class FakeObjects : public cluster::ObjectSource {
 public:
  struct Object {
    std::string text;
    Time arrived;
  };

  Result<void> each_object(const workload::Kind& kind, std::string_view /*ns*/, const Visit& visit) override {
    ++reads;
    for (const auto& [name, object] : objects[kind.name])
      visit(json::Document::parse(object.text)->view(), object.arrived);
    return {};
  }
  Result<void> each_event(std::string_view /*reason*/, std::string_view /*ns*/, const Visit& /*visit*/) override {
    return {};
  }

  std::map<std::string, std::map<std::string, Object>> objects;
  int reads = 0;
};

/// One namespace under a leader, with a clock that only `advance` moves. The real plan plays both webhooks.
/// JSON is written with single quotes.
class FakeCluster : public controller::ClusterAccess {
 public:
  static constexpr Time start{500'000h};

  explicit FakeCluster(std::optional<Duration> grace = 10min) : config_{.revocation_grace = grace} { restart_leader(); }

  void restart_leader() {
    roller_.emplace(*this, config_.workloads);
    evictor_.emplace(*this, config_);
    pointers_changed_ = now_;
    changed();
  }

  void set_mode(policy::Mode mode) {
    ns_.mode = mode;
    ns_.record.mode_set = now_ - 1s;  // A stored time is cut to the second.
    changed();
  }

  /// Empty `data` deletes it.
  void write_pointer(const std::string& name, const std::string& data) {
    std::shared_ptr<pointer::Pointer> next;
    if (!data.empty()) {
      const auto object = parse(
          text::cat("{'metadata':{'name':'", name, "','labels':{'pinhole.dev/active':'v1'}},'data':{", data, "}}"));
      next = std::make_shared<pointer::Pointer>(pointer::read_pointer(object.view(), "shop"));
      next->written = now_;
    }
    if (const auto stored = pointers_->find(name)) {
      if (auto withdrawal = pointer::withdrawal_by(*stored, next.get(), now_))
        ns_.withdrawals.push_back(pointer::read_withdrawals(pointer::write_withdrawals({&*withdrawal, 1})).at(0));
    }
    pointers_ = std::make_shared<const pointer::PointerSet>(pointers_->with(name, next));
    pointers_changed_ = now_;
    changed();
  }

  void protect_every_secret() { ns_.protected_secrets.emplace_back("*"); }

  void open_secrets() {
    ns_.protected_secrets.clear();
    changed();
  }

  /// The object as the mutator leaves it now.
  std::string admit(const std::string& kind, const std::string& object) const {
    const auto parsed = parse(object);
    const workload::PodTemplate pod(kind_named(kind), parsed.view());
    return json::Text(projection::Plan(pod, state()).mutation().patch.applied_to(parsed.view())->view()).str();
  }

  void store(const std::string& kind, const std::string& object) {
    const auto parsed = parse(object);
    listed.objects[kind][std::string(parsed["metadata"]["name"].string())] = {json::Text(parsed.view()).str(), now_};
    changed();
  }

  void create(const std::string& kind, const std::string& object) { store(kind, admit(kind, object)); }

  /// Sets the value at a JSON Pointer.
  void edit(const std::string& kind, const std::string& name, const std::string& path, const json::Text& value) {
    json::Patch patch;
    patch.add(path, value);
    auto& text = listed.objects[kind].at(name).text;
    text = json::Text(patch.applied_to(json::Document::parse(text)->view())->view()).str();
    changed();
  }

  void remove_pod(const std::string& name) {
    listed.objects["Pod"].erase(name);
    changed();
  }

  /// Runs each pass that falls due: after a change, or at the time that the last one asked for.
  void advance(Duration duration) {
    const auto end = now_ + duration;
    for (int passes = 0; next_pass_ && *next_pass_ <= end; ++passes) {
      REQUIRE(passes < 5000);
      now_ = std::max(now_, *std::exchange(next_pass_, std::nullopt));
      if (!watches_stalled) watched_.objects = listed.objects;
      for (const auto& time : {roller_->pass("shop").time(), evictor_->pass("shop").time()}) {
        if (time) next_pass_ = std::min(next_pass_.value_or(*time), *time);
      }
    }
    now_ = end;
  }

  std::vector<std::string> messages(std::string_view reason) const {
    std::vector<std::string> found;
    for (const auto& event : events) {
      if (event.reason == reason) found.push_back(event.message);
    }
    return found;
  }
  std::size_t withdrawals() const { return ns_.withdrawals.size(); }

  Time now() override { return now_; }
  controller::WatchedState watched_state(const std::string& /*ns*/) override { return {state(), pointers_changed_}; }
  cluster::ObjectSource& watched_objects() override { return watched_; }
  void stop_watching(const std::string& /*ns*/) override {}
  Result<projection::NamespaceState> listed_state(const std::string& /*ns*/) override { return state(); }
  cluster::ObjectSource& listed_objects() override { return listed; }
  void write_each(std::size_t count, const std::function<void(std::size_t)>& write) override {
    for (std::size_t index = 0; index < count; ++index) write(index);
  }

  Result<json::Document> roll(const std::string& /*ns*/, const workload::Kind& kind, const std::string& name) override {
    ++roll_requests;
    if (roll_error) return tl::unexpected(*roll_error);
    auto& text = listed.objects[kind.name].at(name).text;
    text = admit(kind.name, text);
    edit(kind.name, name, "/metadata/generation", parse(text)["metadata"]["generation"].integer().value_or(0) + 1);
    edit(kind.name, name, "/metadata/annotations",
         json::Object{{workload::roll_annotation, text::format_micro_time(now_)}});
    return parse(text);
  }

  Result<controller::Eviction> evict(const std::string& /*ns*/, const controller::EvictionRequest& request) override {
    ++eviction_requests;
    if (!listed.objects["Pod"].contains(request.pod)) return tl::unexpected(Error{"not found", 404});
    if (request.dry_run || eviction_answer != controller::Eviction::done) return eviction_answer;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(request.termination_grace);
    evicted += text::cat(evicted.empty() ? "" : " ", request.pod);
    last_termination_grace = seconds.count();
    terminate(request.pod, seconds);
    return controller::Eviction::done;
  }

  void terminate(const std::string& pod, std::chrono::seconds grace) {
    edit("Pod", pod, "/metadata/deletionTimestamp", text::format_time(now_ + grace));
    edit("Pod", pod, "/metadata/deletionGracePeriodSeconds", grace.count());
  }

  Result<void> enrol(const std::string& /*ns*/, const policy::Enrolment& enrolment) override {
    ns_.enrolled = true;
    std::ranges::copy(enrolment.secrets, std::back_inserter(ns_.protected_secrets));
    ns_.recorded_secrets = ns_.protected_secrets;
    return {};
  }
  Result<void> forget_withdrawals(const std::string& /*ns*/, const std::vector<pointer::Withdrawal>& done) override {
    std::erase_if(ns_.withdrawals, [&](const auto& each) { return std::ranges::count(done, each) > 0; });
    changed();
    return {};
  }
  Result<void> prune_untrusted(const std::string& /*ns*/, const workload::Kinds& /*kinds*/) override {
    ++untrusted_prunes;
    return {};
  }
  void record_action(const std::string& /*ns*/, const controller::Event& event) override { events.push_back(event); }
  Result<Time> record_warning(const std::string& /*ns*/, const controller::Event& event) override {
    events.push_back(event);
    return now_;
  }

  void add_withdrawal(pointer::Withdrawal withdrawal) {
    ns_.withdrawals.push_back(std::move(withdrawal));
    changed();
  }

  void add_untrusted(std::string_view uid) {
    ns_.untrusted.add(uid, now_);
    changed();
  }

  FakeObjects listed;
  bool watches_stalled = false;  ///< Those of workloads and Pods.
  std::optional<Error> roll_error;
  Result<controller::Eviction> eviction_answer = controller::Eviction::done;

  std::vector<controller::Event> events;
  std::string evicted;  ///< The Pods' names, in order.
  std::int64_t last_termination_grace = 0;
  int untrusted_prunes = 0;
  int roll_requests = 0;
  int eviction_requests = 0;

 private:
  void changed() { next_pass_ = now_; }
  projection::NamespaceState state() const { return {std::make_shared<const policy::Namespace>(ns_), pointers_}; }
  const workload::Kind& kind_named(const std::string& name) const {
    return *std::ranges::find(config_.workloads.all(), name, &workload::Kind::name);
  }

  policy::Config config_;
  Time now_ = start;
  std::optional<Time> next_pass_;
  policy::Namespace ns_;
  pointer::PointerSetRef pointers_ = std::make_shared<const pointer::PointerSet>();
  Time pointers_changed_;
  FakeObjects watched_;
  std::optional<controller::Roller> roller_;
  std::optional<controller::Evictor> evictor_;
};

inline constexpr std::string_view whole_secret = "'envFrom':[{'secretRef':{'name':'db'}}]";

inline std::string key_reference(std::string_view key, std::string_view secret = "db") {
  return text::cat("'env':[{'name':'X','valueFrom':{'secretKeyRef':{'name':'", secret, "','key':'", key, "'}}}]");
}

/// A grant pointer's data. Lines are separated by spaces.
inline std::string granting(std::string_view lines, std::string_view selector = "app=web") {
  return text::cat("'selector':'", selector, "','grants':'", text::join(text::split(lines, ' '), "\\n"), "'");
}

/// A file pointer's data.
inline std::string projecting(std::string_view keys, std::string_view secret = "files") {
  return text::cat("'secret':'", secret, "','items':'", text::join(text::split(keys, ' '), "\\n"), "'");
}

/// Selected by app=web, and bound to the file pointer `mailer` if it takes nothing by itself.
inline std::string pod_labels(std::string_view takes) {
  return takes.empty() ? "'labels':{'app':'web','pinhole.dev/pointer':'mailer'}" : "'labels':{'app':'web'}";
}

inline std::string pod_spec(std::string_view takes) {
  return text::cat("'spec':{'terminationGracePeriodSeconds':30,'containers':[{'name':'app'", takes.empty() ? "" : ",",
                   takes, "}]}");
}

/// Named web.
inline std::string workload_object(std::string_view takes = whole_secret, std::string_view more_spec = "'replicas':2") {
  return text::cat("{'metadata':{'name':'web','uid':'web','generation':1},'spec':{", more_spec,
                   ",'template':{'metadata':{", pod_labels(takes), "},", pod_spec(takes), "}}}");
}

/// Ready. `owner` is an apiVersion and a kind, of a workload named web.
inline std::string pod_object(Time created, std::string_view name, std::string_view takes = whole_secret,
                              std::string_view owner = "") {
  const auto parts = text::split(owner, ' ');
  const auto owners = owner.empty()
                          ? ""
                          : text::cat("'ownerReferences':[{'controller':true,'name':'web','uid':'web','apiVersion':'",
                                      parts[0], "','kind':'", parts[1], "'}],");
  return text::cat("{'metadata':{'name':'", name, "','uid':'", name, "','creationTimestamp':'",
                   text::format_time(created), "',", owners, pod_labels(takes), "},", pod_spec(takes),
                   ",'status':{'phase':'Running','conditions':[{'type':'Ready','status':'True'}]}}");
}

}  // namespace pinhole::test
