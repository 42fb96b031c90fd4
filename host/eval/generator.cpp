#include "eval/generator.hpp"

#include <algorithm>
#include <deque>

#include <mortise/markers.hpp>
#include <mortise/text.hpp>

#include "eval/assistant.hpp"
#include "run/services/searcher.hpp"

namespace mortise::eval {
namespace {

constexpr std::size_t tries_for_each = 3;
constexpr std::size_t max_passage_bytes = 1200;
constexpr std::int64_t hits_for_each_search = 10;

constexpr std::string_view writing_instructions =
    "You write test questions that need several passages. First write a chain of simple questions, "
    "one for each numbered passage, in order. Copy each short answer from its passage. Each "
    "question after the first names the answer before it. Then join the chain into one question "
    "whose answer is the last of the chain. It must name none of the answers, and must make sense "
    "to someone who has not seen the passages. Write in the language of the passages.\n\n"
    "For example, the chain \"Who founded Orvell Bicycles?\" (Mira Tessel) and \"Where was Mira "
    "Tessel born?\" (Halbrook) gives \"Where was the founder of Orvell Bicycles born?\"";

using journal::Hit;
using Path = std::vector<Hit>;

std::string passageOf(const Hit& hit) {
  return fmt::format("{}\n{}", hit.title, cutUtf8(hit.text, max_passage_bytes));
}

bool mentions(std::string_view text, std::string_view name) {
  return !trim(name).empty() &&
         answerMatches({.answers = {std::string(name)}}, text, Method::contains);
}

/// A retriever can only be searched, so this finds its passages by searching for those it has seen.
class PassageWalker {
 public:
  PassageWalker(const Generation& generation, const std::shared_ptr<store::Store>& notes,
                const std::stop_token& interrupt)
      : searcher_(generation.agent, generation.scope, notes, {.interrupt = interrupt}) {
    for (const agent::Source& source : generation.agent->sources()) sources_.push_back(&source);
  }

  /// Each new passage that it finds is also queued as the start of a path.
  std::vector<Hit> search(const std::string& text) {
    std::vector<Hit> hits = searcher_.search({text, hits_for_each_search, sources_}).hits;
    for (const Hit& hit : hits) {
      if (seen_.insert(digestOf(passageOf(hit))).second) starts_.push_back(hit);
    }
    return hits;
  }

  /// Empty once every passage has been a start.
  Path nextPath(std::size_t length) {
    while (!starts_.empty()) {
      Path path{std::move(starts_.front())};
      starts_.pop_front();
      while (path.size() < length && extend(path)) continue;
      if (path.size() == length) return path;
    }
    return {};
  }

 private:
  /// Adds a passage of another document to `path`, preferably one whose title the last passage
  /// mentions. Returns false if there is none.
  bool extend(Path& path) {
    const std::vector<Hit> hits = search(passageOf(path.back()));
    Path others;
    std::ranges::copy_if(hits, std::back_inserter(others), [&](const Hit& hit) {
      return std::ranges::none_of(path, [&](const Hit& taken) { return taken.id == hit.id; });
    });
    if (others.empty()) return false;
    const auto linked = std::ranges::find_if(
        others, [&](const Hit& hit) { return mentions(path.back().text, hit.title); });
    path.push_back(linked == others.end() ? others.front() : *linked);
    return true;
  }

  run::Searcher searcher_;
  std::vector<const agent::Source*> sources_;
  std::deque<Hit> starts_;
  std::set<std::string> seen_;
};

std::string numberedPassages(const Path& path) {
  std::vector<std::string> passages;
  for (const Hit& hit : path) {
    passages.push_back(fmt::format("Passage {}: {}", passages.size() + 1, passageOf(hit)));
  }
  return join(passages, "\n\n");
}

/// Whether each answer is in its passage and leads to the next hop, and the question gives none
/// away.
bool isSoundChain(const Json& draft, const Path& path) {
  const std::string_view question = textField(draft, "question");
  const JsonArray& chain = arrayField(draft, "chain");
  for (std::size_t hop = 0; hop < chain.size(); ++hop) {
    const std::string_view answer = textField(chain[hop], "answer");
    if (!mentions(passageOf(path[hop]), answer) || mentions(question, answer)) return false;
    if (hop + 1 < chain.size() && !mentions(textField(chain[hop + 1], "question"), answer)) {
      return false;
    }
  }
  return !trim(question).empty();
}

JsonObject draftRecord(const Json& draft, const Path& path, const std::string& model) {
  JsonArray chain = arrayField(draft, "chain");
  for (std::size_t hop = 0; hop < chain.size(); ++hop) {
    chain[hop].as_object()["document"] = path[hop].id;
    chain[hop].as_object()["passage"] = passageOf(path[hop]);
  }
  return {{"id", fmt::format("draft-{}", digestOf(textField(draft, "question")))},
          {"question", field(draft, "question")},
          {"answers", JsonArray(1, field(chain.back(), "answer"))},
          {"label", draft_label},
          {"model", model},
          {"chain", chain}};
}

agent::AgentPtr loadWriter(const Generation& generation) {
  return loadAssistant(
      {.name = "writer",
       .roles = {"writer"},
       .instructions = std::string(writing_instructions),
       .output = fmt::format("{{\n/** @minItems {0} @maxItems {0} */\n"
                             "chain: {{ question: string, answer: string }}[], question: string }}",
                             generation.hops)},
      generation.agent->manifest().source);
}

void findStarts(const Generation& generation, PassageWalker& walker) {
  const manifest::AgentManifest& manifest = generation.agent->manifest();
  if (generation.agent->sources().empty()) {
    throw Error(ErrorKind::usage, "--generate needs a retriever, such as [plugins.documents]");
  }
  for (const std::string& topic : generation.topics) {
    if (!walker.search(topic).empty()) continue;
    throw Error(ErrorKind::usage, "the retrievers have nothing on --topic {}", topic);
  }
  const std::string purpose =
      join({manifest.name, manifest.description, manifest.instructions}, " ");
  if (generation.topics.empty() && walker.search(purpose).empty()) {
    throw Error(ErrorKind::usage, "say where to start: --topic, and words that the documents have");
  }
}

}  // namespace

std::size_t generateQuestions(const Generation& generation,
                              const std::shared_ptr<store::Store>& notes,
                              const std::stop_token& interrupt,
                              const std::function<void(const JsonObject&)>& keep) {
  PassageWalker walker(generation, notes, interrupt);
  findStarts(generation, walker);
  const agent::AgentPtr writer = loadWriter(generation);
  run::Supervisor supervisor(store::openStore("memory"));

  std::set<std::string> kept;
  std::size_t tries = 0;
  for (; kept.size() < generation.count && tries < tries_for_each * generation.count; ++tries) {
    const Path path = walker.nextPath(generation.hops);
    if (path.empty()) break;
    const run::Report report =
        supervisor.start(writer, {.input = numberedPassages(path)}, {.interrupt = interrupt});
    if (report.status == store::Status::limit) continue;  // it never gave the type
    if (report.error) throw Error(report.error->kind, "{}", report.error->message);

    const Json& draft = report.output.value();
    if (isSoundChain(draft, path) && kept.insert(comparable(textField(draft, "question"))).second) {
      keep(draftRecord(draft, path, modelNameOf(*writer)));
    }
  }
  return tries;
}

}  // namespace mortise::eval
