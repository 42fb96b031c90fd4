// A host that is killed at one boundary of its store: dying_host STORE MANIFEST BOUNDARY [approve]
//
// It starts a run if the store has none, and otherwise resumes it. Boundaries are counted from 1,
// and there is one just before and one just after each write.
#include <atomic>
#include <csignal>

#include "run/supervisor/supervisor.hpp"

namespace mortise::test {
namespace {

using store::Claim;
using store::Entry;

std::atomic<int> boundaries_left;

/// Marks both sides of a write.
struct Write {
  Write() { pass(); }
  ~Write() { pass(); }
  Write(const Write&) = delete;
  Write& operator=(const Write&) = delete;

  static void pass() {
    if (--boundaries_left == 0) std::raise(SIGKILL);
  }
};

class DyingClaim final : public Claim {
 public:
  explicit DyingClaim(std::unique_ptr<Claim> real) : real_(std::move(real)) {}

  void append(std::span<const Entry> entries, store::Durability durability,
              std::span<const store::Charge> charges) override {
    const Write write;
    real_->append(entries, durability, charges);
  }
  void release(store::Status status, const std::string& outcome) override {
    const Write write;
    real_->release(status, outcome);
  }
  std::stop_token cancelRequested() const override { return real_->cancelRequested(); }

 private:
  std::unique_ptr<Claim> real_;
};

class DyingStore final : public store::Store {
 public:
  explicit DyingStore(const std::string& location) : real_(store::openStore(location)) {}

  std::unique_ptr<Claim> create(const store::NewRun& run,
                                std::span<const store::Charge> charges) override {
    const Write write;
    return std::make_unique<DyingClaim>(real_->create(run, charges));
  }
  std::unique_ptr<Claim> claim(const store::RunRecord& seen,
                               std::span<const Entry> entries) override {
    const Write write;
    return std::make_unique<DyingClaim>(real_->claim(seen, entries));
  }

  bool requestCancel(const std::string& id) override { return real_->requestCancel(id); }
  std::optional<store::RunRecord> find(const std::string& id) override { return real_->find(id); }
  std::vector<store::RunRecord> list(const store::RunFilter& filter, std::size_t most) override {
    return real_->list(filter, most);
  }
  std::vector<Entry> entries(const std::string& id, std::size_t skipped) override {
    return real_->entries(id, skipped);
  }
  store::Watch watch(const std::string& id, std::function<void()> changed) override {
    return real_->watch(id, std::move(changed));
  }
  store::Forgotten forget(const store::RunFilter& filter, const std::stop_token& hurry) override {
    return real_->forget(filter, hurry);
  }
  store::MeterReading readMeter(const std::string& scope, const std::string& meter) override {
    return real_->readMeter(scope, meter);
  }
  std::optional<store::Note> note(const store::NoteSpace& space, const std::string& key) override {
    return real_->note(space, key);
  }
  std::vector<store::Note> notes(const store::NoteSpace& space, const std::string& prefix,
                                 std::size_t most, std::size_t most_bytes) override {
    return real_->notes(space, prefix, most, most_bytes);
  }
  void setNote(const store::NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value) override {
    real_->setNote(space, key, value);
  }

 private:
  std::unique_ptr<Store> real_;
};

void work(const std::vector<std::string>& arguments) {
  boundaries_left = std::stoi(arguments.at(3));
  run::Supervisor supervisor(std::make_shared<DyingStore>(arguments.at(1)));
  const auto runs = supervisor.store().list({}, 1);
  if (runs.empty()) {
    const auto source = manifest::readAgentSource(arguments.at(2), {});
    supervisor.start(agent::Agent::load(source), {.input = "Go."});
  } else if (arguments.size() > 4) {
    supervisor.resume(runs.front().id, run::Decision{.verdict = run::Verdict::approve});
  } else {
    supervisor.resume(runs.front().id, std::nullopt);
  }
}

}  // namespace
}  // namespace mortise::test

int main(int count, char** arguments) {
  mortise::test::work({arguments, arguments + count});
}
