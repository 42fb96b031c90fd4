// How long an agent with `--tools` tools takes to load, and to select some for a task. The tools
// are made up, with about as many words as those of real servers. `--agent` measures a manifest
// instead.
#include <random>

#include "support.hpp"
#include "support/files.hpp"

namespace mortise::bench {
namespace {

constexpr int tools_in_plugin = 500;
constexpr int queries = 200;

/// Made-up words, of which a few are common and most are rare.
class Babble {
 public:
  std::string word() {
    std::string text;
    for (auto rank = static_cast<int>(std::pow(20'000, share_(random_))) + 400; rank > 0;
         rank /= 50) {
      text += "bdfgklmnpt"[rank % 10];
      text += "aeiou"[rank / 10 % 5];
    }
    return text;
  }

  std::string sentence(int words) {
    std::string text = word();
    while (--words > 0) text += ' ' + word();
    return text + '.';
  }

 private:
  std::mt19937 random_;
  std::uniform_real_distribution<double> share_;
};

std::string toolTable(int number, Babble& babble) {
  std::string parameters;
  for (const std::string_view type : {"string", "integer", "boolean", R"("up" | "down")"}) {
    parameters += fmt::format("  // {}\n", babble.sentence(10));
    parameters += fmt::format("  {}{}?: {},\n", babble.word(), parameters.size(), type);
  }
  const std::string description = babble.sentence(20);
  return fmt::format(
      "[[tool]]\nexternal = true\nsignature = '''\n// {}\ntype {}_{} = (_: {{\n{}}}) => "
      "string;'''\n",
      description, babble.word(), number, parameters);
}

std::filesystem::path writeAgent(const test::TempFolder& folder, int tools, Babble& babble) {
  std::string agent = fmt::format(
      "[model]\napi = 'scripted'\nreplies = [{{ text = 'ok' }}]\n"
      "[limits]\nwhen_over = 'select'\n[strategy]\npath = '{}'\n",
      (test::buildDir() / "lib/mortise/plugins/tools").string());
  for (int first = 0; first < tools; first += tools_in_plugin) {
    std::string plugin = "[plugin]\nname = 'made-up'\nversion = '1.0.0'\n";
    for (int number = first; number < std::min(tools, first + tools_in_plugin); ++number) {
      plugin += toolTable(number, babble);
    }
    folder.write(fmt::format("p{}/plugin.toml", first), plugin);
    agent += fmt::format("[plugins.p{0}]\npath = 'p{0}'\n", first);
  }
  folder.write("agent.toml", agent);
  return folder.path() / "agent.toml";
}

void measureSelection(const Flags& flags) {
  const test::TempFolder folder;
  Babble babble;
  std::filesystem::path file = flags.at("--agent");
  if (file.empty()) file = writeAgent(folder, std::stoi(flags.at("--tools")), babble);

  auto began = Clock::now();
  const auto agent =
      agent::Agent::load(manifest::readAgentSource(file, {}), {agent::Keys::optional});
  const agent::Offer& all = agent->allTools();
  const Duration loading = since(began);

  const auto select = [&](const std::string& task) {
    agent::Shortlist shortlist(agent->toolIndex().rank(all, task, agent->maxOffered(), {}));
    if (shortlist.choose(all, agent->maxOffered()).tools().size() < 2) {
      throw std::runtime_error("nothing was selected for: " + task);
    }
  };
  const auto task = [&](std::size_t number) {
    return all.tools()[number % (all.tools().size() - 1)]->signature.description;
  };
  select(task(0));
  const Duration ready = since(began);

  began = Clock::now();
  for (std::size_t number = 0; number < queries; ++number) select(task(number));
  fmt::print("{} tools: loaded in {} ms, first selection made at {} ms, then {:.2f} ms each\n",
             all.tools().size() - 1, loading.count(), ready.count(),
             static_cast<double>(since(began).count()) / queries);
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  return mortise::bench::runBenchmark(count, arguments, {{"--tools", "5000"}, {"--agent", ""}},
                                      mortise::bench::measureSelection);
}
