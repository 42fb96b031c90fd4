#include <bit>
#include <cmath>

#include <mortise/json.hpp>
#include <mortise/text.hpp>

#include "support/matchers.hpp"
#include "support/property.hpp"

namespace mortise {
namespace {

using test::says;

std::string faultIn(std::string_view text) {
  try {
    return "read as " + writeJson(parseJson(text));
  } catch (const JsonError& error) {
    return error.what();
  }
}

TEST(Json, NumbersAreWrittenAsPeopleWriteThem) {
  EXPECT_EQ(writeJson(parseJson("[76.5, 0.1, 2.0, 100000.0, -3, 1e300, 1e-7]")),
            "[76.5,0.1,2,100000,-3,1e+300,1e-07]");
  EXPECT_EQ(writeJson(std::nan("")), "null");
}

TEST(Json, EveryDoubleSurvivesWritingAndReading) {
  test::checkProperty(
      [] {
        const auto number =
            std::bit_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()));
        RC_PRE(std::isfinite(number));
        RC_ASSERT(sameJson(parseJson(writeJson(number)), number));
      },
      2000);
}

TEST(Json, AnyBytesAreWrittenAsAValidString) {
  test::checkProperty([](const std::string& bytes) {
    RC_ASSERT(toText(parseJson(writeJson(Json(bytes)))) == mendUtf8(bytes));
  });
}

TEST(Json, AStringOfAnyLengthIsWrittenWhole) {
  for (std::size_t length = 0; length < 1100; ++length) {
    const std::string plain(length, 'a');
    const std::string quoted = '"' + plain + R"(\né")";
    ASSERT_EQ(writeJson(JsonArray{plain + "\né", 12}), '[' + quoted + ",12]");
  }
}

TEST(Json, IntegersKeepSixtyFourBits) {
  const std::string text = "[-9223372036854775808,9007199254740993,18446744073709551615]";
  EXPECT_EQ(writeJson(parseJson(text)), text);
  EXPECT_FALSE(sameJson(parseJson("9007199254740993"), parseJson("9007199254740992.0")));
}

TEST(Json, ANumberMayEndTheText) {
  EXPECT_EQ(parseJson("72.30000000000001").as_double(), 72.30000000000001);
  EXPECT_EQ(parseJson("1e-400").as_double(), 0);
}

TEST(Json, AFaultHasACauseAndAPlace) {
  EXPECT_THAT(faultIn("{\n  \"a\": x}"), says("unexpected `x`", "line 2, column 8"));
  EXPECT_THAT(faultIn(R"({"a": {"b": 1, "\u0062": 2}})"), says("\"b\" is repeated"));
  EXPECT_THAT(faultIn("[99999999999999999999999]"), says("64 bits"));
  EXPECT_THAT(faultIn("[1e400]"), says("1e400 is too large"));
  EXPECT_THAT(faultIn(R"(["\ud83d"])"), says("surrogate"));
  EXPECT_THAT(faultIn("[\"caf\xE9\"]   "), says("not UTF-8"));
  EXPECT_THAT(faultIn("\xEF\xBB\xBF{}"), says("byte order mark"));
  EXPECT_THAT(faultIn("[\"a\nb\"]"), says("line break"));
  EXPECT_THAT(faultIn(R"({"a": "cut)"), says("cut short"));
  EXPECT_THAT(faultIn("{} {}"), says("unexpected `{`", "column 4"));
}

TEST(Json, NestingHasALimit) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_TRUE(tryParseJson(nested(max_json_depth)));
  EXPECT_THAT(faultIn(nested(max_json_depth + 1)), says("nested too deeply"));
}

TEST(Json, LenientReadingMendsWhatExactReadingRefuses) {
  const Json value = parseJson(
      "\xEF\xBB\xBF{\"a\": 1, \"a\": \"\\ud83d\\ud83d\\ude00\xE9\\\\ud83d\"}", JsonRules::lenient);
  EXPECT_EQ(textField(value, "a"), "\uFFFD😀\uFFFD\\ud83d");
  EXPECT_EQ(parseJson("100000000000000000000", JsonRules::lenient).as_double(), 1e20);
}

TEST(Json, FieldsOfTheWrongTypeReadAsEmpty) {
  const Json message = parseJson(R"({"text": 1, "null": null, "whole": 2.0, "half": 0.5})");
  EXPECT_EQ(textField(message, "text"), "");
  EXPECT_EQ(findField(message, "null"), nullptr);
  EXPECT_EQ(integerField(message, "whole"), 2);
  EXPECT_EQ(integerField(message, "half"), std::nullopt);
  EXPECT_TRUE(arrayField(Json(3), "any").empty());
}

TEST(Json, AFieldIsFoundAmongAnyNumberOfOthers) {
  Json message = JsonObject{{"", -1}};
  for (int count = 0; count < 40; ++count) {
    const std::string key = "key" + std::to_string(count);
    ASSERT_EQ(findField(message, key), nullptr);
    message.get_object()[key] = count;
    ASSERT_EQ(integerField(message, key), count);
    ASSERT_EQ(integerField(message, ""), -1);
  }
}

TEST(Json, PrettyFormIndents) {
  EXPECT_EQ(prettyJson(parseJson(R"({"a":[1,{}]})")), "{\n  \"a\": [\n    1,\n    {}\n  ]\n}");
}

}  // namespace
}  // namespace mortise
