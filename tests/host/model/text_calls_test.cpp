#include "model/protocol/text_calls.hpp"

#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mortise/text.hpp>

#include "support/property.hpp"
#include "types/schema/from_schema.hpp"

namespace mortise::model {
namespace {

using TextCases = std::vector<std::pair<std::string, std::string>>;

TextCalls takeFrom(std::string_view text, CallsExpected expected = CallsExpected::no) {
  static const std::vector<types::Signature> tools{
      {.name = "f", .parameters = types::fromSchema(parseJson(R"({"properties": {
          "a": {"type": "integer"}, "b": {"type": "string"}, "list": {"type": "array"},
          "flag": {"type": "boolean"}, "either": {"anyOf": [{"type": "string"}, {"type": "number"}]}
      }})"))},
      {.name = "g", .parameters = types::fromSchema(JsonObject())}};
  return takeCalls(text, tools, expected);
}

/// What is left of the text, then " | NAME ARGUMENTS" for each call.
std::string outcomeOf(std::string_view text, CallsExpected expected = CallsExpected::no) {
  const TextCalls taken = takeFrom(text, expected);
  std::string outcome = taken.text;
  for (const ToolCall& call : taken.calls) outcome += " | " + call.name + " " + call.arguments;
  return outcome;
}

/// One call, f({"a":1,"b":"2"}), in each form that has tags.
const std::vector<std::string>& markedForms() {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): the long ones take several lines
  static const std::vector<std::string> forms{
      "<tool_call>\n{\"name\": \"f\", \"arguments\": {\"a\":1,\"b\":\"2\"}}\n</tool_call>",
      "<tool_call>\n<function=f>\n<parameter=a>\n1\n</parameter>\n<parameter=b>\n2\n</parameter>\n"
      "</function>\n</tool_call>",
      "<tool_call>f\n<arg_key>a</arg_key>\n<arg_value>1</arg_value><arg_key>b</arg_key>"
      "<arg_value>2</arg_value></tool_call>",
      R"(<|python_tag|>{"name":"f","parameters":{"a":1,"b":"2"}})",
      R"(<|python_tag|>[f(a=1, b="2")])",
      R"(<function=f>{"a":1,"b":"2"}</function>)",
      R"([TOOL_CALLS]f[ARGS]{"a":1,"b":"2"})",
      R"([TOOL_CALLS]f[CALL_ID]a1b2c3d4e[ARGS]{"a":1,"b":"2"})",
      R"([TOOL_CALLS][{"name":"f","arguments":{"a":1,"b":"2"},"id":"x"}])",
      R"(<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{"a":1,"b":"2"})"
      "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
      "<｜tool▁call▁begin｜>function<｜tool▁sep｜>f\n```json\n{\"a\":1,\"b\":\"2\"}\n```"
      "<｜tool▁call▁end｜>",
      R"(<｜DSML｜tool_calls><｜DSML｜invoke name="f"><｜DSML｜parameter name="a" string="false">1)"
      R"(</｜DSML｜parameter><｜DSML｜parameter name="b" string="true">2</｜DSML｜parameter>)"
      "</｜DSML｜invoke></｜DSML｜tool_calls>",
      R"(<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a":1,"b":"2"}<|call|>)",
      R"(<|start|>assistant to=functions.f<|channel|>commentary json<|message|>{"a":1,"b":"2"})",
      "<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0<|tool_call_argument_begin|>"
      R"({"a":1,"b":"2"}<|tool_call_end|><|tool_calls_section_end|>)",
      R"(<|tool_call>call:f{a:1,b:<|"|>2<|"|>}<tool_call|>)",
  };
  // NOLINTEND(bugprone-suspicious-missing-comma)
  return forms;
}

constexpr std::string_view the_call = R"( | f {"a":1,"b":"2"})";

TEST(TextCalls, ReadsEveryMarkedForm) {
  for (const std::string& form : markedForms()) {
    EXPECT_EQ(outcomeOf(form), the_call) << form;
    EXPECT_EQ(outcomeOf(fmt::format("It's `x` < 2.\n{0}\n{0}", form)),
              fmt::format("It's `x` < 2.{0}{0}", the_call));
    EXPECT_EQ(outcomeOf("````xml\n" + form + "\n````\n"), the_call) << form;
  }
}

TEST(TextCalls, ReadsAWholeReplyWithNoTags) {
  const TextCases cases{
      {R"( {"name":"f","parameters":{"a":1}} )", R"( | f {"a":1})"},
      {"```json\n{\"arguments\":{},\"name\":\"g\"}\n```", " | g {}"},
      {R"({"name":"g","arguments":{}}; {"name":"f","arguments":"{}"})", R"( | g {} | f "{}")"},
      {R"([{"type":"function","function":{"name":"g","arguments":{}}}])", " | g {}"},
      {R"({'name': 'functions.g', 'arguments': {},})", " | functions.g {}"},
      {"[f(b='x, (y', list=['z'], flag=True), g()]",
       R"( | f {"b":'x, (y',"list":['z'],"flag":True} | g {})"},
  };
  for (const auto& [text, outcome] : cases) EXPECT_EQ(outcomeOf(text), outcome);
}

