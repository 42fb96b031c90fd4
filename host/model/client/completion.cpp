#include "model/client/completion.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "model/client/receiver.hpp"
#include "model/client/scripted.hpp"
#include "model/client/window.hpp"
#include "model/protocol/envelope.hpp"
#include "model/protocol/envelope_prompts.hpp"

namespace mortise::model {
namespace {

/// A trim goes well below the limit, so that the next steps fit without another.
std::size_t withHeadroom(std::size_t bytes) {
  return bytes * 7 / 10;
}

std::int64_t estimateTokens(std::size_t bytes) {
  return static_cast<std::int64_t>((bytes + usual_bytes_per_token - 1) / usual_bytes_per_token);
}

double costOf(const Usage& usage, const manifest::Price& price) {
  const auto at = [](std::int64_t tokens, double rate) {
    return static_cast<double>(tokens) * rate / 1e6;
  };
  return at(usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, price.input) +
         at(usage.cache_write_tokens, price.cache_write.value_or(price.input)) +
         at(usage.cached_tokens, price.cached_input.value_or(price.input)) +
         at(usage.output_tokens, price.output);
}

void addUsage(const Usage& more, Usage& total) {
  total.input_tokens += more.input_tokens;
  total.cached_tokens += more.cached_tokens;
  total.cache_write_tokens += more.cache_write_tokens;
  total.output_tokens += more.output_tokens;
  total.cost += more.cost;
}

}  // namespace

Completion::Completion(const Endpoint& endpoint, const Transcript& transcript,
                       const Request& request, const Session& session,
                       const Cancellation& cancellation)
    : endpoint_(endpoint),
      settings_(endpoint.settings()),
      transcript_(transcript),
      request_(request),
      session_(session),
      cancellation_(cancellation),
      adaptations_(session.adaptations()),
      trim_(transcript.trim()) {
  adaptations_.quirks.add(endpoint.knownQuirks());
}

Reply Completion::run() {
  Reply reply = obtain(request_);
  if (protocol() == Protocol::constrained && offered_tools_ && !request_.tools_off) {
    dropRepeatedCalls(reply, transcript_, request_);
    if (reply.calls.empty() && reply.text.empty() && reply.refusal.empty() && !reply.blocked) {
      replaceWithAnswer(reply);
    }
  }
  finish(reply);
  return reply;
}

void Completion::replaceWithAnswer(Reply& reply) {
  Request for_answer = request_;
  for_answer.tools_off = true;
  Reply answer = obtain(std::move(for_answer));
  answer.repairs.insert(answer.repairs.begin(), reply.repairs.begin(), reply.repairs.end());
  addUsage(reply.usage, answer.usage);
  // Session::learn divides bytes by tokens, so the sums are of use only if the server counted both.
  const bool counted = answer.counted_bytes != 0 && reply.counted_bytes != 0;
  answer.counted_bytes = counted ? answer.counted_bytes + reply.counted_bytes : 0;
  reply = std::move(answer);
}

// Only failures count against `retries`. The other ways round the loop end too: a quirk or a
// protocol is adopted once, a thing is dropped once, and a request can shrink only so far.
Reply Completion::obtain(Request request) {
  for (int failures = 0;;) {
    cancellation_.check();
    server_ = endpoint_.capabilities(cancellation_);
    if (server_.lacks_tools) constrain();
    Attempt attempt = prepare(request);
    offered_tools_ = request.tools != nullptr;
    try {
      if (std::optional<Reply> reply = send(attempt)) return std::move(*reply);
    } catch (const ApiError& fault) {
      if (fault.kind == ApiErrorKind::bad_call) {
        Reply reply = refusalFor(fault);
        fillUsage(reply, attempt.bytes, fault.generation.size());
        return reply;
      }
      if (!adapt(attempt, fault)) {
        endpoint_.awaitRetry(fault, ++failures, request_.listener, cancellation_);
      } else if (request_.listener.retry) {
        request_.listener.retry(endpoint_.describe(fault), Duration::zero());
      }
    }
  }
}

bool Completion::constrain() {
  if (settings_.tool_protocol != manifest::ToolProtocol::automatic || adaptations_.constrained) {
    return false;
  }
  logAt(LogLevel::info, "the model {} has no tools, so its replies will be constrained",
        settings_.name);
  adaptations_.constrained = true;
  adjustments_.protocol = Protocol::constrained;
  return true;
}

Protocol Completion::protocol() const {
  using manifest::ToolProtocol;
  if (settings_.api == manifest::Api::scripted) return Protocol::native;
  if (settings_.tool_protocol == ToolProtocol::prompt) return Protocol::prompt;
  const bool moved = settings_.tool_protocol == ToolProtocol::automatic && adaptations_.constrained;
  return moved || settings_.tool_protocol == ToolProtocol::constrained ? Protocol::constrained
                                                                       : Protocol::native;
}

Completion::Attempt Completion::prepare(Request& request) {
  const bool shows_handles = transcript_.showsHandles(trim_);
  if (shows_handles && request.tools_with_reader) request.tools = request.tools_with_reader();
  ToolUse tools(protocol(), request, transcript_.hasCalls());
  const StepForm form{
      .api = &endpoint_.api(), .protocol = tools.protocol(), .quirks = adaptations_.quirks};
  const Transcript& transcript =
      isEnveloped(form.protocol) ? nudged_.emplace(withNudge(form.protocol, transcript_, request))
                                 : transcript_;
  Attempt attempt{.tools = std::move(tools),
                  .history = History(transcript, session_.stepCache(), form, endpoint_.origin()),
                  .prompt = {.instructions = transcript_.instructions(),
                             .temperature = request_.temperature,
                             .quirks = adaptations_.quirks,
                             .dropped = adaptations_.dropped,
                             .max_output = adaptations_.max_output}};
  attempt.tools.offer(attempt.prompt);
  // At a server's default temperature, a small model picks arguments and facts at random.
  const bool has_temperature =
      request.temperature || settings_.temperature || settings_.extra.contains("temperature");
  if (isEnveloped(form.protocol) && !has_temperature) attempt.prompt.temperature = 0;
  if (adaptations_.quirks.has(Quirk::no_response_format)) attempt.prompt.format = {};
  attempt.prompt.format = endpoint_.api().forcible(std::move(attempt.prompt.format));
  encode(attempt);
  fitWindow(attempt);
  if (!shows_handles && transcript_.showsHandles(trim_) && request.tools_with_reader)
    return prepare(request);
  return attempt;
}

void Completion::fitWindow(Attempt& attempt) {
  const auto window = windowBytes(settings_, server_, adaptations_, bytesPerTokenOf(attempt));
  if (!window || attempt.bytes <= *window) return;
  shrink(attempt, withHeadroom(*window), *window);
  if (!server_.cuts_prompts || !server_.window) return;

  const auto tokens =
      static_cast<std::int64_t>(static_cast<double>(attempt.bytes) / bytesPerTokenOf(attempt));
  if (tokens <= *server_.window) return;
  throw Error(ErrorKind::model,
              "the request to the model {} needs about {} tokens, but its server gives it {} and "
              "would drop the rest; raise OLLAMA_CONTEXT_LENGTH where the server runs, shorten the "
              "task or the instructions, or offer fewer tools",
              settings_.name, tokens, *server_.window);
}

/// Where the server would not report an overflow, the estimate has to err on the safe side.
double Completion::bytesPerTokenOf(const Attempt& attempt) const {
  const double counted = bytesPerToken(adaptations_);
  if (!server_.cuts_prompts || attempt.has_images) return counted;
  const std::size_t tokens =
      cautiousTokenCount(attempt.body) - cautiousTokenCount(attempt.prompt.format.schema);
  return std::min(counted, static_cast<double>(attempt.bytes) / static_cast<double>(tokens));
}

void Completion::encode(Attempt& attempt) const {
  EncodedHistory history = attempt.history.encode(trim_);
  attempt.prompt.steps = std::move(history.steps);
  attempt.has_images = history.image_surplus.has_value();
  attempt.body = endpoint_.api().encodeRequest(attempt.prompt, settings_);
  attempt.bytes =
      attempt.body.size() - attempt.prompt.format.schema.size() - history.image_surplus.value_or(0);
}

/// It drops enough to leave room for the recap and for many more steps, since each costs a request.
void Completion::dropWithRecap(Attempt& attempt, std::size_t wanted, std::size_t needed) {
  const std::size_t most_room = needed / 4;
  const std::size_t rest =
      attempt.bytes - std::min(attempt.bytes, trim_.summary.size() + trim_.ledger.size());
  const std::size_t wanted_rest = wanted - std::min(wanted, most_room);
  const Trim last = trim_;
  trim_.summary = trim_.ledger = "";
  trim_ = trimOldSteps(attempt.history, trim_, rest - std::min(rest, wanted_rest));
  encode(attempt);
  const std::size_t room =
      std::clamp(needed - std::min(needed, attempt.bytes), most_room / 2, most_room);
  request_.recap(last, trim_, room, needed);
}

/// Trims towards `wanted` bytes, and touches the latest step only to get within `needed`. Returns
/// whether the request is now smaller.
bool Completion::shrink(Attempt& attempt, std::size_t wanted, std::size_t needed) {
  const std::size_t before = attempt.bytes;
  Trim next = trimOldSteps(attempt.history, trim_, before - wanted);
  if (request_.recap && (next.first != trim_.first || next.resumed != trim_.resumed)) {
    dropWithRecap(attempt, wanted, needed);
  } else {
    trim_ = std::move(next);
  }
  encode(attempt);
  if (attempt.bytes > needed) {
    trim_ = squeezeLatestStep(attempt.history, trim_, attempt.bytes - needed).value_or(trim_);
    encode(attempt);
  }
  if (attempt.bytes >= before) return false;
  logAt(LogLevel::info, "trimmed a request to the model {} from {} to {}", settings_.name,
        formatSize(before), formatSize(attempt.bytes));
  return true;
}

std::optional<Reply> Completion::send(const Attempt& attempt) {
  Drafts drafts(request_.listener.draft, attempt.tools.draftSource());
  Receiver receiver(endpoint_.api(), attempt.tools.stop(), drafts);
  if (settings_.api == manifest::Api::scripted) {
    receiver.read(scriptedResponse(settings_, session_.reserveReply()));
  } else {
    try {
      endpoint_.post(
          endpoint_.api().path(), attempt.body, cancellation_,
          [&](const net::Response&, auto bytes) { return receiver.read(bytes); }, request_.run,
          request_.purpose);
    } catch (const ApiError&) {
      // A failure after the reply is complete loses at most the usage.
      if (!receiver.complete()) throw;
    }
  }
  Reply reply = receiver.finish();

  // Servers apply stop sequences to reasoning too, and then no answer ever comes.
  const bool only_reasoned = (receiver.text().reasoned() || !reply.provider.empty()) &&
                             reply.text.empty() && reply.calls.empty() && !reply.cut_short &&
                             !reply.blocked;
  if (only_reasoned && !attempt.prompt.stop.empty() && !receiver.text().stopped() &&
      !adaptations_.quirks.has(Quirk::no_stop) && settings_.api != manifest::Api::scripted) {
    adopt(Quirk::no_stop, "a stop sequence ended its reasoning");
    return std::nullopt;
  }

  fillUsage(reply, attempt.bytes, receiver.text().bytes());
  attempt.tools.read(reply);
  drafts.finish(reply.text);
  return reply;
}

Reply Completion::refusalFor(const ApiError& bad_call) const {
  const auto quote = [&](std::string_view text) {
    return shorten(endpoint_.withoutSecrets(text), 800);
  };
  std::string refusal = "Error: the call was not run: " + quote(bad_call.what());
  if (!bad_call.generation.empty()) refusal += "\nYou wrote: " + quote(bad_call.generation);
  return {.refusal = std::move(refusal)};
}

bool Completion::adapt(Attempt& attempt, const ApiError& fault) {
  if (fault.kind == ApiErrorKind::too_long) {
    const std::size_t refused = attempt.bytes;
    adaptations_.max_bytes = adjustments_.max_bytes = refused * 9 / 10;
    return shrink(attempt, withHeadroom(refused), refused * 3 / 4) || dropImages(attempt, fault);
  }
  if (fault.kind == ApiErrorKind::stale) return dropReasoning(attempt, fault);
  if (fault.kind == ApiErrorKind::no_tools) return constrain();
  if (!fault.blamesRequest()) return false;
  const bool blind = fault.says("image") || fault.says("multimodal") || fault.names("vision");
  if (blind && dropImages(attempt, fault)) return true;
  if (const auto cap = endpoint_.api().lowerOutputCap(fault, attempt.prompt, settings_)) {
    adaptations_.max_output = adjustments_.max_output = *cap;
    return true;
  }
  const std::optional<Quirk> quirk = endpoint_.api().remedy(fault, attempt.prompt, settings_);
  if (quirk) adopt(*quirk, endpoint_.describe(fault));
  return quirk.has_value() || dropExtra(fault);
}

/// Stops sending the reasoning of the steps so far. That of later steps is still sent, since it
/// will fit the history as it then is.
bool Completion::dropReasoning(const Attempt& attempt, const ApiError& fault) {
  if (!attempt.history.hasReasoning(trim_)) return false;
  logAt(LogLevel::info, "the model {} will not get its reasoning so far: {}", settings_.name,
        endpoint_.describe(fault));
  trim_.stale = transcript_.size();
  return true;
}

bool Completion::dropImages(const Attempt& attempt, const ApiError& fault) {
  if (!attempt.has_images) return false;
  adopt(Quirk::no_images, endpoint_.describe(fault));
  return true;
}

/// Drops a key of `extra` that the server says it does not know. A known key with a wrong value
/// stays an error, for the operator to mend.
bool Completion::dropExtra(const ApiError& fault) {
  if (!fault.saysUnknown()) return false;
  const auto* blamed = std::ranges::find_if(settings_.extra, [&](const auto& member) {
    const std::string key(member.key());
    return fault.names(toLower(key)) && std::ranges::count(adaptations_.dropped, key) == 0;
  });
  if (blamed == settings_.extra.end()) return false;
  const std::string key(blamed->key());
  logAt(LogLevel::warning, "requests to the model {} will go without extra.{}: {}", settings_.name,
        key, endpoint_.describe(fault));
  adaptations_.dropped.push_back(key);
  adjustments_.dropped.push_back(key);
  return true;
}

void Completion::adopt(Quirk quirk, std::string_view reason) {
  logAt(LogLevel::info, "requests to the model {} will have {}: {}", settings_.name, nameOf(quirk),
        reason);
  adaptations_.quirks.add(quirk);
  adjustments_.quirks.push_back(quirk);
}

void Completion::fillUsage(Reply& reply, std::size_t prompt_bytes, std::size_t text_bytes) const {
  Usage& usage = reply.usage;
  if (usage.input_tokens > 0) {
    reply.counted_bytes = static_cast<std::int64_t>(prompt_bytes);
  } else {
    usage.input_tokens = estimateTokens(prompt_bytes);
  }
  if (usage.output_tokens == 0) {
    std::size_t bytes =
        text_bytes + (reply.provider.empty() ? 0 : writeJson(reply.provider).size());
    for (const ToolCall& call : reply.calls) bytes += call.name.size() + call.arguments.size();
    usage.output_tokens = estimateTokens(bytes);
  }
  if (settings_.price) usage.cost = costOf(usage, *settings_.price);
}

void Completion::finish(Reply& reply) {
  transcript_.assignIds(reply.calls);
  markOrigin(reply, endpoint_.origin());
  if (trim_ != transcript_.trim()) adjustments_.trim = trim_;
  reply.adjustments = adjustments_;
}

}  // namespace mortise::model
