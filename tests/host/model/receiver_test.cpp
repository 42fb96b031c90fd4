#include "model/client/receiver.hpp"

#include <random>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "model/apis/chat.hpp"
#include "model_rig.hpp"
#include "support/property.hpp"

namespace mortise::model {
namespace {

using test::callEvent;
using test::deltaEvent;
using test::endEvents;
using test::isJson;
using test::textEvent;
using testing::ElementsAre;
using Texts = std::vector<std::string>;

struct Received {
  Reply reply;
  std::string drafted;
};

Received receive(const Texts& pieces, const Texts& stop = {},
                 Drafts::Source source = Drafts::Source::plain) {
  Received received;
  const Drafts::Receiver gather = [&](std::string_view text) { received.drafted += text; };
  Drafts drafts(gather, source);
  Receiver receiver(chatApi(), stop, drafts);
  for (const std::string& piece : pieces) {
    if (receiver.read(piece) == net::Flow::enough) break;
  }
  received.reply = receiver.finish();
  return received;
}

/// `fields` is JSON without its braces.
std::string piece(std::string_view fields, std::string_view name, std::string_view arguments) {
  JsonObject fragment = parseJson("{" + std::string(fields) + "}").as_object();
  fragment["function"] = JsonObject{{"name", name}, {"arguments", arguments}};
  return callEvent(writeJson(fragment));
}

Texts splitAtRandom(std::string_view text, std::mt19937& random, bool between_characters) {
  const std::size_t longest = 4 + random() % 60;
  Texts pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size())) {
    const std::size_t size = 1 + random() % longest;
    const std::size_t least = between_characters ? firstCharacter(text).size : 1;
    pieces.emplace_back(between_characters ? cutUtf8(text, std::max(size, least))
                                           : text.substr(0, size));
  }
  return pieces;
}

std::string randomText(std::mt19937& random) {
  const Texts words{"<think>", "</think>", "<thi", "\n",   " ",  "END",
                    "EN",      "\nObs:",   "a",    "你好", "\"", "<"};
  std::string text = random() % 2 == 0 ? "<think>" : "";
  for (std::size_t count = random() % 12; count > 0; --count)
    text += words[random() % words.size()];
  return text;
}

Texts textEvents(const Texts& pieces) {
  Texts events;
  std::ranges::transform(pieces, std::back_inserter(events), textEvent);
  events.push_back(endEvents());
  return events;
}

std::string chunk(std::string_view head, std::string_view text, std::string_view tail = "") {
  return fmt::format(R"(data: {{{},"choices":[{{"delta":{{"content":"{}"}}}}]{}}})", head, text,
                     tail) +
         "\n\n";
}

TEST(Receiver, ReadsAllThatMattersOfChunksThatBeginAlike) {
  const std::string usage = R"("usage":{"prompt_tokens":7,"completion_tokens":2})";
  const std::string later_usage = R"("usage":{"prompt_tokens":7,"completion_tokens":5})";
  for (const std::string head : {R"("id":"c","created":1,"usage":null)", R"("id":"{[")",
                                 R"("id":"a,\"choices\":")", R"("x":{"y":1,"choices":2})"}) {
    const Reply reply = receive({chunk(head, "a"), chunk(head, "b"), chunk(R"("id":"d")", "c"),
                                 chunk(head, "d"), chunk(head, "e", "," + usage), endEvents()})
                            .reply;
    EXPECT_EQ(reply.text, "abcde") << head;
    EXPECT_EQ(reply.usage.output_tokens, 2) << head;
  }
  const Reply reply = receive({chunk(usage, "a"), chunk(usage, "b", "," + later_usage),
                               chunk(usage, "c"), endEvents()})
                          .reply;
  EXPECT_EQ(reply.usage.output_tokens, 2);
  EXPECT_THROW(receive({chunk(R"("id":"c")", "a"), chunk(R"("id":"c")", "b", R"(,"error":"down")"),
                        endEvents()}),
               ApiError);
}

TEST(Receiver, GivesTheSameReplyHoweverTheBytesAreSplit) {
  test::checkProperty([](std::uint32_t seed) {
    std::mt19937 random(seed);
    std::string stream = ": waiting\n\n" + deltaEvent(R"({"reasoning_content": "嗯"})");
    for (const auto& text : splitAtRandom(randomText(random), random, true))
      stream += textEvent(text);
    stream += piece(R"("index": 0, "id": "x")", "add", "");
    for (const auto& text : splitAtRandom(R"({"a": "}\"字", "b": {}})", random, true)) {
      stream += piece(R"("index": 0)", "", text);
    }
    stream += deltaEvent("{}", "stop") + R"(data:{"usage":{"prompt_tokens":7}})"
                                         "\n\ndata: [DONE]\n\n";
    stream = replaceAll(stream, "\n", Texts{"\n", "\r\n", "\r"}[random() % 3]);

    const Texts stop{"END", "\nObs:"};
    const Reply whole = receive({stream}, stop).reply;
    const Reply split = receive(splitAtRandom(stream, random, false), stop).reply;
    RC_ASSERT(encodeText(split) == encodeText(whole));
  });
}

