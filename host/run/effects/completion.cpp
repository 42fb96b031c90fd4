#include "run/effects/completion.hpp"

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/log.hpp"
#include "run/context/ledger.hpp"
#include "run/context/summary.hpp"
#include "run/gate/own_checks.hpp"
#include "run/messages.hpp"
#include "types/validate/repair.hpp"

namespace mortise::run {
namespace {

model::Listener listenerFor(RunHandle& run, const std::string& key, Policies policies) {
  if (!run.observed()) return {};
  const auto draft = [&](std::string_view text) { run.emit(key, Draft{std::string(text)}); };
  const auto retry = [&](std::string_view reason, Duration wait) {
    run.emit(key, Retry{std::string(reason), wait});
  };
  // A draft could not be taken back once a policy had judged the whole.
  if (anySees(policies, Stage::reply) || anySees(policies, Stage::answer)) return {.retry = retry};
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
        has_tools_(completion.offer && !completion.offer->tools().empty()),
        summariser_(run, agent, key, chat.transcript, chat.turns) {}

  Completed complete() {
    prepareChat();
    recall();
    for (std::size_t count = 0;; ++count) {
      journal::Entry entry = count < recalled_.size() ? recalled_[count]->entry : newEntry();
      if (auto* failure = std::get_if<journal::ModelFailure>(&entry)) {
        if (failure->ends_run) throw Error(ErrorKind::model, "{}", failure->error);
        return {.error = std::move(failure->error)};
      }
      auto& reply = std::get<journal::Reply>(entry);
      if ((reply.blocked || reply.unfinished) && !completion_.last) return stoppedAt(reply);
      take(reply);
      if (reply.refused.empty() || completion_.last) {
        if (needsNewAnswer(reply, count)) continue;
        if (reply.calls.empty()) chat_.refused_in_a_row = 0;
        return {std::move(static_cast<model::Reply&>(reply)), std::move(reply.value)};
      }
      tellRefusal(reply);
      const bool was_last_chance = chat_.refused_in_a_row == run_.limits().corrections;
      if (was_last_chance && reply.cut_short && reply.calls.empty()) return stoppedAt(reply);
      countRefusal(chat_.refused_in_a_row, run_.limits(), reply.refused);
    }
  }

 private:
  void prepareChat() {
    if (completion_.type) chat_.transcript.addUser(messages::askForType(*completion_.type));
    chat_.offer = completion_.offer
                      ? &chat_.shortlist.choose(*completion_.offer, agent_.maxOffered())
                      : nullptr;
  }

  void recall() {
    for (const Record* record : run_.journal().recall(key_, journal::Reply::effect)) {
      if (const auto* summary = record->as<journal::Summary>()) {
        summariser_.recall(*summary);
      } else {
        recalled_.push_back(record);
      }
    }
  }

  /// Brings the chat up to the first `count` of the user's messages.
  void hear(std::size_t count) {
    for (; chat_.heard < count; ++chat_.heard) {
      if (chat_.listens) addMessage(run_.inbox().at(chat_.heard), chat_.transcript);
    }
  }

  void take(const journal::Reply& reply) {
    hear(reply.heard);
    if (reply.heard > 0 && chat_.listens && agent_.route().empty())
      run_.inbox().noteHeard(reply.heard);
    if (offersReader(reply)) chat_.offer = &chat_.offer->withReader();
    chat_.transcript.add(reply);
  }

  /// Whether the run's answer must be asked for again, because a message came while it was being
  /// written. `count` replies came before it. One that the strategy has gone on from must stand.
  bool needsNewAnswer(const journal::Reply& reply, std::size_t count) {
    if (count + 1 < recalled_.size()) return true;
    if (!reply.calls.empty() || !chat_.answers_run || !chat_.listens || run_.replaying())
      return false;
    if (run_.inbox().collect() == reply.heard) return false;
    if (count < recalled_.size() && !run_.journal().endsWith(*recalled_[count])) return false;
    run_.handle()->emit(key_, Retry{"the user sent a message"});
    return true;
  }

  bool offersReader(const journal::Reply& reply) const {
    const model::Transcript& transcript = chat_.transcript;
    return chat_.offer && transcript.showsHandles(reply.adjustments.trim ? *reply.adjustments.trim
                                                                         : transcript.trim());
  }

  void tellRefusal(const journal::Reply& reply) {
    for (const auto& call : reply.calls) {
      chat_.transcript.addResult(call, {model::Content(reply.refused), true});
    }
    if (reply.calls.empty()) chat_.transcript.addUser(reply.refused);
  }

  /// A strategy may do without a reply that was cut short. One that was blocked ends the run.
  Completed stoppedAt(const journal::Reply& reply) {
    const std::string& name = agent_.findModel(reply.model)->settings().name;
    std::string message =
        fmt::format("the reply of the model {} was cut short; raise its max_tokens", name);
    if (reply.blocked == model::Block::filter) {
      message = fmt::format("a content filter stopped the reply of the model {}", name);
    } else if (reply.blocked) {
      message = fmt::format("the model {} refused: {}", name,
                            reply.text.empty() ? "it gave no reason" : shorten(reply.text, 500));
    }
    run_.addStopped({reply.blocked ? FinishReason::content_filter : FinishReason::length, message,
                     chat_.answers_run ? reply.text : ""});
    if (reply.blocked) throw Error(ErrorKind::model, "{}", message);
    return {.error = std::move(message)};
  }

  /// Makes one request, and records what came of it.
  journal::Entry newEntry() {
    checkRole();
    reserveStep();
    run_.goLive(key_, "a reply");
    const auto began = Clock::now();
    Record record{key_};
    journal::Reply reply{
        .agent = agent_.route(), .model = completion_.role, .heard = run_.inbox().collect()};
    hear(reply.heard);
    std::vector<store::Charge> charges;
    try {
      askModels(reply);
      charges = run_.quotas().chargesFor(reply.usage, run_.limits().per_scope);
      reviewText(reply);
      judge(reply);
      reply.correction = !reply.refused.empty();
      reply.ms = since(began);
      record.entry = std::move(reply);
    } catch (const Error& error) {
      // An outage is not recorded, so that a resume asks again.
      if (error.kind() != ErrorKind::model) throw;
      record.entry =
          journal::ModelFailure{error.what(), reply.agent, reply.model,
                                dynamic_cast<const model::BarredError*>(&error) != nullptr};
    }
    run_.record({&record, 1}, store::Durability::process, charges);
    return std::move(record.entry);
  }

  void checkRole() const {
    if (agent_.findModel(completion_.role)) return;
    throw Error(ErrorKind::usage, "the agent has no [models.{}]{}", completion_.role,
                suggestion(completion_.role, agent_.roles()));
  }

  /// Asks the role's model and then, while there is an outage, each fallback. The run leaves a
  /// model for good only once another has answered.
  void askModels(journal::Reply& reply) {
    const model::Request asked = request(reply.model);
    for (;;) {
      const model::Model& model = *agent_.findModel(reply.model);
      const std::string& fallback = model.settings().fallback;
      model::Session& session = run_.session(agent_.route(), reply.model);
      if (session.givenUp() && !fallback.empty()) {
        reply.model = fallback;
        continue;
      }
      const auto began = Clock::now();
      try {
        static_cast<model::Reply&>(reply) =
            model.complete(chat_.transcript, asked, session, run_.cancellation());
        session.learn(reply);
        break;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::outage) throw;
        run_.handle()->emit(key_, Outage{reply.agent, reply.model, error.what(), since(began)});
        if (fallback.empty()) throw;
        logAt(LogLevel::warning, "{}", error.what());
        if (asked.listener.retry) asked.listener.retry("turning to models." + fallback, {});
        reply.gave_up.push_back(std::exchange(reply.model, fallback));
      }
    }
    for (const std::string& role : reply.gave_up) run_.session(agent_.route(), role).giveUp();
  }

