#include "model/protocol/envelope.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "model/protocol/reply_text.hpp"
#include "types/validate/repair.hpp"

namespace mortise::model {
namespace {

/// A server's penalty on repetition can push a model to put a stray quote beside a name.
std::string_view withoutQuotes(std::string_view name) {
  constexpr std::string_view stray = "'\"` ";
  name.remove_prefix(std::min(name.size(), name.find_first_not_of(stray)));
  return name.substr(0, name.find_last_not_of(stray) + 1);
}

enum class Similarity {
  different,
  fewer_arguments,  ///< the same call with some, but not all, of its arguments left out
  same,
};

Similarity similarityOf(const ToolCall& earlier, const ToolCall& call) {
  if (withoutNamespace(earlier.name) != withoutNamespace(call.name)) return Similarity::different;
  const Json before = tryParseJson(earlier.arguments).value_or(nullptr);
  const Json now = tryParseJson(call.arguments).value_or(nullptr);
  if (!now.is_object()) return Similarity::different;
  if (sameJson(before, now)) return Similarity::same;
  // A call with no arguments may well undo the earlier one, as when it clears a setting.
  const auto was_given = [&](const auto& member) {
    return sameJson(field(before, member.key()), member.value());
  };
  const bool fewer = !now.get_object().empty() && std::ranges::all_of(now.get_object(), was_given);
  return fewer ? Similarity::fewer_arguments : Similarity::different;
}

bool isRepeat(const ToolCall& call, const Transcript& transcript, const Request& request) {
  const std::size_t latest = transcript.size() - 1;
  const bool reads = request.onlyReads(call.name);
  // A read may give something new once another step has come between.
  const std::size_t after = reads && latest > 0 ? latest - 1 : 0;
  for (std::size_t index = latest; index > std::max(after, transcript.task()); --index) {
    const Step& step = transcript.at(index);
    // A call that failed is worth another try only if something has worked since.
    const bool stuck = index == latest && std::ranges::all_of(step.results, &ToolResult::failed);
    for (std::size_t made = 0; made < step.results.size(); ++made) {
      const bool worked = !step.results[made].failed;
      const Similarity similarity = similarityOf(step.calls[made], call);
      if (similarity == Similarity::fewer_arguments && worked && !reads) return true;
      if (similarity == Similarity::same && (worked || stuck)) return true;
    }
  }
  return false;
}

}  // namespace

bool openEnvelope(Reply& reply, const Request& request) {
  const std::string_view text = trim(reply.text);
  if (!text.starts_with('{') && !text.starts_with("```")) return false;
  Json envelope;
  std::vector<std::string> repairs;
  try {
    envelope = request.repair ? types::parseLooseJson(text, repairs) : parseJson(text);
  } catch (const JsonError& error) {
    const bool begins_one = text.substr(0, 32).find(R"("calls")") != std::string_view::npos;
    if (!begins_one) return false;
    const std::string why = reply.cut_short ? "was cut short. Make fewer calls at a time."
                                            : fmt::format("is not JSON: {}", error.what());
    reply.refusal = "Error: no call was run, as your reply " + why;
    reply.text.clear();
    return true;
  }

  // A server that ignores the grammar lets the model wrap its answer too.
  const Json* answer = findField(envelope, "answer");
  const bool wraps_answer = answer != nullptr && (envelope.get_object().size() == 1 ||
                                                  findField(envelope, "thought") != nullptr);
  if (!field(envelope, "calls").is_array() && !wraps_answer) return false;
  for (const Json& call : arrayField(envelope, "calls")) {
    const std::string_view name = withoutQuotes(textField(call, "name"));
    if (std::ranges::none_of(name, isNameCharacter)) continue;  // such as "?": it has none in mind
    const Json* arguments = findField(call, "arguments");
    reply.calls.push_back(
        {.name = std::string(name), .arguments = arguments != nullptr ? toText(*arguments) : ""});
  }
  reply.repairs = std::move(repairs);
  reply.text.clear();
  if (answer == nullptr || !reply.calls.empty()) return true;
  ReplyText stopped(request.stop);
  stopped.append(toText(*answer));
  reply.text = request.type != nullptr ? writeJson(*answer) : stopped.take();
  return true;
}

void dropRepeatedCalls(Reply& reply, const Transcript& transcript, const Request& request) {
  std::vector<ToolCall> kept;
  for (ToolCall& call : reply.calls) {
    const auto is_same = [&](const ToolCall& earlier) {
      return similarityOf(earlier, call) == Similarity::same;
    };
    if (std::ranges::any_of(kept, is_same) || isRepeat(call, transcript, request)) {
      reply.repairs.push_back("dropped a repeated call to " + shorten(call.name, 80));
    } else {
      kept.push_back(std::move(call));
    }
  }
  reply.calls = std::move(kept);
}

}  // namespace mortise::model
