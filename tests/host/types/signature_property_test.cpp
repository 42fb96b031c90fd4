#include "host/types/random_signature.hpp"
#include "support/property.hpp"
#include "types/print/print.hpp"
#include "types/schema/from_schema.hpp"
#include "types/schema/to_schema.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/repair.hpp"

namespace mortise::types {
namespace {

using test::RandomSignature;

constexpr int calls_per_signature = 20;

void assertJudgedAlike(const Type& left, const Type& right, RandomSignature& random) {
  for (int i = 0; i < calls_per_signature; ++i) {
    const Json call = random.arguments();
    RC_LOG() << writeJson(call) << '\n';
    RC_ASSERT(fits(left, call) == fits(right, call));
  }
}

TEST(RandomSignatures, GiveBothValidAndInvalidCalls) {
  int valid = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    RandomSignature random(seed);
    valid += fits(*parseSignature(random.text()).parameters, random.arguments()) ? 1 : 0;
  }
  EXPECT_GT(valid, 60);
  EXPECT_LT(valid, 160);
}

TEST(RandomSignatures, SurvivePrintingAndParsing) {
  test::checkProperty([](std::uint64_t seed) {
    RandomSignature random(seed);
    const Signature original = parseSignature(random.text());
    for (const Style style : {Style::full, Style::compact}) {
      const std::string printed = printSignature(original, style);
      RC_LOG() << printed << '\n';
      const Signature again = parseSignature(printed);
      assertJudgedAlike(*original.parameters, *again.parameters, random);

      // Once named types are inline, unions of literals merge; after that nothing changes.
      const std::string settled = printSignature(again, style);
      RC_ASSERT(printSignature(parseSignature(settled), style) == settled);
      RC_ASSERT(shapeHash(parseSignature(settled)) == shapeHash(again));
    }
  });
}

TEST(RandomSignatures, KeepTheirDescriptionsAndDefaultsWhenPrinted) {
  test::checkProperty([](std::uint64_t seed) {
    const Signature original = parseSignature(RandomSignature(seed).text());
    const Signature again = parseSignature(printSignature(original));
    RC_ASSERT(again.description == original.description);
    RC_ASSERT(propertyNames(*again.parameters) == propertyNames(*original.parameters));
    for (const auto& [name, type] : original.parameters->object.properties) {
      const Type& reread = *findProperty(*again.parameters, name)->type;
      RC_ASSERT(reread.description.starts_with(type->description));
      RC_ASSERT(
          sameJson(reread.default_value.value_or("none"), type->default_value.value_or("none")));
    }
  });
}

TEST(RandomSignatures, JudgeValuesAsTheirSchemasDo) {
  test::checkProperty([](std::uint64_t seed) {
    RandomSignature random(seed);
    const TypePtr parameters = parseSignature(random.text()).parameters;
    RC_LOG() << random.text() << '\n';
    assertJudgedAlike(*parameters, *fromSchema(toSchema(*parameters)), random);
  });
}

TEST(RandomSignatures, NeverHaveAValidCallRepaired) {
  test::checkProperty([](std::uint64_t seed) {
    RandomSignature random(seed);
    const TypePtr parameters = parseSignature(random.text()).parameters;
    for (int i = 0; i < calls_per_signature; ++i) {
      const Json call = random.arguments();
      if (!fits(*parameters, call)) continue;
      const Reading reading = readValue(*parameters, writeJson(call), Repair::on);
      RC_ASSERT(reading.repairs.empty() && reading.faults.empty());
      RC_ASSERT(writeJson(reading.value) == writeJson(call));
    }
  });
}

TEST(RandomSignatures, WhenDamagedEitherParseOrAreRefusedAtAPlace) {
  test::checkProperty(
      [](std::uint64_t seed) {
        constexpr std::string_view marks = "{}[]()<>|?:,\"'\\/*@\n .";
        std::string text = RandomSignature(seed).text();
        std::mt19937_64 random(seed);
        const std::size_t at = random() % text.size();
        text.replace(at, random() % 12, random() % 2, marks[random() % marks.size()]);
        RC_LOG() << text << '\n';
        std::string printed;
        try {
          printed = printSignature(parseSignature(text));
        } catch (const SyntaxError& error) {
          RC_ASSERT(error.offset() <= text.size());
          return;
        }
        RC_ASSERT(printSignature(parseSignature(printed)).size() > 0U);
      },
      1000);
}

}  // namespace
}  // namespace mortise::types
