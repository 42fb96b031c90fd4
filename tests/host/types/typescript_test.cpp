// Generics and the operators of TypeScript. tests/corpora compares them with the real compiler.
#include "support/matchers.hpp"
#include "types/print/print.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

constexpr std::string_view codebase = R"ts(
import type { Other } from "./other";
export { Other };
export interface User {
  id: number;
  /** As on the passport. @minLength 1 */
  name: string;
  email?: string | null;
  role: Role;
}
export enum Role { Admin = "admin", Guest = "guest" }
export const enum Flags { None, Read, Write = 1 << 3, Next }
export const COLOURS = ["red", "green"] as const;
export const CODES = { ok: 200, gone: 410 } as const;
export interface Page<T, Cursor = string> { items: T[]; next?: Cursor }
export type Maybe<T> = T | null | undefined;
export type Event = { type: "click"; x: number } | { type: "key"; key: string };
export type DeepPartial<T> = T extends object ? { [K in keyof T]?: DeepPartial<T[K]> } : T;
export interface Folder { name: string; folders: Folder[]; parent?: Folder }
export declare namespace Shop {
  interface Order { line: Order.Line }
  namespace Order { interface Line { count: number; order?: Order } }
}
)ts";

std::string printed(std::string_view text) {
  return printType(*parseType(text, parseDeclarations(codebase)), Style::compact);
}

TEST(TypeScript, OperatorsGiveWhatOneWouldHaveWrittenOut) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"{ a: 1 } & { b?: 2 }", "{ a: 1, b?: 2 }"},
      {"{ a?: string } & { a: 'x' | 1 }", R"({ a: "x" })"},
      {"Event & { type: 'key' }", R"({ type: "key", key: string })"},
      {"'a' | (string & {})", R"("a" | string)"},
      {"string & { brand: 'Id' }", "string"},
      {"Role", R"("admin" | "guest")"},
      {"Role.Guest", R"("guest")"},
      {"Flags", "0 | 1 | 8 | 9"},
      {"keyof typeof Role", R"("Admin" | "Guest")"},
      {"(typeof COLOURS)[number]", R"("red" | "green")"},
      {"typeof CODES[keyof typeof CODES]", "200 | 410"},
      {"Page<number>", "{ items: number[], next?: string }"},
      {"Page<Page<1, 2>, 3>", "{ items: { items: 1[], next?: 2 }[], next?: 3 }"},
      {"{ a: Maybe<1> }", "{ a?: 1 | null }"},
      {"Required<{ a: Maybe<1> }>", "{ a: 1 | null }"},
      {"User['id' | 'role']", R"(number | "admin" | "guest")"},
      {"{ a: User['email'] }", "{ a?: string | null }"},
      {"Page<1>['items'][number]", "1"},
      {"keyof Event", R"("type")"},
      {"Partial<Omit<User, 'name' | 'role'>>", "{ id?: number, email?: string | null }"},
      {"Readonly<Pick<User, 'email' | 'id'>>", "{ email?: string | null, id: number }"},
      {"Omit<Event, 'x'>", R"({ type: "click" | "key" })"},
      {"Exclude<Role | 1, Role.Admin>", R"("guest" | 1)"},
      {"Exclude<boolean, false>", "true"},
      {"Extract<Event, { type: 'key' }>", R"({ type: "key", key: string })"},
      {"NonNullable<Maybe<boolean>>", "boolean"},
      {"Record<Role, 1>", "{ admin: 1, guest: 1 }"},
      {"Partial<Record<Role, 1>>", "{ admin?: 1, guest?: 1 }"},
      {"{ [R in Role as `is_${R}`]?: R }", R"({ is_admin?: "admin", is_guest?: "guest" })"},
      {"type Item<T> = T extends (infer U)[] ? U : never; Item<1[] | 2[] | 3>", "1 | 2"},
      {"interface Full extends Omit<User, 'name' | 'role' | 'email'>, Page<1> { a?: undefined } "
       "Full",
       "{ id: number, items: 1[], next?: string, a?: never }"},
      {"type Date = 1; type Pick = 2; Date | Pick", "1 | 2"},
  };
  for (const auto& [text, meaning] : cases) EXPECT_EQ(printed(text), meaning) << text;
}

