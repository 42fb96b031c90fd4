// Retrieval-augmented generation (Lewis et al., 2020): search, keep what bears on the question, and
// answer from that alone, with citations.
#include <algorithm>

#include <mortise/describe.hpp>
#include <mortise/language.hpp>
#include <mortise/markers.hpp>

#include "citations.hpp"
#include "rag.gen.hpp"

namespace {

using Hits = std::vector<mortise::Hit>;

constexpr int max_corrections = 2;

std::string label(std::size_t number) {
  return "[" + std::to_string(number) + "] ";
}

bool isChinese(std::string_view text) {
  while (!text.empty()) {
    const mortise::Character next = mortise::firstCharacter(text);
    if (next.code >= U'一' && next.code <= U'鿿') return true;
    text.remove_prefix(next.size);
  }
  return false;
}

/// A question such as "Why?" has too few words to judge by, so it keeps all its hits.
void dropIrrelevant(Hits& hits, std::string_view question) {
  if (mortise::terms(question).size() < 2) return;
  std::erase_if(hits, [&](const mortise::Hit& hit) {
    return mortise::matchingSentences(hit.title + "\n\n" + hit.text, question).empty();
  });
}

/// Numbers the hits, and cuts each to its share of the budget. What one leaves, the next may use.
std::string passages(const Hits& hits, std::string_view query, std::size_t budget) {
  std::vector<std::string> texts;
  for (const mortise::Hit& hit : hits) {
    const std::size_t share = budget / (hits.size() - texts.size());
    const std::string text = mortise::markedExcerpt(hit.text, query, share);
    budget -= std::min(text.size(), share);
    texts.push_back(label(texts.size() + 1) + mortise::shorten(hit.title, 200) + "\n" + text);
  }
  return mortise::join(texts, "\n\n");
}

std::string withReferences(const std::string& answer, const Hits& hits) {
  std::string references;
  for (const std::size_t number : citedNumbers(answer)) {
    references += "\n" + label(number);
    if (number == 0 || number > hits.size()) {
      references += "(no such source)";
      continue;
    }
    const mortise::Hit& hit = hits[number - 1];
    references += hit.title + " (" + (hit.url.empty() ? hit.source + ": " + hit.id : hit.url) + ")";
  }
  return references.empty() ? answer : answer + "\n" + references;
}

class Rag {
 public:
  Rag(const mortise::Run& run, const Options& options, const mortise::Prompts& prompts)
      : run_(run), options_(options), prompts_(prompts) {}

  mortise::Answer answer() const {
    const std::string question =
        run_.followsUp() ? queryFrom("follow_up") : std::string(run_.task());
    Hits hits = search(question).hits;
    dropIrrelevant(hits, question);
    if (!hits.empty()) return answerFrom(hits, question);

    // These hits need share no word with the query, since a retriever may match by meaning.
    const std::string query = queryFrom("rewrite");
    const mortise::Retrieval second = search(query);
    if (!second.hits.empty()) return answerFrom(second.hits, question + "\n" + query);
    return {.text = prompts_.fill(isChinese(run_.task()) ? "unknown_zh" : "unknown",
                                  {{"failures", mortise::join(second.failures, "; ")}}),
            .unconfirmed = !second.failures.empty()};
  }

 private:
  /// The host asks the sources at once, merges their hits and drops the duplicates.
  mortise::Retrieval search(const std::string& query) const {
    return run_.retrieve({.query = query, .top = options_.top, .sources = options_.sources});
  }

  /// The model sees the conversation so far. If it gives no query, the task serves as one.
  std::string queryFrom(std::string_view prompt) const {
    const mortise::Transcript chat = prompts_.transcript(
        {.task = prompts_.fill(prompt, {{"question", run_.task()}}), .typed = false});
    const mortise::Marker query_label = {{"search query", "query", "查询"}};
    const std::string reply = run_.complete(chat, {.model = options_.model}).text;
    const std::string query = mortise::readSections(reply, {&query_label}).back().line();
    run_.step("rewrite", query);
    return query.empty() ? std::string(run_.task()) : query;
  }

  mortise::Answer answerFrom(const Hits& hits, std::string_view query) const {
    const std::string task = prompts_.fill(
        "question",
        {{"sources", passages(hits, query, options_.max_bytes)}, {"question", run_.task()}});
    const mortise::Transcript chat = prompts_.transcript(
        {.instructions = prompts_.fill("instructions"), .task = task, .typed = false});
    for (int corrections = 0;; ++corrections) {
      const std::string text(mortise::trim(run_.complete(chat, {.model = options_.model}).text));
      const std::set<std::size_t> cited = citedNumbers(text);
      const auto wrong = std::ranges::find_if(
          cited, [&](std::size_t number) { return number == 0 || number > hits.size(); });
      if (wrong == cited.end() || corrections == max_corrections) {
        return {.text = withReferences(text, hits), .unconfirmed = wrong != cited.end()};
      }
      run_.step("verdict", label(*wrong) + "is not among the sources");
      chat.append(mortise::Role::user,
                  prompts_.fill("bad_citation", {{"number", std::to_string(*wrong)},
                                                 {"count", std::to_string(hits.size())}}));
    }
  }

  const mortise::Run& run_;
  const Options& options_;
  const mortise::Prompts& prompts_;
};

mortise::Answer answerFromSources(mortise::Run& run, const Options& options,
                                  const mortise::Prompts& prompts) {
  return Rag(run, options, prompts).answer();
}

void checkOptions(const Options& options, mortise::Check& check) {
  if (check.sources.empty()) {
    check.faults.emplace_back().message = "rag needs a retriever, such as [plugins.documents]";
  }
  mortise::checkPatterns(options.sources, check.sources, {"sources"}, check);
}

}  // namespace

MORTISE_STRATEGY(answerFromSources, checkOptions)
