// Each fact is one of the host's notes, which keeps it under the run's scope and dates it.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <mortise/detail/fingerprint.hpp>

#include "memory.gen.hpp"
#include "recall.hpp"

namespace mortise::memory {
namespace {

constexpr const char* id_prefix = "fact-";
constexpr std::size_t most_named = 3;

/// From the text, so that a call which is repeated saves nothing twice.
std::string idOf(std::string_view text) {
  const std::uint64_t hash = detail::Fingerprint().add(toLower(text)).value();
  return fmt::format("{}{:010x}", id_prefix, (hash ^ (hash >> 40U)) & 0xFF'FFFF'FFFF);
}

/// The newest first.
std::vector<Fact> factsOf(const Context& context) {
  std::vector<Fact> facts;
  for (const Note& note : context.notes().list(id_prefix)) {
    const std::time_t time = std::chrono::system_clock::to_time_t(note.time);
    facts.push_back({.id = note.key,
                     .text = std::string(textField(note.value, "text")),
                     .topic = std::string(textField(note.value, "topic")),
                     .date = fmt::format("{:%Y-%m-%d %H:%M} UTC", fmt::gmtime(time))});
  }
  return facts;
}

/// The first few, a line each.
std::string listFacts(std::span<const Fact> facts) {
  std::string lines;
  for (const Fact& fact : facts.first(std::min(facts.size(), most_named))) {
    lines += fmt::format("\n{}: {}", fact.id, shorten(fact.text, 200));
  }
  return lines;
}

class Memory {
 public:
  explicit Memory(const Config& config) : max_facts_(config.max_facts) {}

  static std::vector<Hit> retrieve(const Query& query, const Context& context) {
    std::vector<Hit> hits;
    for (const Fact& fact : recall(factsOf(context), query.text, query.top)) {
      // The date is in the text, since some strategies show a model nothing else.
      hits.push_back({.id = fact.id,
                      .title = fact.topic.empty() ? "About the user" : fact.topic,
                      .text = fmt::format("{} (said {})", fact.text, fact.date)});
    }
    return hits;
  }

  std::string remember(const Remember& args, const Context& context) const {
    const std::string_view text = trim(args.fact);
    if (text.empty()) throw ToolError("the fact is blank. Give it as one sentence.");
    const std::string id = idOf(text);
    std::string topic(trim(args.topic.value_or("")));

    std::vector<Fact> others = factsOf(context);
    if (const auto same = std::ranges::find(others, id, &Fact::id); same != others.end()) {
      if (topic.empty()) topic = same->topic;
      others.erase(same);
    } else if (std::ssize(others) >= max_facts_) {
      std::ranges::reverse(others);
      throw ToolError(
          fmt::format("the memory is full, at {} facts. Forget one first. The oldest:{}",
                      others.size(), listFacts(others)));
    }
    context.notes().set(id, JsonObject{{"text", text}, {"topic", topic}});

    std::erase_if(others, [&](const Fact& other) { return !sameTopic(topic, other.topic); });
    if (others.empty()) return fmt::format("Remembered as {}.", id);
    return fmt::format("Remembered as {}. Forget any of these that is no longer true:{}", id,
                       listFacts(others));
  }

  static std::string forget(const Forget& args, const Context& context) {
    const std::string id = args.id.starts_with(id_prefix) ? args.id : id_prefix + args.id;
    const std::optional<Json> fact = context.notes().get(id);
    if (!fact) {
      throw ToolError(fmt::format(
          "no fact has the id {}. If it is not forgotten already, search the memory for its id.",
          args.id));
    }
    context.notes().erase(id);
    return fmt::format("Forgot: {}", textField(*fact, "text"));
  }

 private:
  std::int64_t max_facts_;
};

}  // namespace
}  // namespace mortise::memory

MORTISE_PLUGIN(mortise::memory::Memory)
