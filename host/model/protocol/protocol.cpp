#include "model/protocol/protocol.hpp"

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "model/apis/schema.hpp"
#include "model/apis/wire.hpp"
#include "model/protocol/envelope.hpp"
#include "model/protocol/envelope_prompts.hpp"
#include "model/protocol/text_calls.hpp"

namespace mortise::model {
namespace {

constexpr std::string_view prompt_guide = R"(To call one of the functions below, write:
<tool_call>{"name": "NAME", "arguments": {"KEY": VALUE}}</tool_call>
For long text, write each argument as it is, with no escapes:
<tool_call><function=NAME><parameter=KEY>VALUE</parameter></function></tool_call>
Then stop: the result comes in the next message. When you need no function, just answer.

)";

constexpr std::string_view call_unreadable =
    "Error: nothing was run, as your call cannot be read. Write it as:\n"
    R"(<tool_call>{"name": "NAME", "arguments": {"KEY": VALUE}}</tool_call>)";

constexpr std::string_view calls_cut_short =
    "Error: no call was run, as your reply was cut short by the cap on output. Write less: only "
    "the call, and one at a time.";

std::string renderPromptGuide(const Toolset& tools, Quirks /*quirks*/) {
  return escapeForJson(std::string(prompt_guide) + tools.typescript());
}

/// The request's tools, even if they are off. Null if it has none.
const Toolset* toolsOf(const Request& request) {
  const bool any = request.tools != nullptr && !request.tools->signatures().empty();
  return any ? request.tools : nullptr;
}

Protocol protocolFor(Protocol wanted, const Request& request, bool has_calls) {
  const bool has_tools = toolsOf(request) != nullptr;
  if (has_tools && !request.tools_off) return wanted;
  if (wanted == Protocol::constrained && (has_tools || has_calls)) return Protocol::narrated;
  return has_calls ? wanted : Protocol::native;
}

std::string withTaggedCalls(const Step& step) {
  std::string text = step.text;
  for (const ToolCall& call : step.calls) {
    text += fmt::format("{}<tool_call>{}</tool_call>", text.empty() ? "" : "\n", callAsJson(call));
  }
  return text;
}

std::string taggedResults(const Step& step) {
  std::string text;
  for (const ToolResult& result : step.results) {
    appendParagraph(text, fmt::format("<tool_response>\n{}\n</tool_response>",
                                      replaceAll(result.content.text(), "</tool_response>",
                                                 "<\\/tool_response>")));
  }
  return text;
}

/// Whether a text ends in a call that has not got as far as a whole name.
bool endsInOpeningTags(std::string_view text) {
  constexpr std::string_view tag = "<tool_call>";
  const std::size_t at = text.rfind(tag);
  return at != std::string_view::npos &&
         trim(text.substr(at + tag.size())).find_first_of(" \n") == std::string_view::npos;
}

/// Prose may mention the tags, but a reply that begins or ends with one is a call gone wrong.
bool isMeantAsCall(std::string_view text) {
  return trim(text).starts_with("<tool_call>") || trim(text).ends_with("</tool_call>");
}

/// Whether a text that is no envelope is still too much like one to be shown as the answer.
bool isStrayJson(std::string_view text, Protocol protocol) {
  if (text.find(R"({"calls")") != std::string_view::npos) return true;
  const Json json = tryParseJson(text).value_or(nullptr);
  if (protocol == Protocol::narrated) return findField(json, "thought") != nullptr;
  return json.is_structured() || trim(text).starts_with('{');
}

void refuseReply(Reply& reply, std::string why) {
  reply.calls.clear();
  reply.refusal = std::move(why);
}

}  // namespace

ToolUse::ToolUse(Protocol protocol, const Request& request, bool has_calls)
    : request_(request),
      tools_(request.tools_off ? nullptr : toolsOf(request)),
      native_(protocol == Protocol::native),
      has_calls_(has_calls),
      protocol_(protocolFor(protocol, request, has_calls)) {
  if (protocol_ == Protocol::prompt) {
    prompt_stop_ = request.stop;
    prompt_stop_.emplace_back("<tool_response>");  // the model is about to make up a result
  }
}

void ToolUse::offer(Prompt& prompt) const {
  if (protocol_ == Protocol::constrained) {
    prompt.tool_guide = guideToCalling(*tools_);
    prompt.format = formatOfCalls(*tools_);
    return;
  }
  prompt.stop = request_.stop;
  if (tools_ == nullptr) {
    if (native_) prompt.tools_off = toolsOf(request_);
    if (protocol_ == Protocol::narrated && request_.type == nullptr) {
      prompt.tool_guide = guideToAnswering(has_calls_ ? nullptr : toolsOf(request_));
    }
    if (request_.type != nullptr) prompt.format = formatOfType(*request_.type);
  } else if (protocol_ == Protocol::prompt) {
    prompt.tool_guide = tools_->rendered(renderPromptGuide);
  } else {
    prompt.tools = tools_;
  }
}

