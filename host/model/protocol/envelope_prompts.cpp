#include "model/protocol/envelope_prompts.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::model {
namespace {

// These have no worked example, since a small model copies an example's words and values.

constexpr std::string_view calling_guide =
    R"(You turn a request into calls to the functions below. Make every call that the request needs, with the values that it gives. If no function fits, or a required value is missing, or nothing is left to do, make no call.

Reply with only this JSON, in which the list may be empty:
{"calls": [{"name": "function_name", "arguments": {"parameter": "value"}}, ...]}

)";

constexpr std::string_view answering_guide =
    "Reply to the user in plain words. Never say that something was done unless a result shows it.";

/// A longer task is not quoted again after a result.
constexpr std::size_t max_restated_bytes = 500;

/// With a space after each comma and colon, as chat templates write JSON in training.
std::string spaced(std::string_view compact_json) {
  std::string out;
  bool in_string = false;
  bool escaped = false;
  for (const char c : compact_json) {
    if (!in_string && c == ' ') continue;
    out += c;
    if (c == '"' && !escaped) in_string = !in_string;
    escaped = c == '\\' && !escaped;
    if (!in_string && (c == ',' || c == ':')) out += ' ';
  }
  return out;
}

/// As JSON Schema, which a small model has seen in training and follows better than signatures.
std::string renderCallingGuide(const Toolset& tools, Quirks /*quirks*/) {
  return escapeForJson(fmt::format("{}<tools>{}</tools>", calling_guide, spaced(tools.chatJson())));
}

std::string renderAnsweringGuide(const Toolset& tools, Quirks /*quirks*/) {
  std::string guide = fmt::format(
      "{} You called none of these functions. If one would help, ask for what it needs.",
      answering_guide);
  for (const types::Signature& tool : tools.signatures()) {
    guide += fmt::format("\n{}({})", tool.name, join(types::propertyNames(*tool.parameters), ", "));
  }
  return escapeForJson(guide);
}

bool readsAndWrites(const Request& request) {
  const auto reads = [&](const types::Signature& tool) { return request.onlyReads(tool.name); };
  const std::vector<types::Signature>& tools = request.tools->signatures();
  return std::ranges::any_of(tools, reads) && !std::ranges::all_of(tools, reads);
}

/// What came of a step's calls.
enum class Outcome { no_calls, all_failed, read, wrote };

Outcome outcomeOf(const Step& step, const Request& request) {
  Outcome outcome = step.results.empty() ? Outcome::no_calls : Outcome::all_failed;
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    if (step.results[index].failed) continue;
    if (!request.onlyReads(step.calls[index].name)) return Outcome::wrote;
    outcome = Outcome::read;
  }
  return outcome;
}

bool hasWritten(const Transcript& transcript, const Request& request) {
  for (std::size_t index = transcript.task() + 1; index < transcript.size(); ++index) {
    if (outcomeOf(transcript.at(index), request) == Outcome::wrote) return true;
  }
  return false;
}

std::string nudgeToCall(Outcome outcome, const Transcript& transcript, const Request& request) {
  if (outcome == Outcome::no_calls) {
    if (!readsAndWrites(request)) return {};
    return "If you need a value that I did not give, look it up first, and make only that call.";
  }
  const std::string way_out = R"( Otherwise reply {"calls": []}.)";
  if (outcome == Outcome::all_failed) {
    return "If the request itself gives what is needed, correct the call." + way_out;
  }
  // After a read, a small model has lost sight of the task. After a write, it would do it again.
  const std::string task = transcript.at(transcript.task()).user.text();
  if (!hasWritten(transcript, request) && task.size() <= max_restated_bytes) {
    return fmt::format("The request was: {}\nIf that needs another call, make it.", task) + way_out;
  }
  return "If the request needs another call, make it." + way_out;
}

/// The name of the first of the request's own writes that failed since the task began, if any did.
std::string_view firstFailedWrite(const Transcript& transcript, const Request& request) {
  for (std::size_t index = transcript.task() + 1; request.tools && index < transcript.size();
       ++index) {
    const Step& step = transcript.at(index);
    for (std::size_t made = 0; made < step.results.size(); ++made) {
      const std::string& name = step.calls[made].name;
      const bool exists =
          std::ranges::count(request.tools->signatures(), name, &types::Signature::name) > 0;
      if (step.results[made].failed && exists && !request.onlyReads(name)) return name;
    }
  }
  return {};
}

/// A small model speaks only of the last result, unless it is asked about the one that matters.
std::string nudgeToAnswer(Outcome outcome, const Transcript& transcript, const Request& request) {
  if (outcome == Outcome::no_calls || request.type != nullptr) return {};
  // Asked simply to answer, it would invent what a bare "Done." leaves out.
  if (hasWritten(transcript, request)) {
    return "Briefly, what was done, and what did it return? Add nothing of your own.";
  }
  const std::string_view write = firstFailedWrite(transcript, request);
  if (write.empty() && outcome == Outcome::read) return "Now answer me from those results alone.";
  return fmt::format(
      "In one sentence, what does the error{}{} say is wrong? Then ask me for what you need.",
      write.empty() ? "" : " of ", write);
}

}  // namespace

std::string_view guideToCalling(const Toolset& tools) {
  return tools.rendered(renderCallingGuide);
}

std::string_view guideToAnswering(const Toolset* unused_tools) {
  static const std::string without_tools = escapeForJson(answering_guide);
  return unused_tools != nullptr ? unused_tools->rendered(renderAnsweringGuide) : without_tools;
}

Transcript withNudge(Protocol protocol, Transcript transcript, const Request& request) {
  const Outcome outcome = outcomeOf(transcript.at(transcript.size() - 1), request);
  transcript.addUser(protocol == Protocol::constrained
                         ? nudgeToCall(outcome, transcript, request)
                         : nudgeToAnswer(outcome, transcript, request));
  return transcript;
}

void withdrawPrematureCalls(Step& step) {
  for (auto index = std::ssize(step.results); index-- > 0;) {
    if (!step.results.begin()[index].premature) continue;
    step.results.erase(step.results.begin() + index);
    step.calls.erase(step.calls.begin() + index);
  }
}

std::string envelopeOf(const Step& step) {
  std::vector<std::string> calls;
  std::ranges::transform(step.calls, std::back_inserter(calls), callAsJson);
  return calls.empty() ? step.text : spaced(fmt::format(R"({{"calls":[{}]}})", join(calls, ",")));
}

std::string listResults(const Step& step) {
  std::string text;
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    appendParagraph(text, labelResult(step.calls[index].name, step.results[index].content.text()));
  }
  return text;
}

std::string narrateCalls(const Step& step) {
  std::vector<std::string> sentences;
  for (std::size_t index = 0; index < step.calls.size(); ++index) {
    const Json arguments = parseJson(step.calls[index].arguments, JsonRules::lenient);
    std::vector<std::string> given;
    for (const auto& [name, value] : arguments.as_object()) {
      given.push_back(fmt::format("{} {}", std::string_view(name), writeJson(value)));
    }
    sentences.push_back(fmt::format("I {} {}{}{}.", step.results[index].failed ? "tried" : "called",
                                    step.calls[index].name, given.empty() ? "" : " with ",
                                    join(given, ", ")));
  }
  return sentences.empty() ? step.text : join(sentences, " ");
}

std::string narrateResults(const Step& step) {
  std::string text;
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    const ToolResult& result = step.results[index];
    appendParagraph(text, result.failed
                              ? result.content.text()
                              : fmt::format(R"({} returned only this: "{}")",
                                            step.calls[index].name, result.content.text()));
  }
  return text;
}

}  // namespace mortise::model