TEST(TextCalls, DoesWithoutOpeningOrClosingTags) {
  for (const char* const text : {
           R"(<tool_call>{"name":"f","arguments":{"a":1}})",
           R"({"name":"f","arguments":{"a":1}}</tool_call>)",
           "<tool_call>\n```json\n{\"name\":\"f\",\"arguments\":{\"a\":1}}\n```\n</tool_call>",
           "<function=f><parameter=a>1</parameter></function></tool_call>",
           "<tool_call><function=f><parameter=a>1</parameter>",
           "<function=f>\n<parameter=a>\n1\n</function>",
           "f<arg_key>a</arg_key><arg_value>1</arg_value>",
           R"(f[ARGS]{"a":1})",
           R"(f<｜tool▁sep｜>{"a":1})",
           R"(to=functions.f<|message|>{"a":1})",
           R"(functions.f:0<|tool_call_argument_begin|>{"a":1})",
           "call:f{a:1}<tool_call|>",
           "<|tool_call>call:f{a:1}",
       }) {
    EXPECT_EQ(outcomeOf(std::string("So:\n") + text), R"(So: | f {"a":1})") << text;
  }
  EXPECT_EQ(outcomeOf("<function=f><parameter=a>1<parameter=b>2</parameter></function>"), the_call);
  EXPECT_EQ(outcomeOf("<tool_call>g</tool_call><function=g></function>Done."),
            "Done. | g {} | g {}");
}

TEST(TextCalls, LeavesProseAlone) {
  std::vector<std::string> texts{
      R"(Send {"name": "f", "arguments": {"a": 1}} to it.)",
      R"({"name": "f", "arguments": {}} is the form.)",
      R"({"name": "f"})",
      R"({"name": "f", "description": "A tool.", "parameters": {}})",
      R"({"name": "other", "arguments": {}})",
      R"({"answer": "<function=g></function>"})",
      "[f(a=1)] is Python.",
      "[other(a=1)]",
      "[]",
      "Calls go in <tool_call> tags, or in <function=f> ones; call:f{a:1} is not enough.",
      "```python\nprint(1)\n```",
      "<|channel|>analysis<|message|>Perhaps <tool_call>g</tool_call><|end|>",
  };
  for (const std::string& form : markedForms()) {
    texts.push_back("Like this:\n````\n" + form + "\n````\nSee?");
    texts.push_back("~~~\n" + form + "\n~~~\nThat is how.");
    texts.push_back("Write ``" + form + "`` to call it.");
  }
  for (const std::string& text : texts) EXPECT_EQ(outcomeOf(text, CallsExpected::yes), text);
}

TEST(TextCalls, TakesAWrongCallOnlyWhereCallsAreExpected) {
  const TextCases cases{
      {R"(<tool_call>{"name":"ff","arguments":{}}</tool_call>)", " | ff {}"},
      {"<function=other><parameter=a>1</parameter></function>", R"( | other {"a":1})"},
      {"<tool_call>please call f</tool_call>", " |  please call f"},
  };
  for (const auto& [text, outcome] : cases) {
    EXPECT_EQ(outcomeOf(text, CallsExpected::yes), outcome);
    EXPECT_EQ(outcomeOf(text, CallsExpected::no), text);
  }
}

TEST(TextCalls, KeepsTheModelsOwnText) {
  const TextCases cases{
      {R"(<tool_call>{"name":"f","arguments":{"a":1, "a":99999999999999999999}})",
       R"({"a":1, "a":99999999999999999999})"},
      {R"(<tool_call>{"name":"f","arguments":{"b":"}</tool_call>```\""}}</tool_call>)",
       R"({"b":"}</tool_call>```\""})"},
      {"<function=f><parameter=a>99999999999999999999</parameter><parameter=a>1</parameter>",
       R"({"a":99999999999999999999,"a":1})"},
      {R"(<|tool_call>call:f{a:1e+2,a:[{k:<|"|>"}<|"|>}]})", R"({"a":1e+2,"a":[{"k":"\"}"}]})"},
      {R"(<tool_call>{"name":"f","arguments":{"a":1)", R"({"a":1)"},
      {R"({"name":"f","arguments":{"b":"x)", R"({"b":"x)"},
  };
  for (const auto& [text, arguments] : cases) EXPECT_EQ(outcomeOf(text), " | f " + arguments);
}

