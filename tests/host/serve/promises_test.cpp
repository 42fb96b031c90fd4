// The promises of docs/durability.md, with every feature mixed in. MORTISE_SCENARIOS=N tries N of
// them in each of the two halves.
#include <fstream>
#include <future>

#include "base/system/file.hpp"
#include "net/http.hpp"
#include "run/later_turns.hpp"
#include "support/matchers.hpp"
#include "world.hpp"

namespace mortise::test {
namespace {

using run::PendingKind;
using run::Verdict;
using store::Status;

class Trial : public Served {
 public:
  explicit Trial(unsigned seed) : scenario_(seed), world_(scenario_, seed) {
    folder.write("ledger/plugin.toml", fmt::format(R"([plugin]
name = "ledger"
version = "1.0.0"
[[tool]]
signature = "type pay = (_: {{ item: string }}) => string;"
effect = "write"
http = {{ url = "{}", method = "POST", body = {{ item = "${{item}}" }} }})",
                                                   ledger_.url("/pay")));

    const std::string paying =
        fmt::format("[plugins.ledger]\npath = 'ledger'\napproval = '{}'\n[tools.pay]\n",
                    scenario_.needs_approval ? "ask" : "allow");
    folder.write(
        "clerk.toml",
        fmt::format("[agent]\ndescription = 'Pays.'\n[model]\nurl = '{}'\nname = 'clerk'\n{}",
                    server.url(), paying));
    configure(scenario_.through_inner_agent ? "[plugins.clerk]\nagent = 'clerk.toml'" : paying);
    set("strategy=" + scenario_.strategy);
    set("limits.steps=60");

    server.allowUnusedReplies();
    server.repeat(300, [this](const auto& asked, auto& out) { world_.answerAsModel(asked, out); });
  }

  ~Trial() override {
    service.reset();
    process.reset();
    server.stop();
  }

  const Scenario& scenario() const { return scenario_; }

  void play() {
    agent();
    startService();
    std::vector<std::future<void>> clients;
    clients.reserve(2);
    for (int turn = 0; turn < (scenario_.two_turns ? 2 : 1); ++turn) {
      clients.push_back(std::async(std::launch::async, [this, turn] { send(turn, 0); }));
    }
    // A client gives up while its first try is still under way, and again after that has ended.
    if (scenario_.retries && server.awaitRequests(1) && !scenario_.two_turns) send(0, 1);
    for (auto& client : clients) client.get();
    restartIfKilled();
    if (scenario_.retries) send(0, 2);

    const Cancellation patience = Cancellation().within(std::chrono::seconds(60));
    while (attend()) ASSERT_TRUE(patience.sleep(Duration(1))) << "the runs never came to an end";
  }

  void checkLedger() {
    EXPECT_THAT(world_.lies(), testing::IsEmpty());
    for (const std::string& item : scenario_.items) {
      EXPECT_LE(world_.payments(item), 1) << item << " was paid for twice";
      if (scenario_.needs_approval) {
        EXPECT_LE(world_.payments(item), approvals_[item]) << item << " was not approved";
      }
      EXPECT_EQ(toldAsPaid(item), world_.payments(item) > 0)
          << "what the model was told of " << item;
    }
    if (paid_when_forbidden_) {
      EXPECT_EQ(world_.payments(), *paid_when_forbidden_) << "a forbidden call ran";
    }
  }

  void checkAnswers() {
    for (const store::RunRecord& record : runs()) {
      const run::Report report = run::reportOf(record);
      if (report.status != Status::done) continue;
      EXPECT_THAT(report.answer.value_or(""), testing::EndsWith("END"))
          << "it is done, with half an answer";
      if (!scenario_.two_turns && world_.payments() > 0) {
        EXPECT_NE(report.answer, World::lazy_answer) << "that answer is from before a write";
      }
    }
  }

 private:
  void TestBody() override {}

  bool isServed() const { return scenario_.front_end >= FrontEnd::runs; }
  std::vector<store::RunRecord> runs() { return supervisor.store().list({}, 100); }

  void startService() {
    if (!isServed()) return;
    if (scenario_.kill_at == 0) {
      serve();
    } else {
      world_.aimAt(spawn().pid());
    }
  }

  void restartIfKilled() {
    if (world_.hasKilled() && !std::exchange(restarted_, true)) startService();
  }

  void command(const std::vector<std::string>& arguments) {
    Program host = startMortise(arguments);
    world_.aimAt(host.pid());
    host.finish();
  }

  /// Whatever comes of it, the store has the truth.
  void request(const std::string& path, const JsonObject& body, net::Headers headers = {}) try {
    const std::string text = writeJson(body);
    net::send({.method = "POST", .url = url + path, .headers = std::move(headers), .body = text},
              {});
  } catch (const net::TransferError&) {
    EXPECT_TRUE(world_.hasKilled());
  }

  void send(int turn, int retry) {
    const std::string input = turn == 0 ? "Pay." : "Please pay.";
    const std::string conversation = scenario_.two_turns ? "c" : "";
    switch (scenario_.front_end) {
      case FrontEnd::library:
        supervisor.start(agent(), {.input = input, .conversation = conversation});
        return;
      case FrontEnd::command_line:
        command({"run", "AGENT", input, "--json", "--conversation=c"});
        return;
      case FrontEnd::runs:
        request("/v1/runs", {{"agent", "test"}, {"input", input}, {"conversation", conversation}},
                {{"Idempotency-Key", input}});
        return;
      case FrontEnd::chat:
        request("/v1/chat/completions",
                {{"model", "test"},
                 {"conversation", conversation},
                 {"messages", JsonArray(1, JsonObject{{"role", "user"}, {"content", input}})}},
                {{"x-stainless-retry-count", std::to_string(retry)}});
        return;
      case FrontEnd::mcp:
        sendOverMcp(input);
    }
  }