std::span<const std::string> ToolUse::stop() const {
  if (protocol_ == Protocol::constrained) return {};  // they are meant for the answer
  return protocol_ == Protocol::prompt ? prompt_stop_ : request_.stop;
}

Drafts::Source ToolUse::draftSource() const {
  if (protocol_ == Protocol::constrained) return Drafts::Source::whole_only;
  const bool may_call = request_.tools != nullptr || protocol_ != Protocol::native;
  return may_call ? Drafts::Source::prose : Drafts::Source::plain;
}

void ToolUse::read(Reply& reply) const {
  if (reply.blocked) {
    reply.calls.clear();
    return;
  }
  if (reply.calls.empty() && !reply.text.empty()) {
    const bool typed_answer = protocol_ == Protocol::narrated && request_.type != nullptr;
    isEnveloped(protocol_) && !typed_answer ? readEnvelope(reply) : readText(reply);
  }
  if (reply.calls.size() > max_calls_in_reply) {
    refuseReply(reply, "Error: no call was run, as the reply has far too many.");
  }
  if (reply.cut_short && reply.calls.empty() && reply.refusal.empty() && trim(reply.text).empty()) {
    reply.refusal = "Error: your reply was cut off before it said anything. Be brief.";
  }
  if (request_.tools_off && !reply.calls.empty()) {
    reply.calls.clear();
    reply.repairs.emplace_back("dropped calls that were made with tools off");
    if (trim(reply.text).empty()) reply.refusal = "Error: no tool can be called now. Answer.";
  }
  reply.constrained = protocol_ == Protocol::constrained && !reply.calls.empty();
  for (ToolCall& call : reply.calls) {
    if (reply.cut_short && trim(call.arguments).empty()) call.arguments = unfinished_arguments;
    if (const std::size_t token = call.name.find("<|");
        request_.repair && token != std::string::npos) {
      call.name.resize(token);
      reply.repairs.emplace_back("dropped a template's token from the name");
    }
  }
}

void ToolUse::readText(Reply& reply) const {
  const bool asked = protocol_ != Protocol::native;
  if (!asked && (request_.tools == nullptr || !request_.repair)) return;
  std::span<const types::Signature> tools;
  if (request_.tools != nullptr) tools = request_.tools->signatures();

  TextCalls found = takeCalls(reply.text, tools, asked ? CallsExpected::yes : CallsExpected::no);
  const bool began_call = asked && reply.cut_short && endsInOpeningTags(reply.text);
  if (found.calls.empty() && !began_call) {
    if (protocol_ == Protocol::prompt && tools_ != nullptr && isMeantAsCall(reply.text)) {
      refuseReply(reply, std::string(call_unreadable));
    }
    return;
  }
  reply.text = std::move(found.text);
  // In a reply that was cut short, an unfinished call may look whole, and so may one that is only
  // quoted. So none is run.
  if (reply.cut_short) {
    refuseReply(reply, std::string(calls_cut_short));
    return;
  }
  reply.calls = std::move(found.calls);
  if (protocol_ != Protocol::prompt)
    reply.repairs.emplace_back("took a call from the reply's text");
}

void ToolUse::readEnvelope(Reply& reply) const {
  if (!openEnvelope(reply, request_)) {
    readText(reply);
    if (reply.calls.empty() && isStrayJson(reply.text, protocol_)) reply.text.clear();
  }
  if (protocol_ == Protocol::narrated && reply.text.empty() && reply.refusal.empty()) {
    refuseReply(reply, "Error: no tool can be called now. Answer in plain words.");
  }
}

void writeAsText(Step& step, Protocol protocol) {
  std::string told;
  if (protocol == Protocol::prompt) {
    told = taggedResults(step);
    step.text = withTaggedCalls(step);
  } else if (protocol == Protocol::constrained) {
    withdrawPrematureCalls(step);
    told = listResults(step);
    step.text = envelopeOf(step);
  } else {
    told = narrateResults(step);
    step.text = narrateCalls(step);
  }
  Content user(std::move(told));
  user.add(step.user);
  for (const ToolResult& result : step.results) user.add(Content({}, result.content.images()));
  step.calls.clear();
  step.results.clear();
  step.user = std::move(user);
}

}  // namespace mortise::model