  void reserveStep() {
    if (completion_.last) return;
    auto limit = run_.budget().reserveStep();
    if (!limit) return;
    const bool good_place = chat_.answers_run && has_tools_ && !completion_.type;
    throw OutOfBudget{std::move(*limit), good_place ? std::optional(chat_) : std::nullopt};
  }

  /// `role` is that of the model which is being asked, and changes with a fallback.
  model::Request request(const std::string& role) {
    const auto only_reads = [offer = chat_.offer](std::string_view name) {
      const agent::Tool* tool = offer ? offer->find(name) : nullptr;
      if (!tool) return name == agent::readerTool().name();
      return tool->effect == manifest::Effect::read && tool->kind != agent::ToolKind::routine;
    };
    std::function<const model::Toolset*()> with_reader;
    if (chat_.offer) with_reader = [offer = chat_.offer] { return &offer->withReader().toolset(); };
    return {.tools = has_tools_ ? &chat_.offer->toolset() : nullptr,
            .tools_off = completion_.last,
            .only_reads = only_reads,
            .type = type_,
            .temperature = completion_.temperature,
            .stop = completion_.stop,
            .repair = agent_.manifest().repair,
            .listener = listenerFor(*run_.handle(), key_, chat_.policies),
            .tools_with_reader = std::move(with_reader),
            .recap = std::bind_front(&Summariser::recap, &summariser_, std::cref(role)),
            .run = run_.handle()->id()};
  }