TEST(TypeScript, ValuesAreHeldToWhatWasWorkedOut) {
  struct Case {
    const char* type;
    const char* good;
    const char* bad;
  };
  const std::vector<Case> cases = {
      {"Date", R"("2024-02-29T10:00:00Z")", R"("2024-02-29")"},
      {"`v${number}.${string}`", R"("v1.x")", R"("v1-x")"},

      {"Shop.Order", R"({"line": {"count": 1, "order": {"line": {"count": 2}}}})",
       R"({"line": {}})"},
      {"DeepPartial<Folder>", R"({"folders": [{"parent": {}}]})", R"({"folders": [{"name": 1}]})"},
      {"interface Tree<T> { value: T, parts: Tree<T>[], tag?: Tree<string> } Tree<1>",
       R"({"value": 1, "parts": [], "tag": {"value": "", "parts": []}})",
       R"({"value": 1, "parts": [{"value": 2, "parts": []}]})"},
      {"interface A { next?: A & { b: 1 } } A", R"({"next": {"b": 1, "next": {"b": 1}}})",
       R"({"next": {"b": 1, "next": {}}})"},
      {"interface A { a?: 1, n?: A } interface B { b?: 1, n?: B } A & B",
       R"({"n": {"n": {"a": 1, "b": 1}}})", R"({"n": {"n": {"c": 1}}})"},
      // No operator may lose a constraint.
      {"Partial<User>", R"({"name": "a"})", R"({"name": ""})"},
      {"DeepPartial<User>", R"({"name": "a"})", R"({"name": ""})"},
      {"User['name']", R"("a")", R"("")"},
      {"User & { name: string }", R"({"id": 1, "name": "a", "role": "admin"})",
       R"({"id": 1, "name": "", "role": "admin"})"},
      {"/** @maximum 9 */ type N = number | null; NonNullable<N>", "9", "10"},
      {"/** @maximum 9 */ type N = number; integer & N", "9", "10"},
      {"/** @minProperties 1 */ type O = { a?: 1, b?: 1 }; Omit<O, 'b'>", R"({"a": 1})", "{}"},
      {"/** @minProperties 1 */ type O = { a: 1 }; Partial<O>", R"({"a": 1})", "{}"},
      {"/** @minProperties 1 */ interface A { a?: 1 } interface B extends A { b?: 1 } B",
       R"({"b": 1})", "{}"},
      {"/** @maxItems 1 */ type L = 1[]; DeepPartial<L>", "[1]", "[1, 1]"},
  };
  const NamedTypes known = parseDeclarations(codebase);
  for (const auto& [text, good, bad] : cases) {
    const TypePtr type = parseType(text, known);
    for (const TypePtr& form : {type, parseType(printType(*type))}) {
      EXPECT_TRUE(fits(*form, parseJson(good))) << text;
      EXPECT_FALSE(fits(*form, parseJson(bad))) << text;
    }
  }
}

TEST(TypeScript, ATemplateRefusesABoundThatItCouldNotKeep) {
  EXPECT_THAT([] { parseType("/** @maximum 9 */ type K = integer; `n${K}`"); },
              testing::ThrowsMessage<SyntaxError>(test::says("cannot have @maximum")));
}

TEST(TypeScript, KeysMayHaveAType) {
  const TypePtr type = parseType("Record<number | `id-${string}`, 1>");
  EXPECT_TRUE(fits(*type, parseJson(R"({"7": 1, "id-a": 1})")));
  EXPECT_FALSE(fits(*type, parseJson(R"({"x": 1})")));
}

TEST(TypeScript, DescriptionsGoWithTheirProperties) {
  const NamedTypes known = parseDeclarations(codebase);
  const Signature signature = parseSignature("function f(_: Pick<User, 'name'>): Flags", known);
  EXPECT_EQ(findProperty(*signature.parameters, "name")->type->description, "As on the passport.");
  EXPECT_THAT(resolved(*signature.result).description, test::says("8: Write"));
}

TEST(TypeScript, AFaultInAGenericOfAnotherTextIsAtItsUse) {
  const NamedTypes known = parseDeclarations("/* some room */ type Id<T> = T['id'];");
  try {
    parseType("{ a: Id<{ b: 1 }> }", known);
    FAIL();
  } catch (const SyntaxError& error) {
    EXPECT_THAT(error.what(), test::says("no property id"));
    EXPECT_EQ(error.offset(), 5);
  }
}

}  // namespace
}  // namespace mortise::types
