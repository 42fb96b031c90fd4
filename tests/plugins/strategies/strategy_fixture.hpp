#pragma once

#include <mortise/text.hpp>

#include "support/agent_fixture.hpp"

namespace mortise::test {

/// An agent with the probe, whose retriever finds what it is told to.
class StrategyFixture : public AgentFixture {
 public:
  /// `toml` is the rest of [strategy], and any tables after it.
  void use(std::string_view name, std::string_view toml = {}) {
    useProbe();
    configure(fmt::format("[strategy]\nname = '{}'\n{}", name, toml));
  }

  /// Adds a hit for exactly this query.
  void knows(std::string_view query, std::string_view title, std::string_view text) {
    configure(fmt::format("[[plugins.probe.config.hits.{0}]]\nid = {1}\ntitle = {1}\ntext = {2}",
                          writeJson(Json(query)), writeJson(Json(title)), writeJson(Json(text))));
  }

  /// A text of some kilobytes, with `sentence` near its end.
  static std::string buried(const std::string& sentence) {
    return join(std::vector<std::string>(400, "It ran poems."), " ") + ' ' + sentence + " So long.";
  }

  std::string modelOf(std::size_t number) const {
    return std::string(textField(server.request(number).body, "model"));
  }

  std::string sent(std::size_t number) const { return server.request(number).text(); }

  /// The texts of the steps of one kind that the strategies emitted.
  std::vector<std::string> steps(const run::Report& report, std::string_view kind) {
    std::vector<std::string> texts;
    for (const Json& step : entries(report, "step")) {
      if (textField(step, "kind") == kind) texts.emplace_back(textField(step, "text"));
    }
    return texts;
  }

  /// Decides in what is like a new process.
  run::Report decideLater(const run::Report& paused, run::Verdict verdict, std::string text = {}) {
    restart();
    return decide(paused, verdict, std::move(text));
  }

  void expectReplays(const run::Report& report) {
    const std::vector<std::string> calls = ran();
    EXPECT_EQ(run::toJson(supervisor.replay(report.run)), run::toJson(report));
    EXPECT_EQ(ran(), calls);
  }

  std::string faults() {
    try {
      agent();
    } catch (const Error& error) {
      return error.what();
    }
    return "it loads";
  }
};

}  // namespace mortise::test
