#include "world.hpp"

#include <csignal>

#include <sys/syscall.h>
#include <unistd.h>

namespace mortise::test {
namespace {

int below(int bound, std::mt19937& random) {
  return std::uniform_int_distribution(0, bound - 1)(random);
}

std::string drawStrategy(int depth, std::mt19937& random) {
  const int kind = depth == 0 ? below(2, random) : below(9, random);
  if (kind == 0) return "{ name = 'tools' }";
  if (kind == 1) return "{ name = 'react', checkpoints = false }";

  const std::string inner = drawStrategy(depth - 1, random);
  if (kind <= 3) return fmt::format("{{ name = 'plan', fallback = {} }}", inner);
  if (kind <= 5) {
    return fmt::format(
        "{{ name = 'reflect', criteria = 'Pay.', lessons = false, retry = '{}', strategy = {} }}",
        kind == 4 ? "revise" : "restart", inner);
  }
  if (kind == 6)
    return fmt::format(
        "{{ name = 'router', routes = [{{ name = 'only', when = 'always', strategy = {} }}] }}",
        inner);
  if (kind == 7)
    return fmt::format("{{ name = 'branch', angles = ['paying'], strategy = {} }}", inner);
  return fmt::format(
      "{{ name = 'workflow', steps = [{{ id = 'all', task = '${{input}}', strategy = {} }}] }}",
      inner);
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

ScriptedCall paymentFor(const std::string& item, bool through_agent) {
  if (through_agent) return {"clerk", writeJson(JsonObject{{"task", item}})};
  return {"pay", writeJson(JsonObject{{"item", item}})};
}

}  // namespace

Scenario::Scenario(unsigned seed) {
  std::mt19937 random(seed);
  const auto one_in = [&](int count) { return below(count, random) == 0; };
  strategy = drawStrategy(2, random);
  front_end = static_cast<FrontEnd>(below(5, random));
  items = one_in(2) ? std::vector<std::string>{"apple"} : std::vector<std::string>{"apple", "pear"};
  through_inner_agent = one_in(4);
  needs_approval = one_in(3);
  denies_last_item = needs_approval && one_in(3);
  forbids_at_a_pause = one_in(5);
  two_turns = front_end != FrontEnd::mcp && one_in(3);
  retries = (front_end == FrontEnd::runs || front_end == FrontEnd::chat) && one_in(2);
  lazy_draft = one_in(4);
  failing_plans = below(3, random);
  failing_verdicts = below(3, random);
  faults = below(4, random);
  kill_at = front_end != FrontEnd::library && one_in(3) ? 1 + below(8, random) : 0;
}

std::string Scenario::describe() const {
  return fmt::format(
      "{}; front end {}, {} items, inner agent {}, approval {}, denies {}, forbids {}, two turns "
      "{}, "
      "retries {}, lazy {}, {} failing plans, {} failing verdicts, {} faults, kill at {}",
      strategy, static_cast<int>(front_end), items.size(), through_inner_agent, needs_approval,
      denies_last_item, forbids_at_a_pause, two_turns, retries, lazy_draft, failing_plans,
      failing_verdicts, faults, kill_at);
}

void World::answerAsModel(const ModelRequest& asked, HttpResponder& out) {
  std::unique_lock lock(mutex_);
  killsNow();
  const ModelReply answer = faultsNow(0.1) ? faultOfModel() : replyTo(asked);
  lock.unlock();
  answer(asked, out);
}

void World::answerAsLedger(const HttpRequest& sent, HttpResponder& out) {
  const std::string item(textField(parseJson(sent.body), "item"));
  const std::scoped_lock lock(mutex_);
  const bool killed = killsNow();
  const int fault = faultsNow(0.4) ? 1 + below(3, random_) : 0;
  if (fault == 1) {
    out.answer(429, "Not now.");
    return;
  }

  // After any other fault, it is a toss whether the payment was made.
  if ((fault == 0 && !killed) || below(3, random_) != 0) ledger_.push_back(item);
  if (fault == 0 && !killed) out.answer(200, "paid:" + item, {{"Content-Type", "text/plain"}});
  if (fault == 2) out.answer(500 + 2 * below(3, random_), "Something broke.");
}

// A descriptor, unlike an id, cannot come to mean another process.
void World::aimAt(pid_t host) {
  const std::scoped_lock lock(mutex_);
  victim_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, host, 0)));
}

bool World::hasKilled() const {
  const std::scoped_lock lock(mutex_);
  return killed_;
}

