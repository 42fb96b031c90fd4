#include "run/effects/completion.hpp"

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/log.hpp"
#include "run/entry_kinds.hpp"
#include "run/messages.hpp"
#include "types/validate/repair.hpp"

namespace mortise::run {
namespace {

/// One request and what came of it.
struct Round {
  Completed completed;
  std::string refusal;
  std::string role;                  // of the model that replied
  std::vector<std::string> gave_up;  // the roles that were tried before it
};

Round recordedRound(const Record& record) {
  if (record.kind == entry::failure)
    return {{.error = std::string(textField(record.body, "error"))}};
  Round round{{.reply = model::replyFromJson(record.body)},
              std::string(textField(record.body, "refused"))};
  if (const Json* value = record.body.as_object().if_contains("value"))
    round.completed.value = *value;
  return round;
}

model::Listener listenerFor(RunHandle& run, const std::string& key) {
  if (!run.observed()) return {};
  const auto draft = [&](std::string_view text) {
    run.emit({key, "draft", JsonObject{{"text", text}}});
  };
  const auto retry = [&](std::string_view reason, Duration wait) {
    run.emit({key, "retry", JsonObject{{"reason", reason}, {"ms", wait.count()}}});
  };
  return {draft, retry};
}

class Completer {
 public:
  Completer(Run& run, const agent::Agent& agent, const std::string& key, Chat& chat,
            const Completion& completion)
      : run_(run),
        agent_(agent),
        key_(key),
        chat_(chat),
        completion_(completion),
        type_(completion.type ? completion.type.get() : chat.answer_type.get()),
        has_tools_(completion.offer && !completion.offer->tools().empty()) {}

  Completed complete() {
    if (completion_.type) chat_.transcript.addUser(messages::askForType(*completion_.type));
    chat_.offer = completion_.offer
                      ? &chat_.shortlist.choose(*completion_.offer, agent_.maxOffered())
                      : nullptr;
    const auto records = run_.journal().recall(key_, "complete");
    for (std::size_t count = 0;; ++count) {
      Round round = count < records.size() ? recordedRound(*records[count]) : newRound();
      const model::Reply& reply = round.completed.reply;
      if (!round.completed.error.empty()) return std::move(round.completed);
      chat_.transcript.add(reply);
      if (!reply.calls.empty()) chat_.constrained = reply.constrained;
      if (round.refusal.empty() || completion_.last) {
        if (reply.calls.empty()) chat_.refused_in_a_row = 0;
        return std::move(round.completed);
      }
      for (const auto& call : reply.calls) {
        chat_.transcript.addResult(call, {model::Content(round.refusal), true});
      }
      if (reply.calls.empty()) chat_.transcript.addUser(round.refusal);
      countRefusal(chat_.refused_in_a_row, run_.limits(), round.refusal);
    }
  }

 private:
  Round newRound() {
    checkRole();
    reserveStep();
    run_.goLive(key_, "a reply");
    const auto began = Clock::now();
    Round round;
    try {
      askModels(round);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::model) throw;
      run_.record({key_, entry::failure, JsonObject{{"error", error.what()}}});
      return {{.error = error.what()}};
    }
    judge(round);
    record(round, since(began));
    return round;
  }

  void checkRole() const {
    if (agent_.findModel(completion_.role)) return;
    throw Error(ErrorKind::usage, "the agent has no [models.{}]{}", completion_.role,
                suggestion(completion_.role, agent_.roles()));
  }

  /// Asks the role's model and then, while there is an outage, each fallback. The run leaves a
  /// model for good only once another has answered.
  void askModels(Round& round) {
    const model::Request asked = request();
    for (round.role = completion_.role;;) {
      const model::Model& model = *agent_.findModel(round.role);
      const std::string& fallback = model.settings().fallback;
      model::Session& session = run_.session(agent_.route(), round.role);
      if (session.givenUp() && !fallback.empty()) {
        round.role = fallback;
        continue;
      }
      try {
        round.completed.reply =
            model.complete(chat_.transcript, asked, session, run_.cancellation());
        session.learn(round.completed.reply);
        break;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::outage || fallback.empty()) throw;
        logAt(LogLevel::warning, "{}", error.what());
        if (asked.listener.retry) asked.listener.retry("turning to models." + fallback, {});
        round.gave_up.push_back(std::exchange(round.role, fallback));
      }
    }
    for (const std::string& role : round.gave_up) run_.session(agent_.route(), role).giveUp();
  }