  void reviewText(journal::Reply& reply) const {
    if (reply.text.empty() || !anySees(chat_.policies, Stage::reply)) return;
    journal::Review found = review(run_.handle(), chat_.policies, key_,
                                   {.stage = Stage::reply, .value = Json(reply.text)});
    if (found.value) reply.text = toText(*found.value);
    if (const auto refusal = refusalIn(found.verdicts)) {
      reply.text = completion_.last ? "" : "(A policy withheld this reply.)";
      reply.refusal = messages::refusedText(*refusal);
    }
    reply.verdicts = std::move(found.verdicts);
  }

  /// Sets what the model is told if the reply cannot be used, or else its typed value.
  void judge(journal::Reply& reply) const {
    if (reply.blocked) return;
    if (!reply.refusal.empty()) {
      reply.refused = reply.refusal;
    } else if (!reply.calls.empty()) {
      if (!has_tools_ && !offersReader(reply)) reply.refused = messages::noToolsOnOffer();
    } else if (type_ && reply.cut_short) {
      reply.refused = messages::answerCutShort();
    } else if (type_) {
      const auto repair = agent_.manifest().repair ? types::Repair::on : types::Repair::off;
      types::Reading reading = types::readValue(*type_, reply.text, repair);
      if (reading.faults.empty()) types::fillDefaults(*type_, reading.value);
      if (reading.faults.empty() && type_ == agent_.manifest().output.get()) {
        reading.faults = faultsOfOutput(run_, agent_, key_, reading.value);
      }
      if (!reading.faults.empty()) {
        reply.refused = messages::invalidAnswer(*type_, reading.faults);
        return;
      }
      reply.value = std::move(reading.value);
    } else if (reply.cut_short) {
      reply.unfinished = true;
    } else if (trim(reply.text).empty() && completion_.stop.empty()) {
      // With a stop sequence, an empty reply may be all that the strategy was waiting for.
      reply.refused = messages::emptyReply();
    }
  }

  Run& run_;
  const agent::Agent& agent_;
  const std::string& key_;
  Chat& chat_;
  const Completion& completion_;
  const types::Type* type_;
  bool has_tools_;
  Summariser summariser_;
  std::vector<const Record*> recalled_;  // replies and failures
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