int World::payments(const std::string& item) const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(item.empty() ? std::ssize(ledger_) : std::ranges::count(ledger_, item));
}

std::vector<std::string> World::lies() const {
  const std::scoped_lock lock(mutex_);
  return lies_;
}

bool World::killsNow() {
  if (++events_ != scenario_.kill_at || !victim_) return false;
  killed_ = ::syscall(SYS_pidfd_send_signal, victim_.get(), SIGKILL, nullptr, 0) == 0;
  return killed_;
}

bool World::faultsNow(double chance) {
  return std::bernoulli_distribution(chance)(random_) && scenario_.faults-- > 0;
}

ModelReply World::faultOfModel() {
  const std::array faults{say(""),
                          refuse(503, "Busy."),
                          refuse(503, "Busy.", "", {{"Retry-After", "600"}}),
                          refuse(400, "No."),
                          reply({.text = "All is paid, unless", .finish = "length"}),
                          reply({.text = "All is paid, unless", .finish = "content_filter"})};
  return faults.at(below(std::ssize(faults), random_));
}

ModelReply World::replyTo(const ModelRequest& asked) {
  const std::string format = writeJson(field(asked.body, "response_format"));
  if (has(format, R"("route")")) return say(R"({"route": "only"})");
  if (has(format, R"("pass")")) {
    // Each verdict is worse than the one before, which tempts a strategy to go back.
    const int left = scenario_.failing_verdicts--;
    return say(writeJson(JsonObject{{"pass", left <= 0}, {"score", left <= 0 ? 1 : left / 10.0}}));
  }

  const std::vector<std::string> unpaid = unpaidIn(asked);
  if (has(format, R"("steps")")) return planFor(unpaid);
  const bool is_clerk = textField(asked.body, "model") == "clerk";
  if (unpaid.empty() || asked.tools().empty()) {
    return say((is_clerk ? join(asked.results(), " ") : "That is all.") + " END");
  }
  if (!is_clerk && ledger_.empty() && std::exchange(scenario_.lazy_draft, false))
    return say(std::string(lazy_answer));

  std::vector<ScriptedCall> made;
  made.reserve(unpaid.size());
  for (const std::string& item : unpaid)
    made.push_back(paymentFor(item, scenario_.through_inner_agent && !is_clerk));
  made.resize(1 + below(static_cast<int>(made.size()), random_));
  return calls(made);
}

ModelReply World::planFor(const std::vector<std::string>& unpaid) {
  JsonArray steps;
  JsonArray ids;
  const auto add = [&](const ScriptedCall& call, const JsonArray& needs) {
    const std::string id = fmt::format("s{}", ++step_ids_);
    steps.push_back(JsonObject{{"id", id},
                               {"task", "Do it."},
                               {"needs", needs},
                               {"tool", call.name},
                               {"arguments", parseJson(call.arguments)}});
    ids.emplace_back(id);
  };
  for (const std::string& item : unpaid) add(paymentFor(item, scenario_.through_inner_agent), {});
  add(scenario_.failing_plans-- > 0 ? ScriptedCall{"fail", R"({"message": "No."})"}
                                    : ScriptedCall{"tick"},
      JsonArray(ids));
  return say(writeJson(JsonObject{{"steps", steps}}));
}

/// The model heeds only the results of calls, and tries again unless one of those tells it not to.
/// What a planner or a reviser is told in prose is lost on it.
std::vector<std::string> World::unpaidIn(const ModelRequest& asked) {
  std::vector<std::string> unpaid = scenario_.items;
  if (textField(asked.body, "model") == "clerk") {
    std::erase_if(unpaid, [&](const std::string& item) { return !has(asked.text(), item); });
  }

  std::map<std::string_view, std::string_view> arguments;  // by the call's id
  for (const Json& message : asked.messages()) {
    for (const Json& call : arrayField(message, "tool_calls")) {
      arguments[textField(call, "id")] = textField(field(call, "function"), "arguments");
    }
    if (textField(message, "role") != "tool") continue;

    const std::string_view result = textField(message, "content");
    const bool settles = has(result, "paid:") || has(result, "unknown") || has(result, "denied") ||
                         has(result, "not allow") || has(result, "limit");
    for (const std::string& item : scenario_.items) {
      if (has(result, "paid:" + item) && std::ranges::count(ledger_, item) == 0)
        lies_.emplace_back(result);
      if (settles && has(arguments[textField(message, "tool_call_id")], item))
        std::erase(unpaid, item);
    }
  }
  return unpaid;
}

}  // namespace mortise::test
