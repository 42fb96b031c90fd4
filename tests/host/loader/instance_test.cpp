#include "loader/instance.hpp"

#include <future>

#include "loader/basic_services.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::loader {
namespace {

using test::says;
using testing::ElementsAre;

using InstanceTest = test::AgentFixture;

TEST_F(InstanceTest, CallsDoNotOverlapUnlessThePluginAllowsIt) {
  useFixture("puppet");
  const test::ScriptedCall block{"block", R"({"ms": 30})"};
  server.script({test::calls({block, block, block}), test::say("ok")});
  run();
  EXPECT_THAT(server.last().results(), ElementsAre("1", "1", "1"));
}

TEST_F(InstanceTest, ACallBehindAnAbandonedOneFailsAtOnceAndNamesTheCure) {
  useFixture("puppet");
  configure("[tools.block]\ntimeout = '20ms'");
  EXPECT_THAT(errorOf("block", R"({"ms": 60000})"), says("timed out after 20ms"));
  EXPECT_THAT(errorOf("flaky"), says("was not run", "isolation = \"process\""));
}

/// Hangs until it is told to return, and says when it is destroyed.
class Hanging final : public Plugin {
 public:
  Hanging(std::future<void> release, std::shared_ptr<std::atomic<bool>> destroyed)
      : release_(std::move(release)), destroyed_(std::move(destroyed)) {}
  ~Hanging() override { *destroyed_ = true; }

  Outcome invoke(std::string_view /*operation*/, std::string_view /*json*/,
                 Services& /*services*/) override {
    release_.wait();
    return Outcome::ofText("late");
  }

 private:
  std::future<void> release_;
  std::shared_ptr<std::atomic<bool>> destroyed_;
};

TEST(Instance, OutlivesItsOwnerWhileACallHangsAndServesAgainOnceItReturns) {
  std::promise<void> release;
  const auto destroyed = std::make_shared<std::atomic<bool>>(false);
  auto instance = std::make_shared<Instance>(
      "hanging", std::make_unique<Hanging>(release.get_future(), destroyed), false);
  const Outcome outcome = instance->call(instance->acquirePermit({.timeout = Duration(1)}, {}),
                                         "call", "{}", std::make_shared<BasicServices>("hanging"),
                                         Cancellation().within(Duration(1)));
  EXPECT_EQ(outcome.status, Status::lost);
  EXPECT_FALSE(instance->acquirePermit({}, {}));

  const std::weak_ptr<Instance> watched = std::exchange(instance, nullptr);
  EXPECT_FALSE(*destroyed);
  instance = watched.lock();
  release.set_value();
  EXPECT_TRUE(test::eventually([&] { return static_cast<bool>(instance->acquirePermit({}, {})); }));
  instance.reset();
  EXPECT_TRUE(test::eventually([&] { return destroyed->load(); }));
}

TEST_F(InstanceTest, APluginInCReadsItsArgumentsThroughTheHost) {
  configure(
      fmt::format("[plugins.dates]\npath = '{}'", (test::buildDir() / "examples/dates").string()));
  EXPECT_EQ(resultOf("daysBetween", R"({"from": "2024-02-01", "to": "2024-03-01"})"), "29");
}

}  // namespace
}  // namespace mortise::loader
