// The commands that use an agent's retrievers with no model: search and index.
#include <algorithm>

#include <mortise/text.hpp>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal/interruption.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "run/services/searcher.hpp"

namespace mortise::cli {
namespace {

/// The retrievers that --source names, or else all of them.
std::vector<const agent::Source*> chosenSources(const agent::Agent& agent, const Options& options) {
  std::vector<std::string> names;
  std::vector<const agent::Source*> chosen;
  for (const agent::Source& source : agent.sources()) {
    names.push_back(source.name);
    if (options.sources.empty() || std::ranges::count(options.sources, source.name) > 0) {
      chosen.push_back(&source);
    }
  }
  if (names.empty()) {
    throw Error(ErrorKind::usage,
                "the agent has no retriever; add one, such as [plugins.documents]");
  }
  for (const std::string& name : options.sources) {
    if (std::ranges::count(names, name) > 0) continue;
    throw Error(ErrorKind::usage, "the agent has no retriever {}; it has {}", name,
                join(names, ", "));
  }
  return chosen;
}

void printHits(std::span<const journal::Hit> hits, const Console& console) {
  if (hits.empty()) console.tellLine(Tone::plain, "Nothing was found.");
  for (int rank = 0; const journal::Hit& hit : hits) {
    const std::string_view origin = hit.url.empty() ? hit.id : hit.url;
    console.print(fmt::format("[{}] {} ", ++rank, hit.title), Tone::strong);
    console.printLine(fmt::format("({}: {})", hit.source, origin), Tone::faint);
    console.printLine(hit.text + '\n');
  }
}

}  // namespace

int searchCommand(const Options& options, Console& console) {
  const auto agent = loadAgent(options, agent::Keys::optional);
  const auto sources = chosenSources(*agent, options);
  run::Searcher searcher(agent, options.scope.value_or(""), openStore(options), {});
  int status = exit_status::done;
  const auto search = [&](const std::string& text) {
    const journal::Retrieval found = searcher.search({text, options.top, sources});
    const bool failed = found.failures.size() == sources.size();
    if (failed) status = exit_status::failed;
    if (options.json) {
      console.printLine(encodeText(found));
    } else if (!failed) {
      printHits(found.hits, console);
    }
  };
  if (options.text != "-") {
    search(options.text);
  } else {
    while (const auto line = console.readLine()) search(*line);
  }
  return status;
}

int indexCommand(const Options& options, Console& console) {
  const auto agent = loadAgent(options, agent::Keys::optional);
  ProgressBar bar(console);
  const Interruption interruption;
  run::Controls controls{.interrupt = interruption.token()};
  if (console.errorIsTerminal() && !options.json) {
    controls.observer = [&](const run::Event& event) {
      const auto* progress = event.as<run::Progress>();
      if (progress) bar.show(progress->done, progress->total.value_or(0), progress->message);
    };
  }
  const auto sources = chosenSources(*agent, options);
  run::Searcher searcher(agent, options.scope.value_or(""), openStore(options), controls);

  JsonObject indexed;
  JsonArray failures;
  for (const agent::Source* source : sources) {
    const loader::Outcome outcome = searcher.index(*source);
    bar.clear();
    const bool has_none = outcome.status == loader::Status::unsupported;
    const std::string text = has_none ? "keeps no index" : outcome.text();
    const std::string line = source->name + ": " + text;
    if (outcome.ok() || has_none) {
      indexed[source->name] = text;
      if (!options.json) console.printLine(line);
    } else {
      failures.emplace_back(line);
      console.tellLine(Tone::bad, "mortise: " + line);
    }
  }
  if (options.json) {
    console.printLine(writeJson(JsonObject{{"indexed", indexed}, {"failures", failures}}));
  }
  return failures.empty() ? exit_status::done : exit_status::failed;
}

}  // namespace mortise::cli
