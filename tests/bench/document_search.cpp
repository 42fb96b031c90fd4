// How long the `documents` retriever takes to index, to open and to search, on generated passages.
// Words follow Zipf's law, and a query is six words of one passage, the commonest words included.
#include <fstream>
#include <random>

#include <sys/resource.h>

#include <mortise/text.hpp>

#include "run/services/searcher.hpp"
#include "support.hpp"
#include "support/files.hpp"

namespace mortise::bench {
namespace {

constexpr std::size_t vocabulary = 200'000;
constexpr std::size_t words_per_passage = 100;
constexpr std::size_t words_per_query = 6;
constexpr std::size_t query_count = 500;

class Prose {
 public:
  explicit Prose(unsigned seed)
      : random_(seed),
        ranks_(vocabulary, 0, vocabulary, [](double rank) { return 1 / (rank + 0.5); }) {}

  std::vector<std::string> words(std::size_t count) {
    std::vector<std::string> drawn(count);
    for (std::string& word : drawn) {
      for (std::size_t rank = ranks_(random_) + 1; rank > 0; rank /= 60) {
        word += {"bdfgklmnprtv"[rank % 12], "aeiou"[rank / 12 % 5]};
      }
    }
    return drawn;
  }

 private:
  std::mt19937 random_;
  std::discrete_distribution<std::size_t> ranks_;
};

struct Question {
  std::string text;
  std::string answer;  ///< the id of the passage that it was taken from
};

std::vector<Question> writeCorpus(const std::filesystem::path& folder, std::size_t passages,
                                  std::size_t per_file) {
  create_directory(folder);
  Prose prose(1);
  std::vector<Question> questions;
  std::ofstream file;
  for (std::size_t number = 0; number < passages; ++number) {
    const std::string id = std::to_string(number);
    if (number % per_file == 0) file = std::ofstream(folder / (id + ".jsonl"));
    std::vector<std::string> words = prose.words(words_per_passage);
    const JsonObject record{
        {"id", id}, {"title", join(prose.words(3), " ")}, {"text", join(words, " ")}};
    file << writeJson(record) << '\n';
    words.resize(words_per_query);
    if (questions.size() * passages <= number * query_count)
      questions.push_back({join(words, " "), id});
  }
  return questions;
}

agent::AgentPtr documentsAgent(const std::filesystem::path& folder) {
  const std::string toml = fmt::format(R"(
    model = {{ api = "scripted", replies = [{{ text = "" }}] }}
    strategy.path = "lib/mortise/plugins/tools"
    [plugins.documents]
    path = "lib/mortise/plugins/documents"
    config = {{ paths = ['{0}/corpus'], index = '{0}/index' }})",
                                       folder.native());
  return agent::Agent::load({.name = "bench.toml", .folder = test::buildDir(), .text = toml});
}

double millisecondsSince(Clock::time_point began) {
  return std::chrono::duration<double, std::milli>(Clock::now() - began).count();
}

void measureIndexing(const std::filesystem::path& folder) {
  const auto began = Clock::now();
  const auto agent = documentsAgent(folder);
  const loader::Outcome outcome =
      run::Searcher(agent, "", store::openStore("memory"), {}).index(agent->sources().front());
  if (!outcome.ok()) throw std::runtime_error(outcome.text());
  fmt::print("{}\nindexing       {:8.1f} s\n", outcome.text(), millisecondsSince(began) / 1000);
}

void measureSearching(const std::filesystem::path& folder, const std::vector<Question>& questions) {
  auto began = Clock::now();
  const auto agent = documentsAgent(folder);
  run::Searcher searcher(agent, "", store::openStore("memory"), {});
  std::vector<double> times;
  std::size_t found = 0;
  for (const Question& question : questions) {
    const journal::Retrieval result =
        searcher.search({question.text, 10, {agent->sources().data()}});
    times.push_back(millisecondsSince(std::exchange(began, Clock::now())));
    for (const journal::Hit& hit : result.hits) {
      if (hit.id == question.answer) ++found;
    }
  }
  fmt::print("open + search  {:8.1f} ms\n", times.front());
  std::ranges::sort(times);
  fmt::print("median search  {:8.1f} ms\n", times[times.size() / 2]);
  fmt::print("95th centile   {:8.1f} ms\n", times[times.size() * 95 / 100]);
  fmt::print("in the top 10  {:8} of {}\n", found, questions.size());
}

void measureDocuments(const Flags& flags) {
  const test::TempFolder folder;
  const auto questions =
      writeCorpus(folder.path() / "corpus", std::max(1UL, std::stoul(flags.at("--passages"))),
                  std::max(1UL, std::stoul(flags.at("--per-file"))));
  measureIndexing(folder.path());
  measureSearching(folder.path(), questions);

  std::uintmax_t on_disk = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path() / "index")) {
    on_disk += file.file_size();
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("peak memory    {:8} MiB\non disk        {:8} MiB\n", usage.ru_maxrss / 1024,
             on_disk / mebibyte);
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  return mortise::bench::runBenchmark(count, arguments,
                                      {{"--passages", "100000"}, {"--per-file", "100"}},
                                      mortise::bench::measureDocuments);
}
