#include "manifest/secrets/tokens.hpp"

#include <map>

#include "base/log.hpp"
#include "base/system/file.hpp"
#include "manifest/secrets/secrets.hpp"
#include "manifest/toml/file.hpp"
#include "manifest/toml/table.hpp"
#include "manifest/toml/toml.hpp"

namespace mortise::manifest {
namespace {

constexpr std::string_view tokens_shape = R"({
  /** @minItems 1 */
  token: {
    key_env: string,
    /** @minLength 1 */
    name?: string,
    /** @maxLength 256 */
    scope: string,
    /** @minItems 1 */
    can: ("run" | "read" | "approve" | "call" | "erase")[],
    /** @minItems 1 */
    agents?: string[],
    context?: Record<string, string>,
  }[],
})";

constexpr std::size_t shortest_strong_key = 16;

void readTokenKey(const Table& table, Token& token) {
  if (!table.read("key_env", token.key_env)) return;
  token.name = token.key_env;  // unless it has one of its own
  if (!isVariableName(token.key_env)) {
    table.report("key_env",
                 "must be the name of an environment variable, such as DESK_TOKEN; the key itself "
                 "is never written in this file");
    return;
  }
  token.key = trim(environmentVariable(token.key_env).value_or(""));
  if (token.key.empty()) {
    table.report("key_env", "the variable {} is not set; put the token's key in it", token.name);
  } else if (token.key.size() < shortest_strong_key) {
    logAt(LogLevel::warning, "the key in {} is easy to guess; use `openssl rand -hex 24`",
          token.name);
  }
}

Token readToken(const Table& table) {
  Token token;
  readTokenKey(table, token);
  table.read("name", token.name);
  table.read("scope", token.scope);
  table.read("context", token.context);
  const Table rights = table["can"];
  for (std::size_t index = 0; index < rights.itemCount(); ++index) {
    if (Right right{}; rights.read(index, right, right_names)) token.can.insert(right);
  }
  if (table.has("agents")) token.agents.emplace();
  for (std::size_t index = 0; index < table["agents"].itemCount(); ++index) {
    if (std::string agent; table["agents"].read(index, agent)) token.agents->insert(agent);
  }
  return token;
}

}  // namespace

std::vector<Token> readTokens(const std::filesystem::path& file) {
  const std::string text = readTextFile(file, max_manifest_bytes);
  Diagnostics diagnostics;
  auto document = parseToml(text, file.string(), diagnostics);
  if (!document) diagnostics.throwIfAny();
  static const types::TypePtr shape = types::parseType(tokens_shape);
  document->check(*shape);

  std::vector<Token> tokens;
  std::map<std::string, std::size_t> lines;
  const Table tables = Table(*document)["token"];
  for (std::size_t index = 0; index < tables.itemCount(); ++index) {
    const Table table = tables[index];
    const Token& token = tokens.emplace_back(readToken(table));
    const auto [first, is_new] = lines.emplace(token.key, table["key_env"].place().line);
    if (!is_new && !token.key.empty()) {
      table.report("key_env", "holds the same key as the token on line {}; give each its own",
                   first->second);
    }
  }
  diagnostics.throwIfAny();
  return tokens;
}

}  // namespace mortise::manifest
