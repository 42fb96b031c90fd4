#include "model/apis/chat_calls.hpp"

#include <ranges>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "model/apis/api_error.hpp"

namespace mortise::model {

void ChatCalls::Nesting::follow(std::string_view more) {
  for (const char c : more) {
    if (escaped_) {
      escaped_ = false;
    } else if (in_string_) {
      escaped_ = c == '\\';
      in_string_ = c != '"';
    } else if (c == '"') {
      in_string_ = true;
    } else if (c == '{') {
      opened_ = true;
      ++depth_;
    } else if (c == '}') {
      --depth_;
    }
  }
}

void ChatCalls::add(const JsonArray& fragments, bool whole) {
  for (const Json& json : fragments) {
    const Json& function = field(json, "function");
    const Json& arguments = field(function, "arguments");
    const std::string written =
        arguments.is_string() || arguments.is_null() ? "" : writeJson(arguments);
    const Fragment fragment{
        .index = integerField(json, "index"),
        .id = textField(json, "id"),
        .name = textField(function, "name"),
        .arguments = arguments.is_string() ? textField(function, "arguments") : written};

    const bool listed_apart =
        &json != fragments.data() && !fragment.index && !fragment.name.empty();
    Partial* partial = whole || listed_apart ? nullptr : continuedBy(fragment);
    if (partial == nullptr || startsAnother(*partial, fragment)) partial = &open(fragment, partial);
    extend(*partial, fragment);
    if (const JsonObject& extra = objectField(json, "extra_content"); !extra.empty()) {
      partial->call.provider["extra_content"] = extra;
    }
  }
}

std::vector<ToolCall> ChatCalls::take() {
  std::vector<ToolCall> calls;
  for (Partial& partial : partials_) {
    ToolCall& call = partial.call;
    if (!call.name.empty() || !call.arguments.empty()) calls.push_back(std::move(call));
  }
  return calls;
}

/// The latest call with the fragment's index and id, or else with its index.
ChatCalls::Partial* ChatCalls::continuedBy(const Fragment& fragment) {
  Partial* latest = nullptr;
  for (Partial& partial : std::views::reverse(partials_)) {
    if (fragment.index && partial.index && fragment.index != partial.index) continue;
    if (fragment.id.empty() || fragment.id == partial.call.id) return &partial;
    if (latest == nullptr) latest = &partial;
  }
  return latest;
}

ChatCalls::Partial& ChatCalls::open(const Fragment& fragment, const Partial* previous) {
  if (partials_.size() == max_calls_in_reply) {
    throw ApiError(ApiErrorKind::permanent,
                   fmt::format("the reply has more than {} calls", max_calls_in_reply));
  }
  Partial partial{.index = fragment.index};
  if (previous != nullptr && previous->named_again && fragment.name.empty()) {
    partial.call.name = previous->call.name;
  }
  return partials_.emplace_back(std::move(partial));
}

bool ChatCalls::startsAnother(const Partial& partial, const Fragment& fragment) {
  const ToolCall& call = partial.call;
  const bool named = !fragment.name.empty();
  if (!fragment.id.empty() && !call.id.empty() && fragment.id != call.id) {
    // Some servers make up an id for every piece of the arguments.
    return named || partial.nesting.closed();
  }
  if (!partial.nesting.closed()) return false;
  if (named && fragment.name != call.name) return true;
  if (!fragment.id.empty() && fragment.arguments == call.arguments) return false;
  return (named || partial.named_again) && trim(fragment.arguments).starts_with('{');
}

void ChatCalls::extend(Partial& partial, const Fragment& fragment) {
  ToolCall& call = partial.call;
  if (call.id.empty()) call.id = fragment.id;
  if (fragment.name != call.name) call.name += fragment.name;
  if (partial.nesting.closed()) {
    if (!fragment.name.empty()) partial.named_again = true;
    if (fragment.arguments == call.arguments) return;  // the whole call once more, at the end
    if (call.arguments == "{}" && fragment.arguments.starts_with('{')) call.arguments.clear();
  }
  call.arguments += fragment.arguments;
  partial.nesting.follow(fragment.arguments);
}

}  // namespace mortise::model