TEST(Receiver, GivesTheSameTextHoweverTheDeltasAreSplit) {
  test::checkProperty(
      [](std::uint32_t seed) {
        std::mt19937 random(seed);
        const std::string text = randomText(random);
        const Texts stop{"END", "\nObs:", "N\n"};
        const Received split = receive(textEvents(splitAtRandom(text, random, true)), stop);
        RC_ASSERT(split.reply.text == receive(textEvents({text}), stop).reply.text);
        // Only reasoning that does not come first can slip into the drafts.
        RC_ASSERT(split.reply.text.starts_with(split.drafted) ||
                  text.rfind("</think>") != std::string::npos);
      },
      500);
}

TEST(Receiver, PutsCallsTogetherHoweverTheyAreMarked) {
  const std::string one = R"({"a": 1})";
  const std::string two = R"({"a": 2})";
  const std::string x = R"("index": 0, "id": "x")";
  const std::string zero = R"("index": 0)";
  const std::map<std::string, Texts> streams{
      {"no index", {piece(R"("id": "x")", "add", one), piece(R"("id": "y")", "add", two)}},
      {"one index", {piece(x, "add", one), piece(R"("index": 0, "id": "y")", "add", two)}},
      {"one id", {piece(x, "add", one), piece(R"("index": 1, "id": "x")", "add", two)}},
      {"gaps", {piece(R"("index": 3)", "add", one), piece(R"("index": 900)", "add", two)}},
      {"nothing", {piece("", "add", one), piece(R"("id": "")", "add", two)}},
      {"nothing, in pieces",
       {piece("", "add", ""), piece("", "", one), piece("", "add", ""), piece("", "", two)}},
      {"interleaved",
       {piece(x, "add", "{\"a"), piece(R"("index": 1)", "add", "{"), piece(zero, "", "\": 1}"),
        piece(R"("index": 1)", "", "\"a\": 2}")}},
      {"names in pieces and again",
       {piece(x, "a", ""), piece(zero, "dd", "{\"a\":"), piece(x, "add", " 1}"),
        piece(x, "add", ""), piece(R"("index": 1)", "add", two)}},
      {"an id for each piece",
       {piece(x, "add", "{\"a\":"), piece(R"("index": 0, "id": "y")", "", " 1}"),
        piece(R"("index": 1)", "add", two)}},
      {"a placeholder, and all again at the end",
       {piece(x, "add", "{}"), piece(zero, "", one), piece(x, "add", one),
        piece(R"("index": 1)", "add", two)}},
      {"noise",
       {"data: {\"choices\": null}\n\n", "data: {\"choices\": [{}]}\n\n", "data: ping\n\n",
        deltaEvent(R"({"content": null, "tool_calls": null})"), piece(x, "add", one),
        piece(R"("index": 5, "id": null)", "", ""), piece(R"("index": 1)", "add", two)}},
  };
  for (auto [name, pieces] : streams) {
    pieces.push_back(deltaEvent("{}", "stop"));
    EXPECT_THAT(callsIn(receive(pieces).reply), ElementsAre("add " + one, "add " + two)) << name;
  }
}

TEST(Receiver, TakesArgumentsAsAnObjectOnlyIfItReadsThemExactly) {
  const auto with = [](const std::string& arguments) {
    return receive({R"({"choices": [{"message": {"tool_calls": [{"function": )"
                    R"({"name": "add", "arguments": )" +
                    arguments + "}}]}}]}"})
        .reply;
  };
  EXPECT_THAT(callsIn(with(R"({"a": 9007199254740993})")),
              ElementsAre(R"(add {"a":9007199254740993})"));
  for (const char* inexact : {R"({"a": 1, "a": 2})", R"({"a": 99999999999999999999999})"}) {
    EXPECT_THAT(with(inexact).calls, testing::IsEmpty());
    EXPECT_THAT(with(inexact).refusal, test::says("Error:", "not valid JSON"));
  }
}

