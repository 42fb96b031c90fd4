// A host that is killed at one boundary of its store: dying_host STORE MANIFEST BOUNDARY [approve]
//
// It starts a run if the store has none, and otherwise resumes it. Boundaries are counted from 1,
// and there is one just before and one just after each write.
#include <atomic>
#include <csignal>

#include "run/supervisor/supervisor.hpp"
#include "support/forwarding_store.hpp"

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
  void release(store::Status status, const std::string& outcome,
               const store::Parting& parting) override {
    const Write write;
    real_->release(status, outcome, parting);
  }
  std::size_t postCount() const override { return real_->postCount(); }
  std::stop_token cancelRequested() const override { return real_->cancelRequested(); }

 private:
  std::unique_ptr<Claim> real_;
};

class DyingStore final : public store::ForwardingStore {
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

 private:
  Store& real() const override { return *real_; }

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
