// Long work in a window of 16,000 tokens. Each model is a function of its request alone, and its
// summaries hold no fact, so whatever it gets right is owed to the host. A token is four bytes.

#include <fmt/format.h>
#include <sys/resource.h>

#include <mortise/host.hpp>
#include <mortise/text.hpp>

#include "support.hpp"

namespace mortise::bench {
namespace {

constexpr std::size_t window_tokens = 16'000;
constexpr int order_count = 300;
constexpr int fact_count = 60;

/// What a model is shown.
struct View {
  std::string text;        ///< of all messages
  std::string last_said;   ///< by the model
  std::string last_heard;  ///< all that came after that

  explicit View(const Json& request) {
    for (const Json& message : arrayField(request, "messages")) {
      const std::string content = std::string(textField(message, "content")) + '\n';
      text += content;
      if (textField(message, "role") == "assistant") {
        last_said = content;
        last_heard.clear();
      } else {
        last_heard += content;
      }
    }
  }
};

/// The word that follows the last `before` in `text`. Empty if there is none, or if a cut ends it.
std::string wordAfter(std::string_view text, std::string_view before) {
  const std::size_t at = text.rfind(before);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + before.size());
  const std::size_t end = text.find_first_of(" \",.\n");
  return end == std::string_view::npos || text[end] == '\n' ? "" : std::string(text.substr(0, end));
}

std::int64_t numberAfter(std::string_view text, std::string_view before) {
  const std::string word = wordAfter(text, before);
  return word.empty() ? 0 : std::stoll(word);
}

JsonObject callTo(std::string_view name, JsonObject arguments) {
  return {{"name", name}, {"arguments", std::move(arguments)}};
}

Json replyOf(const std::string& text, JsonArray calls) {
  return JsonObject{{"text", text}, {"calls", std::move(calls)}};
}

/// The calls that lead to `wanted` in the result of `call`: first the host's list, then that
/// result.
JsonArray lookUp(const View& view, const std::string& call, const std::string& wanted) {
  const std::size_t at = view.text.rfind(' ' + call);
  const std::size_t start = at == std::string::npos ? at : view.text.rfind('r', at);
  const std::string id = at == std::string::npos ? "r0" : view.text.substr(start, at - start);
  return JsonArray(1, callTo("readResult", {{"id", id}, {"find", id == "r0" ? call : wanted}}));
}

class World {
 public:
  World(const std::string& strategy, std::function<Json(const View&)> model)
      : host_((folder_.path() / "runs.db").string()) {
    addTools();
    host_.addModel("own", [this, model = std::move(model)](const Json& request, Context& context) {
      const Json facts = parseJson(context.request("context", JsonObject())->at(0).data);
      const Json reply =
          field(facts, "purpose") == "summary" ? Json("Work was done.") : model(View(request));
      const std::size_t asked = writeJson(request).size() / 4;
      if (asked > window_tokens) throw ToolError("the request is larger than the window");
      tokens += asked + writeJson(reply).size() / 4;
      ++requests;
      return reply;
    });
    agent_ = host_.loadText(fmt::format(R"(
        model = {{ url = "program", name = "own", context_tokens = {} }}
        strategy = {{ name = "{}" }}
        limits = {{ steps = 10000, tool_calls = 10000, tool_calls_per_step = 10 }})",
                                        window_tokens, strategy));
  }

  std::string ask(const std::string& input) {
    const Report report = agent_->run(input, {.conversation = "bench"});
    if (report.status != "done") throw std::runtime_error(writeJson(report.json));
    return report.answer;
  }