TEST(Receiver, KeepsReasoningOutOfTheText) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<think>So.</think>\n\nOne.", "One."},
      {"\n<think>a</think><think>b</think> One.", "One."},
      {"<think>never closed", ""},
      {"So END it is.</think>One.", "So "},
      {"<think>END</think>One.END Two.", "One."},
      {"So it is.\n</think>\n\nOne.", "One."},
      {"Well.\n<think>So.</think>\nOne.", "Well.\nOne."},
      {"Models write <think>thoughts</think> first.",
       "Models write <think>thoughts</think> first."},
      {"It ends in `</think>`.", "It ends in `</think>`."},
      {R"({"a": "x</think>y"})", R"({"a": "x</think>y"})"},
      {"  <thin", "  <thin"},
  };
  for (const auto& [written, text] : cases) {
    EXPECT_EQ(receive(textEvents({written}), {"END"}).reply.text, text) << written;
  }
  EXPECT_EQ(receive(textEvents({"<th", "ink>No.</th", "ink>\nYes", " E", "ND"}), {"END"}).drafted,
            "Yes ");
}

TEST(Receiver, GathersWhatEachServerNeedsBack) {
  const Reply reply =
      receive(
          {
              deltaEvent(
                  R"({"reasoning": "A", "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "A"}]})"),
              deltaEvent(
                  R"({"reasoning": "B", "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "B"}]})"),
              deltaEvent(
                  R"({"reasoning_details": [{"type": "reasoning.text", "index": 0, "signature": "s"}]})"),
              deltaEvent(
                  R"({"content": [{"type": "thinking", "thinking": [{"text": "C"}]}, {"text": "Hi"}]})"),
              piece("", "tick", "{}"),
              callEvent(R"({"extra_content": {"google": {"thought_signature": "g"}}})"),
              endEvents(),
          })
          .reply;
  EXPECT_EQ(reply.text, "Hi");
  EXPECT_THAT(Json(reply.provider),
              isJson(R"({"reasoning": "AB", "thinking": "C", "reasoning_details":
      [{"type": "reasoning.text", "index": 0, "text": "AB", "signature": "s"}]})"));
  ASSERT_EQ(reply.calls.size(), 1U);
  EXPECT_THAT(Json(reply.calls[0].provider),
              isJson(R"({"extra_content": {"google": {"thought_signature": "g"}}})"));
}

TEST(Receiver, KeepsTheLastUsageWhereverItComes) {
  const std::string usage = R"("usage": {"prompt_tokens": 100, "completion_tokens": 5,)"
                            R"( "total_tokens": 120, "prompt_cache_hit_tokens": 64, "cost": 0.5})";
  for (const std::string& chunk :
       {"{" + usage + "}", R"({"choices": [{)" + usage + "}]}", R"({"x_groq": {)" + usage + "}}"}) {
    const Reply reply = receive({R"(data: {"usage": {"prompt_tokens": 3}})"
                                 "\n\n",
                                 deltaEvent("{}", "stop"), "data: " + chunk + "\n\n"})
                            .reply;
    EXPECT_THAT(encodeJson(reply).at("usage"), isJson(R"({"input_tokens": 100, "cached_tokens": 64,
                                                     "output_tokens": 20, "cost": 0.5})"));
  }
}

TEST(Receiver, DoesNotTakeKeepAlivesForProgress) {
  const Drafts::Receiver none;
  Drafts drafts(none, Drafts::Source::plain);
  const Texts stop{"END"};
  Receiver receiver(chatApi(), stop, drafts);
  for (const std::string& idle :
       Texts{"\n\n", ": waiting\n\n", "event: ping\ndata: {}\n\n", textEvent("")}) {
    EXPECT_EQ(receiver.read(idle), net::Flow::waiting) << idle;
  }
  EXPECT_EQ(receiver.read(deltaEvent(R"({"reasoning": "Hm"})")), net::Flow::progress);
  EXPECT_EQ(receiver.read(textEvent("Done. END")), net::Flow::enough);
}

TEST(Receiver, DraftsNoCall) {
  const Texts call{"One mo", "ment.\n<tool", "_call>{\"name\":", " \"add\"}</tool_call>"};
  EXPECT_EQ(receive(textEvents(call), {}, Drafts::Source::prose).drafted, "One moment.");
}

TEST(Receiver, RefusesAnEndlessListOfCalls) {
  Texts pieces;
  for (std::size_t index = 0; index <= max_calls_in_reply; ++index) {
    pieces.push_back(piece("\"index\": " + std::to_string(index), "tick", "{}"));
  }
  EXPECT_THAT([&] { receive(pieces); }, testing::ThrowsMessage<ApiError>(test::says("1000 calls")));
}

}  // namespace
}  // namespace mortise::model
