#include "mcp/call.hpp"

#include <algorithm>

#include <mortise/base64.hpp>

#include "base/log.hpp"
#include "loader/mcp/protocol.hpp"
#include "run/gate/outcome.hpp"

namespace mortise::mcp {
namespace {

using run::PendingKind;
using run::Verdict;

JsonObject textResult(std::string_view text) {
  return {{"content", JsonArray{JsonObject{{"type", "text"}, {"text", text}}}}};
}

JsonObject refusalResult(std::string_view tool, std::string why) {
  return errorResult(
      run::renderForModel(tool, run::CallOutcome::failed(run::Ran::no, std::move(why))));
}

JsonObject blockOfBytes(const run::Bytes& bytes, std::size_t position) {
  const std::string_view type = bytes.type;
  const std::string_view data = bytes.base64;
  const std::string_view family = type.substr(0, type.find('/'));
  if (family == "image" || family == "audio") {
    return {{"type", family}, {"mimeType", type}, {"data", data}};
  }
  const std::string uri = fmt::format("mortise:result/{}", position + 1);
  return {{"type", "resource"},
          {"resource", JsonObject{{"uri", uri}, {"mimeType", type}, {"blob", data}}}};
}

/// The parameters of the `elicitation/create` for an approval or a question.
JsonObject formFor(const run::Pending& pending, const std::string& agent) {
  JsonObject schema{{"type", "object"}, {"properties", JsonObject()}};
  std::string message;
  if (pending.kind == PendingKind::question) {
    message = fmt::format("{} asks: {}", agent, pending.question);
    schema["properties"] = JsonObject{{"answer", JsonObject{{"type", "string"}}}};
    schema["required"] = toJsonArray({"answer"});
  } else {
    message = fmt::format("Allow {} to make this call?\n{} {}", agent, pending.tool,
                          prettyJson(pending.arguments));
  }
  if (!pending.reason.empty()) message += fmt::format("\nNote that {}.", pending.reason);
  return {{"message", printable(message)}, {"requestedSchema", std::move(schema)}};
}

class ToolCall {
 public:
  ToolCall(const Server& server, const Offering& offering, const Json& params, const Peer& peer)
      : supervisor_(server.supervisor()),
        offering_(offering),
        params_(params),
        peer_(peer),
        progress_token_(field(field(params, "_meta"), "progressToken")),
        request_{.input = writeJson(objectField(params, "arguments")),
                 .scope = peer.caller.scope,
                 .context = peer.caller.context,
                 .tool = offering.tool},
        controls_{.observer = [this](const run::Event& event) { observe(event); },
                  .cancel = peer.cancelled} {}

  JsonObject perform() {
    if (isWholeAgent()) {
      const Json arguments = objectField(params_, "arguments");
      const types::Faults faults = types::validate(*offering_.parameters, arguments);
      if (!faults.empty()) {
        return refusalResult(offering_.name,
                             "its arguments are invalid.\n" + types::describe(faults));
      }
      request_.input = textField(arguments, "task");
    }
    if (findField(params_, "requestState")) {
      resumeWithAnswers();
    } else {
      report_ = supervisor_.start(offering_.agent, request_, controls_);
    }
    while (report_.status == store::Status::paused && !peer_.cancelled.stop_requested()) {
      if (auto result = resolvePending(run::Pending(report_.pending.front())))
        return std::move(*result);
    }
    if (peer_.cancelled.stop_requested() && !report_.ended())
      report_ = supervisor_.cancel(report_.run);
    return finalResult();
  }

 private:
  bool isWholeAgent() const { return offering_.tool.empty(); }
  const std::string& agentName() const { return offering_.agent->manifest().name; }

  void observe(const run::Event& event) {
    const bool at_top = event.key.find('/') == std::string_view::npos;
    if (const auto* bytes = event.as<run::Bytes>(); bytes && at_top) {
      attachments_.push_back(blockOfBytes(*bytes, attachments_.size()));
    } else if (const auto* progress = event.as<run::Progress>(); progress && !isWholeAgent()) {
      tellProgress(*progress);
    } else if (const auto* intent = event.as<journal::Intent>(); intent && isWholeAgent()) {
      tellProgress({.done = progress_.value_or(0) + 1, .message = intent->tool});
    } else if (const auto* result = event.as<journal::Result>(); result && at_top) {
      if (result->failed && !isWholeAgent()) failure_ = result->text;
    }
  }

  /// The protocol lets progress only rise.
  void tellProgress(const run::Progress& progress) {
    const auto& [done, total, message] = progress;
    if (progress_token_.is_null() || (progress_ && done <= *progress_)) return;
    progress_ = done;
    JsonObject params{{"progressToken", progress_token_}, {"progress", done}};
    if (total) params["total"] = *total;
    if (!message.empty()) params["message"] = message;
    peer_.send(loader::mcp::notification("notifications/progress", std::move(params)));
  }

  /// Empty if the client may be asked.
  std::string_view whyNotAsk(const run::Pending& pending) const {
    if (pending.kind == PendingKind::question) {
      return peer_.fills_forms ? "" : "this client cannot put a question to its user";
    }
    if (pending.kind != PendingKind::approval) return "an MCP client cannot perform this tool";
    if (!peer_.caller.may_approve) return "it needs approval, which this caller may not give";
    if (peer_.fills_forms) return "";
    return "it needs a person's approval, and this client does not support elicitation";
  }

