#include "support/agent_fixture.hpp"

#include <fstream>

#include <mortise/text.hpp>

namespace mortise::test {

AgentFixture::AgentFixture()
    : supervisor(store::openStore(folder.path() / "store.db")),
      program{.folder = folder.path(),
              .environment = {{"MORTISE_STORE", folder.path() / "store.db"},
                              {"XDG_CACHE_HOME", folder.path() / "cache"},
                              {"XDG_STATE_HOME", folder.path() / "state"},
                              {"BROWSER", "true"},
                              {"NO_COLOR", "1"},
                              {"TERM", "xterm"}}},
      manifest_(folder.path() / "agent.toml") {
  ::setenv("XDG_CACHE_HOME", (folder.path() / "cache").c_str(), 1);
  ::setenv("XDG_STATE_HOME", (folder.path() / "state").c_str(), 1);
  configure(fmt::format(R"([agent]
name = "test"
instructions = "Help the user."
[model]
url = "{}"
name = "main")",
                        server.url()));
}

void AgentFixture::configure(std::string_view toml) {
  std::ofstream(folder.path() / "agent.toml", std::ios::app) << toml << '\n';
  restart();
}

void AgentFixture::useShipped(const std::string& name) {
  manifest_ = sourceDir() / "manifests" / name;
  set("model.url=" + server.url());
}

void AgentFixture::set(std::string assignment) {
  overrides_.push_back(std::move(assignment));
  restart();
}

void AgentFixture::useFixture(const std::string& name) {
  configure(fmt::format("[plugins.{}]\npath = '{}'", name,
                        (buildDir() / "tests/plugins" / name).string()));
}

void AgentFixture::useProbe() {
  useFixture("probe");
  set("plugins.probe.config.log=" + (folder.path() / "probe.log").string());
}

const agent::AgentPtr& AgentFixture::agent() {
  if (!agent_) {
    agent_ = agent::Agent::load(manifest::readAgentSource(manifest_, overrides_));
  }
  return agent_;
}

run::Report AgentFixture::run(std::string input) {
  request.input = std::move(input);
  return supervisor.start(agent(), request, controls);
}

run::Report AgentFixture::callTool(std::string tool, std::string arguments) {
  run::Request one_call = request;
  one_call.tool = std::move(tool);
  one_call.input = std::move(arguments);
  return supervisor.start(agent(), one_call, controls);
}

std::string AgentFixture::resultOf(std::string tool, std::string arguments) {
  const run::Report report = callTool(std::move(tool), std::move(arguments));
  EXPECT_THAT(report, hasStatus(store::Status::done));
  return report.answer.value_or("");
}

std::string AgentFixture::errorOf(std::string tool, std::string arguments) {
  const run::Report report = callTool(std::move(tool), std::move(arguments));
  EXPECT_THAT(report, hasStatus(store::Status::failed));
  return report.error ? report.error->message : "";
}

run::Report AgentFixture::decide(const run::Report& paused, run::Verdict verdict,
                                 std::string text) {
  const run::Decision decision{paused.pending.at(0).id, verdict, std::move(text), "tester"};
  return supervisor.resume(paused.run, decision, controls);
}

// NOLINTNEXTLINE(readability-make-member-function-const): reading is no const use of a store
std::vector<Json> AgentFixture::entries(const run::Report& report, std::string_view kind) {
  std::vector<Json> bodies;
  for (const store::Entry& entry : supervisor.store().entries(report.run)) {
    if (entry.kind == kind) bodies.push_back(journal::bodyOf(entry));
  }
  return bodies;
}

std::vector<Json> AgentFixture::probeLog() const {
  const std::string log = readFile(folder.path() / "probe.log");
  return Finished{.out = log.substr(0, log.rfind('\n') + 1)}.jsonLines();
}

std::vector<std::string> AgentFixture::ran() const {
  std::vector<std::string> calls;
  for (const Json& line : probeLog()) {
    if (!findField(line, "tool")) continue;
    calls.push_back(
        fmt::format("{} {}", textField(line, "tool"), writeJson(field(line, "arguments"))));
  }
  return calls;
}

std::vector<std::string> AgentFixture::queries() const {
  std::vector<std::string> texts;
  for (const Json& line : probeLog()) {
    if (findField(line, "query")) texts.emplace_back(textField(line, "query"));
  }
  return texts;
}

Finished AgentFixture::mortise(const std::vector<std::string>& arguments, std::string_view input) {
  return startMortise(arguments).finish(input);
}

Program AgentFixture::startMortise(const std::vector<std::string>& arguments, bool terminal) {
  std::vector<std::string> command{buildDir() / "bin/mortise"};
  for (const std::string& argument : arguments) {
    if (argument != "AGENT") {
      command.push_back(argument);
      continue;
    }
    command.push_back(manifest_);
    for (const std::string& assignment : overrides_) command.push_back("--set=" + assignment);
  }
  ProgramOptions options = program;
  options.terminal = terminal;
  return Program(command, options);
}

testing::Matcher<const run::Report&> hasStatus(store::Status status) {
  return testing::ResultOf([](const run::Report& report) { return nameOf(report.status); },
                           nameOf(status));
}

}  // namespace mortise::test

void mortise::run::PrintTo(const Report& report, std::ostream* out) {
  *out << writeJson(toJson(report));
}
