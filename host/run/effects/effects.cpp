// The effects of docs/abi.md: from a strategy's JSON to the parts that do the work, and back.
#include <algorithm>
#include <list>

#include <mortise/text.hpp>

#include "run/effects/frame.hpp"
#include "run/effects/retrieval.hpp"
#include "run/effects/selection.hpp"
#include "run/entry_kinds.hpp"
#include "run/services/notes.hpp"

namespace mortise::run {
namespace {

constexpr std::int64_t max_hits = 1000;

JsonObject errorItem(std::string_view message) {
  return {{"error", message}};
}

JsonObject replyItem(Completed completed) {
  if (!completed.error.empty()) return errorItem(completed.error);
  JsonArray calls;
  for (const model::ToolCall& call : completed.reply.calls) {
    calls.push_back(
        JsonObject{{"id", call.id}, {"name", call.name}, {"arguments", call.arguments}});
  }
  JsonObject item(3);
  item["text"] = completed.value ? writeJson(*completed.value) : completed.reply.text;
  item["calls"] = std::move(calls);
  if (completed.value) item["value"] = std::move(*completed.value);
  return item;
}

JsonObject resultItem(const CallResult& result) {
  JsonObject item(4);
  item["text"] = result.text;
  item["failed"] = result.failed;
  item["ran"] = result.ran;
  if (result.is_json) item["value"] = parseJson(result.text);
  return item;
}

JsonObject answerItem(const Answer& answer, const Trail& trail) {
  if (answer.failure) return errorItem(answer.failure->message);
  JsonArray evidence;
  for (const auto& [origin, text, failed, ran, wrote] : trail.evidence) {
    evidence.push_back(JsonObject{
        {"origin", origin}, {"text", text}, {"failed", failed}, {"ran", ran}, {"wrote", wrote}});
  }
  return {{"answer", answer.text},
          {"unconfirmed", answer.unconfirmed},
          {"evidence", std::move(evidence)},
          {"wrote", std::ranges::any_of(trail.evidence, &Evidence::wrote)}};
}

void addEvidence(const Call& call, Trail& trail) {
  const CallState& state = call.state;
  if (!state.admitted) return;
  const bool reads = call.tool && call.tool->effect == manifest::Effect::read;
  trail.evidence.push_back(
      {.origin = fmt::format("{}({})", state.tool, shorten(writeJson(state.arguments), 500)),
       .text = state.result.text,
       .failed = state.result.failed,
       .ran = state.result.ran,
       .wrote = state.result.ran && !reads});
}

/// A constrained model cannot speak while it has a call in mind, so it gets a last request.
[[noreturn]] void stopToExplain(const Chat* chat, const manifest::Limits& limits) {
  const bool good_place = chat && chat->answers_run;
  throw OutOfBudget{{"corrections", limits.corrections},
                    good_place ? std::optional(*chat) : std::nullopt};
}

}  // namespace

JsonArray Frame::complete(const Batch& batch) {
  std::vector<Completion> completions;
  std::vector<Chat*> chats;
  std::list<Chat> forks;
  for (const Json& item : batch.items) {
    completions.push_back(completionFor(item));
    // Of several items on one transcript, only the first can keep its reply there.
    Chat* chat = &chatAt(field(item, "transcript"));
    const bool keeps = flagField(item, "keep", true) && std::ranges::count(chats, chat) == 0;
    chats.push_back(keeps ? chat : &forks.emplace_back(*chat));
  }

  JsonArray replies(batch.items.size());
  forEach(batch.items.size(), [&](std::size_t index) {
    replies[index] = replyItem(run::complete(run_, task_.agent(), itemKey(batch.key, index),
                                             *chats[index], completions[index]));
  });
  constrained_ = std::ranges::any_of(chats, &Chat::constrained);
  for (const Json& reply : replies) {
    if (findField(reply, "error")) model_failure_ = textField(reply, "error");
  }
  return replies;
}

Completion Frame::completionFor(const Json& item) const {
  Completion completion{.role = task_.roleFor(item),
                        .temperature = numberField(item, "temperature"),
                        .stop = textsField(item, "stop")};
  if (const Json* type = findField(item, "type")) completion.type = loader::readType(*type);

  const Json& wanted = field(item, "tools");
  const bool asks = flagField(item, "ask_user");
  if (wanted == true && !asks) {
    completion.offer = task_.tools;
  } else if (wanted == true || wanted.is_array() || asks) {
    std::vector<const agent::Tool*> tools;
    if (wanted == true || wanted.is_array()) tools = task_.chooseTools(wanted);
    if (asks) tools.push_back(&agent::questionTool());
    completion.offer = &task_.agent().offer(std::move(tools));
  }
  return completion;
}

JsonArray Frame::call(const Batch& batch) {
  Chat* chat = batch.transcript ? &chatAt(*batch.transcript) : nullptr;
  std::vector<CallRequest> requests;
  const Author its_model = constrained_ ? Author::constrained_model : Author::model;
  Author author = Author::strategy;
  for (const Json& item : batch.items) {
    const Json& arguments = field(item, "arguments");
    if (arguments.is_string()) author = its_model;
    requests.push_back(
        {std::string(textField(item, "name")), arguments.is_null() ? "{}" : toText(arguments)});
  }
  const agent::Offer& offer = chat && chat->offer ? *chat->offer : *task_.tools;
  const std::vector<Call> calls = gate_.pass(batch.key, offer, requests, author);

  JsonArray results;
  for (const Call& call : calls) {
    const CallResult& result = call.state.result;
    const std::string id(textField(batch.items[results.size()], "id"));
    if (chat && !id.empty()) {
      chat->transcript.addResult({id, call.request->name},
                                 {model::Content(result.text, result.images), result.failed});
    }
    if (mayNeedSelection(task_)) {
      // All of them, since a strategy may make the calls of one transcript with another.
      for (Chat& each : chats_) followCall(call.state, each.shortlist);
    }
    addEvidence(call, batch.trail);
    results.push_back(resultItem(result));
  }

  std::int64_t& refused_in_a_row = chat ? chat->refused_in_a_row : refused_in_a_row_;
  if (!allRefused(calls)) {
    refused_in_a_row = 0;
  } else if (author != Author::strategy && !run_.budget().outOfCalls()) {
    if (author == Author::constrained_model && refused_in_a_row >= run_.limits().corrections) {
      stopToExplain(chat, run_.limits());
    }
    countRefusal(refused_in_a_row, run_.limits(), calls.front().state.result.text);
  }
  return results;
}

JsonArray Frame::ask(const Batch& batch) {
  const agent::Tool& tool = agent::questionTool();
  std::vector<CallRequest> requests;
  for (const Json& item : batch.items) {
    requests.push_back({tool.name(), writeJson(JsonObject{{"question", field(item, "question")}})});
  }
  JsonArray answers;
  for (const Call& call :
       question_gate_.pass(batch.key, task_.agent().offer({&tool}), requests, Author::strategy)) {
    const CallResult& result = call.state.result;
    addEvidence(call, batch.trail);
    answers.push_back(result.failed ? errorItem(result.text) : JsonObject{{"answer", result.text}});
  }
  return answers;
}

JsonArray Frame::retrieve(const Batch& batch) {
  std::vector<Query> queries;
  for (const Json& item : batch.items) {
    const std::int64_t top = integerField(item, "top").value_or(default_hits);
    queries.push_back({.text = std::string(textField(item, "query")),
                       .top = std::clamp<std::int64_t>(top, 1, max_hits),
                       .sources = task_.chooseSources(field(item, "sources"))});
  }
  JsonArray found(queries.size());
  forEach(queries.size(), [&](std::size_t index) {
    const std::string item_key = itemKey(batch.key, index);
    found[index] = once(item_key, entry::retrieve, [&] {
      JsonObject body = run::retrieve(run_, task_.bindings->agent(), item_key, queries[index]);
      body["query"] = queries[index].text;
      return body;
    });
  });
  for (const Json& item : found) {
    for (const Json& hit : arrayField(item, "hits")) {
      batch.trail.evidence.push_back(
          {.origin = fmt::format("{} ({})", textField(hit, "title"), textField(hit, "source")),
           .text = std::string(textField(hit, "text"))});
      run_.grounds().add(Origin::result, textField(hit, "text"));
    }
  }
  return found;
}

JsonArray Frame::runStrategies(const Batch& batch) {
  JsonArray answers(batch.items.size());
  std::vector<Answer> outcomes(batch.items.size());
  forEach(batch.items.size(), batch.trail, [&](std::size_t index, Trail& trail) {
    outcomes[index] = runStrategy(itemKey(batch.key, index), batch.items[index], trail);
    answers[index] = answerItem(outcomes[index], trail);
  });
  for (const Answer& outcome : outcomes) {
    const auto& failure = outcome.failure;
    if (failure && failure->kind == ErrorKind::model) model_failure_ = failure->message;
  }
  return answers;
}

/// A sub-run is performed again on every resume, from its own entries. Those at `key` itself are
/// there for people to read, and to notice another strategy in its place.
Answer Frame::runStrategy(const std::string& key, const Json& item, Trail& trail) {
  const agent::Strategy strategy = task_.agent().strategies().choose(field(item, "strategy"));
  Task task = task_.narrowed(item, key);
  run_.grounds().add(Origin::hearsay, textField(item, "task"));
  run_.grounds().add(Origin::hearsay, textField(item, "instructions"));
  const Json start = once(key, entry::start, [&] {
    return JsonObject{{"strategy", strategy.name}, {"task", shorten(task.text, 500)}};
  });
  if (textField(start, "strategy") != strategy.name) {
    diverge(key, textField(start, "strategy"), strategy.name);
  }

  Answer answer = Frame(run_, std::move(task), strategy, trail).perform();
  once(key, entry::answer, [&] {
    return answer.failure ? errorItem(answer.failure->message) : JsonObject{{"text", answer.text}};
  });
  return answer;
}

JsonArray Frame::notes(const Batch& batch) {
  JsonArray outcomes;
  for (const Json& item : batch.items) {
    outcomes.push_back(once(itemKey(batch.key, outcomes.size()), entry::notes, [&] {
      return performNoteStep(run_.handle()->notes(), noteSpace(), item);
    }));
  }
  return outcomes;
}

JsonArray Frame::step(const Batch& batch) {
  JsonArray outcomes;
  for (const Json& item : batch.items) {
    once(itemKey(batch.key, outcomes.size()), entry::step, [&] {
      JsonObject body{{"kind", textField(item, "kind")}, {"text", textField(item, "text")}};
      if (const Json* data = findField(item, "data")) body["data"] = *data;
      return body;
    });
    outcomes.push_back(JsonObject());
  }
  return outcomes;
}

}  // namespace mortise::run