TEST(TextCalls, TypesBareTextByTheSignature) {
  const TextCases cases{
      {"b>\n  true\n\n", R"("b":"  true\n")"},
      {"b>\r\nx\r\n", R"("b":"x")"},
      {R"(b>"x")", R"("b":"\"x\"")"},
      {"b><p></function></parameter> x", R"("b":"<p></function></parameter> x")"},
      {"a> 1 ", R"("a":1)"},
      {R"(a>1,"b":"x")", R"("a":"1,\"b\":\"x\"")"},
      {"flag>True", R"("flag":True)"},
      {R"(list>["x"])", R"("list":["x"])"},
      {"either>1.5", R"("either":1.5)"},
      {"either>true", R"("either":"true")"},
  };
  for (const auto& [argument, member] : cases) {
    EXPECT_EQ(outcomeOf("<function=f><parameter=" + argument + "</parameter></function>"),
              " | f {" + member + "}");
  }
}

TEST(TextCalls, NeverMakesJsonOfAGarbledCall) {
  for (const char* const text : {
           R"(<tool_call>{"name":"f","arguments":{"a":1}</tool_call>)",
           R"(<tool_call>{"name":"f","arguments":{"a":1},"b":"2"}</tool_call>)",
           R"(<tool_call>{"name":"f","arguments":{"a":1},"arguments":{"a":2}}</tool_call>)",
           R"(<tool_call>{"name":"f","name":"g","arguments":{}}</tool_call>)",
           R"(<tool_call>{"name":"f","arguments":}</tool_call>)",
           R"(<tool_call>{"name":"f","a":1}</tool_call>)",
           "<function=f><parameter=a>1</parameter><parameter=b",
           "[f(1)]",
           "[f(a=1 + 2)]",
       }) {
    const TextCalls taken = takeFrom(text);
    ASSERT_EQ(taken.calls.size(), 1) << text;
    EXPECT_NE(taken.calls[0].arguments, "");
    EXPECT_FALSE(tryParseJson(taken.calls[0].arguments)) << text;
  }
}

TEST(TextCalls, NeverCompletesACallThatWasCutShort) {
  for (const std::string& form : markedForms()) {
    for (std::size_t size = 0; size < form.size(); ++size) {
      const std::string start = form.substr(0, size);
      for (const ToolCall& call : takeFrom(start).calls) {
        const bool between_tags = call.arguments == R"({"a":1})" && trim(start).ends_with('>');
        const bool whole = between_tags || " | f " + call.arguments == the_call;
        EXPECT_TRUE(whole || (!call.arguments.empty() && !tryParseJson(call.arguments))) << start;
      }
    }
  }
}

TEST(TextCalls, IsLinearOnTextThatKeepsOpeningThings) {
  for (const std::string_view piece :
       {"<tool_call>", "<tool_call>{", "<tool_call>a b ", "<function=", "<function=f><parameter=b>",
        "[TOOL_CALLS]a b", "[TOOL_CALLS][", "[", "{\"", "{", "` ``", "```a\n", "to=", "call:f{",
        "a:", " ", "f<arg_key>"}) {
    std::string text = "<";
    while (text.size() < 500'000) text += piece;
    EXPECT_LE(takeFrom(text + ".", CallsExpected::yes).text.size(), text.size() + 1);
  }
}

TEST(TextCalls, LosesNothingOfATextInWhichItFindsNoCall) {
  test::checkProperty(
      [](unsigned seed) {
        std::mt19937 random(seed);
        std::string text;
        for (int count = 0; count < 4; ++count) {
          const std::string& form = markedForms()[random() % markedForms().size()];
          text += form.substr(random() % form.size(), random() % 40);
        }
        const TextCalls taken = takeFrom(text, CallsExpected::yes);
        RC_ASSERT(taken.calls.empty() == (taken.text == trim(text)));
      },
      2000);
}

TEST(ProseLength, StopsWhereACallMayStart) {
  for (const std::string& form : markedForms()) {
    for (std::size_t size = 0; size <= form.size(); ++size) {
      EXPECT_EQ(proseLength("Wait. " + form.substr(0, size)), 6) << form.substr(0, size);
    }
  }
  for (const std::string form : {" [f(a=1)]", "[{\"name\":", "```json\n{\"name\":"}) {
    for (std::size_t size = 0; size <= form.size(); ++size) {
      EXPECT_EQ(proseLength(form.substr(0, size)), 0) << form.substr(0, size);
    }
  }
  for (const std::string_view text : {"Hi", "a < b, <b>[1] {x}", "[a link](x)", "```c\nint a;"}) {
    EXPECT_EQ(proseLength(text), text.size()) << text;
  }
}

TEST(TextCalls, ACallThatAnArgumentQuotesNeitherEndsItNorIsTaken) {
  const std::string start =
      "<function=f><parameter=b>So: <tool_call>g</tool_call><tool_call>g</tool_call>";
  const TextCalls stopped = takeFrom(start, CallsExpected::yes);
  ASSERT_EQ(stopped.calls.size(), 1U);
  EXPECT_FALSE(tryParseJson(stopped.calls[0].arguments).has_value());
  EXPECT_EQ(outcomeOf(start + "</parameter></function>"),
            R"( | f {"b":"So: <tool_call>g</tool_call><tool_call>g</tool_call>"})");
}

}  // namespace
}  // namespace mortise::model