  void reserveStep() {
    if (completion_.last) return;
    auto limit = run_.budget().reserveStep();
    if (!limit) return;
    const bool good_place = chat_.answers_run && has_tools_ && !completion_.type;
    throw OutOfBudget{std::move(*limit), good_place ? std::optional(chat_) : std::nullopt};
  }

  model::Request request() const {
    const auto only_reads = [offer = chat_.offer](std::string_view name) {
      const agent::Tool* tool = offer->find(name);
      return tool && tool->effect == manifest::Effect::read;
    };
    return {.tools = has_tools_ ? &chat_.offer->toolset() : nullptr,
            .tools_off = completion_.last,
            .only_reads = only_reads,
            .type = type_,
            .temperature = completion_.temperature,
            .stop = completion_.stop,
            .repair = agent_.manifest().repair,
            .listener = listenerFor(*run_.handle(), key_),
            .run = run_.handle()->id()};
  }

  void judge(Round& round) const {
    const model::Reply& reply = round.completed.reply;
    if (!reply.refusal.empty()) {
      round.refusal =
          reply.refusal.starts_with("Error:") ? reply.refusal : "Error: " + reply.refusal;
    } else if (!reply.calls.empty()) {
      if (!has_tools_) round.refusal = messages::noToolsOnOffer();
    } else if (type_) {
      const auto repair = agent_.manifest().repair ? types::Repair::on : types::Repair::off;
      types::Reading reading = types::readValue(*type_, reply.text, repair);
      if (!reading.faults.empty()) {
        round.refusal = messages::invalidAnswer(*type_, reading.faults);
        return;
      }
      types::fillDefaults(*type_, reading.value);
      round.completed.value = std::move(reading.value);
    } else if (reply.cut_short) {
      logAt(LogLevel::warning,
            "a reply was cut short; raise max_tokens, unless a content filter stopped it");
    }
  }

  void record(const Round& round, Duration took) {
    JsonObject body = model::toJson(round.completed.reply);
    if (!agent_.route().empty()) body["agent"] = agent_.route();
    if (!round.role.empty()) body["model"] = round.role;
    if (!round.gave_up.empty()) body["gave_up"] = toJsonArray(round.gave_up);
    if (took > Duration::zero()) body["ms"] = took.count();
    if (round.completed.value) body["value"] = *round.completed.value;
    if (!round.refusal.empty()) {
      body["refused"] = round.refusal;
      body["correction"] = true;
    }
    run_.record({key_, entry::reply, std::move(body)});
  }

  Run& run_;
  const agent::Agent& agent_;
  const std::string& key_;
  Chat& chat_;
  const Completion& completion_;
  const types::Type* type_;
  bool has_tools_;
};

}  // namespace

Completed complete(Run& run, const agent::Agent& agent, const std::string& key, Chat& chat,
                   const Completion& completion) {
  return Completer(run, agent, key, chat, completion).complete();
}

void countRefusal(std::int64_t& refused_in_a_row, const manifest::Limits& limits,
                  std::string_view refusal) {
  if (++refused_in_a_row <= limits.corrections) return;
  const std::string refused =
      refused_in_a_row == 1
          ? "1 reply of the model was"
          : fmt::format("{} replies of the model in a row were", refused_in_a_row);
  throw Error(ErrorKind::limit, "{} refused, and limits.corrections is {}. The last was told: {}",
              refused, limits.corrections, shorten(refusal, 500));
}

}  // namespace mortise::run
