#include "run/effects/task.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "model/transcript/step.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

std::string paragraphs(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) model::appendParagraph(text, part);
  return text;
}

template <typename Item, typename Name>
std::vector<const Item*> choose(std::vector<const Item*> items,
                                const std::optional<abi::Names>& patterns, Name name_of,
                                std::string_view what) {
  if (!patterns) return items;
  const auto matches = [&](const std::string& pattern, const Item* item) {
    return agent::matchesPattern(pattern, std::invoke(name_of, item));
  };
  for (const std::string& pattern : *patterns) {
    if (std::ranges::any_of(items, std::bind_front(matches, pattern))) continue;
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const Item* item : items) names.push_back(std::invoke(name_of, item));
    throw Error(ErrorKind::usage, "there is no {} {} here{}", what, pattern,
                suggestion(pattern, names));
  }
  std::erase_if(items, [&](const Item* item) {
    return std::ranges::none_of(*patterns,
                                [&](const std::string& pattern) { return matches(pattern, item); });
  });
  return items;
}

}  // namespace

Task Task::whole(const Bindings& bindings, const Conversation& conversation, std::string text) {
  Task task{.bindings = &bindings, .conversation = &conversation, .text = std::move(text)};
  task.tools = &task.agent().allTools();
  for (const agent::Source& source : task.agent().sources()) task.sources.push_back(&source);
  return task;
}

Task Task::narrowed(const abi::RunItem& item, std::string item_key) const {
  if (depth >= agent::max_strategy_depth) {
    throw Error(ErrorKind::usage, "strategies are nested more than {} deep", depth);
  }
  Task task = *this;
  if (item.task) task.text = *item.task;
  task.instructions = paragraphs({instructions, item.instructions});
  task.role = item.model.value_or(role);
  task.hints_to_user |= item.hints == "user";
  task.sources = chooseSources(item.sources);
  std::vector<const agent::Tool*> chosen = chooseTools(item.tools);
  // Leaving a source out also takes its search tool away.
  std::erase_if(chosen, [&](const agent::Tool* tool) {
    return tool->kind == agent::ToolKind::search &&
           std::ranges::count(task.sources, tool->owner, &agent::Source::name) == 0;
  });
  task.tools = &agent().offer(chosen);
  task.answers_run = answers_run && item.final;
  task.key = std::move(item_key);
  ++task.depth;
  return task;
}

std::vector<const agent::Tool*> Task::chooseTools(const std::optional<abi::Names>& names) const {
  return choose(tools->tools(), names, &agent::Tool::name, "tool");
}

std::vector<const agent::Source*> Task::chooseSources(
    const std::optional<abi::Names>& names) const {
  return choose(sources, names, &agent::Source::name, "source");
}

Chat Task::openChat(const abi::TranscriptOptions& options) const {
  const std::string_view added = options.instructions;
  const bool in_user_message = hints_to_user || options.hints == "user";
  const std::string_view before_task = in_user_message ? added : "";
  const std::string_view in_system = in_user_message ? "" : added;

  if (options.from == "blank") {
    Chat chat{model::Transcript(std::string(in_system))};
    chat.shortlist = shortlist;
    chat.policies = bindings->policies();
    const std::string first = paragraphs({before_task, options.task.value_or("")});
    if (!first.empty()) chat.transcript.addTask(first);
    return chat;
  }

  const std::string none;
  const bool answers = answers_run && options.typed;
  const types::TypePtr type = answers ? agent().manifest().output : nullptr;
  Chat chat{.transcript = model::Transcript(
                paragraphs({bindings->instructions(), in_user_message ? none : instructions,
                            in_system, type ? messages::askForType(*type) : ""})),
            .answer_type = type,
            .answers_run = answers,
            .shortlist = shortlist,
            .policies = bindings->policies(),
            .listens = true};
  chat.turns = addConversation(*conversation, agent().allTools(), chat.transcript);
  chat.transcript.addTask(paragraphs(
      {in_user_message ? instructions : none, before_task, options.task.value_or(text)}));
  if (attached) attached->addTo(chat.transcript);
  if (has_cuts) chat.transcript.noteHandle(true);
  return chat;
}

}  // namespace mortise::run
