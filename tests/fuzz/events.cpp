// The input is the body of a response from a model's server.
#include <vector>

#include <mortise/text.hpp>

#include "model/apis/chat.hpp"
#include "model/apis/wire.hpp"
#include "model/client/receiver.hpp"
#include "targets.hpp"

namespace mortise::fuzz {
namespace {

using Pieces = std::vector<std::string_view>;

Pieces piecesOf(std::string_view body, std::size_t size) {
  Pieces pieces;
  for (std::size_t at = 0; at < body.size(); at += size) pieces.push_back(body.substr(at, size));
  return pieces;
}

std::vector<std::string> eventsIn(const Pieces& pieces) {
  std::vector<std::string> seen;
  const net::EventStream::Handler keep = [&](const net::Event& event) {
    require(!event.data.empty(), "an event has data");
    for (const std::string_view part : {event.name, event.data, event.id}) seen.emplace_back(part);
  };
  net::EventStream stream;
  for (const std::string_view piece : pieces) stream.feed(piece, keep);
  stream.finish(keep);
  seen.push_back(stream.lastId());
  seen.push_back(stream.retry() ? std::to_string(stream.retry()->count()) : "");
  return seen;
}

/// The reply as the journal would have it, or else the kind of fault.
std::string replyIn(const Pieces& pieces, const model::Api& api, model::Drafts::Source source) {
  static const std::vector<std::string> stop = {"\nObservation:"};
  const model::Drafts::Receiver listener = [](std::string_view draft) {
    require(isUtf8(draft), "a draft is UTF-8", draft);
  };
  model::Drafts drafts(listener, source);
  model::Receiver receiver(api, stop, drafts);
  try {
    for (const std::string_view piece : pieces) {
      const net::Flow flow = receiver.read(piece);
      if (flow == net::Flow::finished || flow == net::Flow::enough) break;
    }
    const model::Reply reply = receiver.finish();
    require(reply.usage.input_tokens >= 0 && reply.usage.output_tokens >= 0 &&
                reply.usage.cached_tokens >= 0 && reply.usage.cost >= 0,
            "no usage is negative");
    const std::string entry = encodeText(reply);
    const auto resumed = decodeJson<model::Reply>(parseJson(entry, JsonRules::lenient));
    require(sameJson(encodeJson(resumed), encodeJson(reply)), "the journal keeps a reply", entry);
    return entry;
  } catch (const model::ApiError& fault) {
    return "fault " + std::to_string(static_cast<int>(fault.kind));
  }
}

}  // namespace

void events(std::string_view input) {
  const Pieces whole = {input};
  const Pieces cut = piecesOf(input, 2 + input.size() % 61);
  const std::vector<std::string> expected = eventsIn(whole);
  require(eventsIn(cut) == expected && eventsIn(piecesOf(input, 1)) == expected,
          "the events are the same however the stream is split");

  for (const model::Api* api :
       {&model::chatApi(), &model::responsesApi(), &model::anthropicApi()}) {
    const std::string reply = replyIn(whole, *api, model::Drafts::Source::plain);
    const std::string again = replyIn(cut, *api, model::Drafts::Source::prose);
    require(again == reply, "so is the reply", join({reply, again}, "\n"));
  }
}

}  // namespace mortise::fuzz