  void sendOverMcp(const std::string& input) {
    const JsonObject meta{
        {"io.modelcontextprotocol/protocolVersion", "2026-07-28"},
        {"io.modelcontextprotocol/clientCapabilities", JsonObject{{"elicitation", JsonObject()}}}};
    const JsonObject params{
        {"name", "test"}, {"arguments", JsonObject{{"task", input}}}, {"_meta", meta}};
    request("/mcp", {{"jsonrpc", "2.0"}, {"id", 1}, {"method", "tools/call"}, {"params", params}},
            {{"MCP-Protocol-Version", "2026-07-28"},
             {"Mcp-Method", "tools/call"},
             {"Mcp-Name", "test"}});
  }

  /// Does one thing for one run that needs it, once all is still. False if all have ended.
  bool attend() {
    restartIfKilled();
    const std::vector<store::RunRecord> all = runs();
    if (std::ranges::count(all, Status::running, &store::RunRecord::status) > 0) return true;
    // The service would pick an interrupted run up at any moment, behind the person's back.
    auto open = std::ranges::find(all, Status::interrupted, &store::RunRecord::status);
    if (open == all.end())
      open =
          std::ranges::find_if(all, [](const auto& each) { return !run::reportOf(each).ended(); });
    if (open == all.end()) return false;

    const run::Report report = run::currentReport(supervisor.store(), *open);
    if (report.pending.empty()) {
      resume(report.run, std::nullopt);
      return true;
    }
    if (scenario_.forbids_at_a_pause && !paid_when_forbidden_) forbid();
    resume(report.run, decisionAbout(report.pending.front()));
    return true;
  }

  void forbid() {
    std::ofstream(folder.path() / (scenario_.through_inner_agent ? "clerk.toml" : "agent.toml"),
                  std::ios::app)
        << "approval = 'deny'\n";
    paid_when_forbidden_ = world_.payments();
    service ? service->reload() : startService();
  }

  /// The person looks at the ledger first.
  run::Decision decisionAbout(const run::Pending& pending) {
    const std::string item(textField(pending.arguments, "item"));
    const bool is_paid = world_.payments(item) > 0;
    if (pending.kind == PendingKind::unknown_outcome && is_paid)
      return {pending.id, Verdict::result, writeJson(Json("paid:" + item))};
    if (is_paid || (scenario_.denies_last_item && item == scenario_.items.back()))
      return {pending.id, Verdict::deny, "denied"};
    ++approvals_[item];
    return {pending.id, Verdict::approve};
  }

  void resume(const std::string& id, const std::optional<run::Decision>& decision) {
    if (scenario_.front_end == FrontEnd::library) {
      supervisor.resume(id, decision);
    } else if (scenario_.front_end == FrontEnd::command_line) {
      std::vector<std::string> arguments{"resume", id, "--json"};
      if (decision)
        arguments.insert(arguments.end(),
                         {"--id", decision->id, fmt::format("--{}", nameOf(decision->verdict))});
      if (decision && !decision->text.empty()) arguments.push_back(decision->text);
      command(arguments);
    } else {
      resumeOverHttp("/v1/runs/" + id + "/resume", decision);
    }
  }

  void resumeOverHttp(const std::string& path, const std::optional<run::Decision>& decision) {
    JsonObject body;
    if (decision) {
      body["id"] = decision->id;
      body[nameOf(decision->verdict)] =
          decision->verdict == Verdict::result ? parseJson(decision->text) : Json(true);
    }
    request(path, body);
    // A proxy sends it once more, from a client that gives no id.
    if (decision && scenario_.retries && !world_.hasKilled()) {
      body.erase("id");
      request(path, body);
    }
  }

  /// Whether any call's result says that the payment was made. One that says that nobody knows is
  /// true either way.
  bool toldAsPaid(const std::string& item) {
    bool told = false;
    for (const store::RunRecord& record : runs()) {
      for (const auto& [key, call] :
           journal::callsIn(journal::readRecords(supervisor.store(), record.id))) {
        if (call.tool != "pay" || textField(call.arguments, "item") != item) continue;
        const bool is_open = call.phase != run::CallState::Phase::finished;
        const bool unknown = is_open ? call.may_have_run : call.result.unknown;
        told |= unknown ? world_.payments(item) > 0 : call.result.ran && !call.result.failed;
      }
    }
    return told;
  }

  Scenario scenario_;
  World world_;
  HttpServer ledger_{[this](const auto& sent, auto& out) { world_.answerAsLedger(sent, out); }};
  std::map<std::string, int> approvals_;
  std::optional<int> paid_when_forbidden_;
  bool restarted_ = false;
};

class Promises : public testing::TestWithParam<unsigned> {};

TEST_P(Promises, NoWriteRunsTwiceUnaskedTheModelIsToldTheTruthAndDoneIsWhole) {
  const auto count =
      static_cast<unsigned>(std::stoul(environmentVariable("MORTISE_SCENARIOS").value_or("100")));
  for (unsigned index = 0; index < count && !HasFailure(); ++index) {
    const unsigned seed = 2 * index + GetParam();
    Trial trial(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, trial.scenario().describe()));
    trial.play();
    trial.checkLedger();
    trial.checkAnswers();
  }
}

INSTANTIATE_TEST_SUITE_P(Halves, Promises, testing::Values(0, 1));

}  // namespace
}  // namespace mortise::test