  /// Decides a pending call and resumes the run, or else gives the result that ends this request.
  std::optional<JsonObject> resolvePending(const run::Pending& pending) {
    if (pending.kind == PendingKind::unknown_outcome) {
      return errorResult(fmt::format(
          "Error: nobody knows whether {} took effect, since {}. Do not call it again. The "
          "operator can settle it with `mortise resume {}`.",
          pending.tool, pending.reason, report_.run));
    }
    if (const std::string_view reason = whyNotAsk(pending); !reason.empty()) {
      // A tool that asks a question has been started, so it is told that there is no answer.
      if (pending.tool == offering_.tool && pending.kind != PendingKind::question) {
        supervisor_.cancel(report_.run);
        return refusalResult(offering_.name, std::string(reason) + '.');
      }
      decide({pending.id, Verdict::deny, std::string(reason), "the MCP server"});
    } else if (peer_.elicit) {
      const Json answer = peer_.elicit(formFor(pending, agentName()));
      if (!peer_.cancelled.stop_requested()) decide(decisionIn(answer, pending));
    } else {
      return inputRequired();
    }
    return std::nullopt;
  }

  run::Decision decisionIn(const Json& answer, const run::Pending& pending) const {
    run::Decision decision{.id = pending.id, .verdict = Verdict::deny, .by = peer_.caller.name};
    const std::string_view action = textField(answer, "action");
    if (action != "accept") {
      if (action != "decline") decision.text = "the request got no answer";
    } else if (pending.kind == PendingKind::approval) {
      decision.verdict = Verdict::approve;
    } else if (const Json* text = findField(field(answer, "content"), "answer")) {
      decision.verdict = Verdict::answer;
      decision.text = toText(*text);
    }
    return decision;
  }

  void decide(const run::Decision& decision) {
    report_ = supervisor_.resume(report_.run, decision, controls_);
  }

  /// The `requestState` for a paused run. It is no credential: it only names the pause, and the
  /// request is checked against the stored run. The epoch rises with each decision, so a state can
  /// be used once.
  static std::string stateOf(const store::RunRecord& record) {
    return fmt::format("{}.{}", record.id, record.epoch);
  }

  JsonObject inputRequired() const {
    JsonObject requests;
    for (const run::Pending& pending : report_.pending) {
      if (!whyNotAsk(pending).empty()) continue;
      requests[pending.id] =
          JsonObject{{"method", "elicitation/create"}, {"params", formFor(pending, agentName())}};
    }
    return {{"resultType", "input_required"},
            {"inputRequests", std::move(requests)},
            {"requestState", stateOf(supervisor_.find(report_.run))}};
  }

  bool waitsForThisCall(const store::RunRecord& record) const {
    if (record.status != store::Status::paused || record.agent != agentName()) return false;
    if (store::now() - record.updated > time_to_answer) return false;
    const run::Request began = run::requestOf(record);
    if (began.scope != request_.scope || began.tool != request_.tool) return false;
    if (!sameJson(began.context, request_.context)) return false;
    if (isWholeAgent()) return began.input == request_.input;
    return sameJson(tryParseJson(began.input).value_or(nullptr), objectField(params_, "arguments"));
  }

  /// Resumes the run that `requestState` names, with the client's `inputResponses`. A pending call
  /// that has no answer there is asked about again.
  void resumeWithAnswers() {
    const std::string_view state = textField(params_, "requestState");
    const auto record = supervisor_.store().find(std::string(state.substr(0, state.rfind('.'))));
    if (!record || stateOf(*record) != state || !waitsForThisCall(*record)) {
      throw RpcError(loader::mcp::code::invalid_params,
                     "the requestState is used, expired or not this call's; call again without it");
    }
    report_ = run::reportOf(*record);
    const std::vector<run::Pending> asked = report_.pending;
    for (const run::Pending& pending : asked) {
      const Json* answer = findField(field(params_, "inputResponses"), pending.id);
      const bool waits = std::ranges::count(report_.pending, pending.id, &run::Pending::id) > 0;
      if (answer && waits && whyNotAsk(pending).empty()) decide(decisionIn(*answer, pending));
    }
  }

  JsonObject finalResult() const {
    if (failure_) return errorResult(*failure_);
    std::string text = report_.answer.value_or("");
    if (report_.error) {
      if (!text.empty()) text = "\nIts answer so far: " + text;
      return errorResult("Error: " + report_.error->message + text);
    }
    if (report_.unconfirmed) text += "\n(This answer did not pass the agent's own checks.)";
    const bool structured = report_.output && report_.output->is_object();
    if (!structured && findField(offering_.description, "outputSchema")) {
      // A client throws away a success that lacks the structured value which was promised.
      return errorResult("The call succeeded, but its result is not whole JSON:\n" + text);
    }
    JsonObject result = textResult(text);
    JsonArray& content = result["content"].as_array();
    content.insert(content.end(), attachments_.begin(), attachments_.end());
    for (const journal::File& file : report_.files) {
      const std::string bytes = supervisor_.store().blob(report_.run, file.id).value_or("");
      content.push_back(blockOfBytes({file.media_type, encodeBase64(bytes)}, content.size() - 1));
    }
    if (structured) result["structuredContent"] = *report_.output;
    return result;
  }

  run::Supervisor& supervisor_;
  const Offering& offering_;
  const Json& params_;
  const Peer& peer_;
  const Json& progress_token_;
  run::Request request_;
  run::Controls controls_;
  run::Report report_;
  std::optional<double> progress_;
  std::optional<std::string> failure_;  // of a single tool, as it is worded for a model
  JsonArray attachments_;
};

}  // namespace

JsonObject errorResult(std::string_view text) {
  JsonObject result = textResult(text);
  result["isError"] = true;
  return result;
}

JsonObject performCall(const Server& server, const Offering& offering, const Json& params,
                       const Peer& peer) {
  try {
    return ToolCall(server, offering, params, peer).perform();
  } catch (const Error& error) {
    return errorResult(fmt::format("Error: {}", error.what()));
  }
}

}  // namespace mortise::mcp