  static std::string secretOf(std::int64_t number) {
    return fmt::format("k{:x}", number * 2'654'435'761 % 16'777'213);
  }
  static std::int64_t priceOf(std::string_view id) {
    return 100 + std::stoll(std::string(id.substr(1)), nullptr, 16) % 9000;
  }

  std::size_t tokens = 0;
  std::size_t requests = 0;

 private:
  void addTools() {
    const ToolOptions reads{.effect = "read"};
    host_.addTool(
        "type listOrders = () => { n: integer, id: string }[];",
        [](const Json& /*arguments*/) {
          JsonArray orders;
          for (int n = 0; n < order_count; ++n)
            orders.push_back(JsonObject{{"n", n}, {"id", secretOf(n)}});
          return Json(std::move(orders));
        },
        reads);
    host_.addTool(
        "type getOrder = (_: { id: string }) => { notes: string, cents: integer, status: string };",
        [](const Json& arguments) {
          return Json(JsonObject{{"notes", std::string(400, '.')},
                                 {"cents", priceOf(textField(arguments, "id"))},
                                 {"status", "late"}});
        },
        reads);
    host_.addTool(
        "type getPage = (_: { n: integer, bytes: integer }) => string;",
        [](const Json& arguments) {
          const std::int64_t n = *integerField(arguments, "n");
          const std::string filler(static_cast<std::size_t>(*integerField(arguments, "bytes") / 2),
                                   '.');
          return fmt::format("{0} Fact {1} is {2}. {0}", filler, n, secretOf(n));
        },
        reads);
  }

  test::TempFolder folder_;
  Host host_;
  std::optional<Agent> agent_;
};

/// It takes ten orders at a time, and notes its running total in each reply.
Json addByHand(const View& view) {
  if (view.last_said.empty())
    return replyOf("Done 0, sum 0.", JsonArray(1, callTo("listOrders", {})));
  std::int64_t done = numberAfter(view.last_said, "Done ");
  std::int64_t sum = numberAfter(view.last_said, "sum ");
  for (const std::string_view line : split(view.last_heard, '\n')) {
    const std::int64_t cents = numberAfter(line, R"("cents":)");
    sum += cents;
    done += cents != 0 ? 1 : 0;
  }
  if (done == order_count) return Json(std::to_string(sum));
  JsonArray calls;
  for (std::int64_t n = done; n < done + 10; ++n) {
    const std::string id = wordAfter(view.text, fmt::format(R"("n":{},"id":")", n));
    if (id.empty()) break;
    calls.push_back(callTo("getOrder", {{"id", id}}));
  }
  if (calls.empty())
    calls = lookUp(view, "listOrders({})",
                   fmt::format(R"("n":{},)", std::min<std::int64_t>(done + 5, order_count - 1)));
  return replyOf(fmt::format("Done {}, sum {}.", done, sum), std::move(calls));
}

Json addByProgram(const View& view) {
  if (!view.last_said.empty()) return Json(trim(view.last_heard));
  return replyOf("One program will do.", JsonArray(1, callTo("runCode", {{"code", R"(
      const orders = await functions.listOrders();
      const details = await Promise.all(orders.map(({ id }) => functions.getOrder({ id })));
      return details.reduce((sum, order) => sum + order.cents, 0);)"}})));
}

void measureTotal(const std::string& strategy, std::function<Json(const View&)> model) {
  std::int64_t expected = 0;
  for (int n = 0; n < order_count; ++n) expected += World::priceOf(World::secretOf(n));
  World world(strategy, std::move(model));
  const std::string total = world.ask("What do all the orders come to?");
  if (total != std::to_string(expected))
    throw std::runtime_error(fmt::format("{} is not {}", total, expected));
  fmt::print("{} orders under {}: the right total, in {} requests and {} tokens\n", order_count,
             strategy, world.requests, world.tokens);
}

/// It reads `pages` pages, and after that answers questions about them.
Json readAndRecall(const View& view, std::int64_t pages, std::int64_t bytes) {
  if (const std::string asked = wordAfter(view.text, "Recall "); !asked.empty()) {
    const std::string before = fmt::format("Fact {} is ", asked);
    if (const std::string fact = wordAfter(view.text, before); !fact.empty()) return Json(fact);
    return replyOf("I will look.",
                   lookUp(view, fmt::format(R"(getPage({{"n":{},)", asked), before));
  }
  const std::int64_t next = numberAfter(view.last_said, "Page ") + 1;
  if (next > pages) return "Read.";
  return replyOf(fmt::format("Page {}.", next),
                 JsonArray(1, callTo("getPage", {{"n", next}, {"bytes", bytes}})));
}

void measureRecall() {
  World world("tools", [](const View& view) { return readAndRecall(view, fact_count, 8000); });
  world.ask("Read the pages.");
  int right = 0;
  for (int n = 1; n <= fact_count; ++n)
    right += world.ask(fmt::format("Recall {}.", n)) == World::secretOf(n) ? 1 : 0;
  fmt::print("{} of {} facts recalled in later turns\n", right, fact_count);
}

void measureSteps(std::int64_t steps) {
  World world("tools", [steps](const View& view) { return readAndRecall(view, steps, 100'000); });
  const std::clock_t began = std::clock();
  world.ask("Read the pages.");
  const double ms = 1000.0 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} steps with results of 100 KB: {:.2f} ms of CPU a step, {} MiB at most\n", steps,
             ms / static_cast<double>(steps), usage.ru_maxrss / 1024);
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  using namespace mortise::bench;
  return runBenchmark(count, arguments, {{"steps", "5000"}}, [](const Flags& flags) {
    measureTotal("tools", addByHand);
    measureTotal("code", addByProgram);
    measureRecall();
    const std::int64_t steps = std::stoll(flags.at("steps"));
    measureSteps(steps / 10);
    measureSteps(steps);
  });
}
