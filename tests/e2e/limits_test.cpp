// Tries limits of docs/limits.md through the program: under each, mostly just, and far over it.
#include <cstdint>
#include <ostream>

#include <fmt/format.h>

#include "shell.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

/// What each script may use. `n` is the amount that is being tried.
constexpr std::string_view limit_helpers = R"sh(
bytes() { head -c $n /dev/zero | tr '\0' "${1:-x}"; }
lines() { seq $n | sed "s|.*|$1|"; }
joined() { lines "$1" | tr -d '\n'; }
model() { printf '[model]\napi = "scripted"\nreplies = [{ text = "ok" }]\n'; }
inner() { model; printf '[agent]\ndescription = "An agent that helps."\n'; }
check() { { cat; echo; model; } > b.toml; mortise check b.toml; }
judge() {
  printf '{"%s": %s, "arguments": %s}\n' "$@" | mortise validate > verdict
  grep -q '"valid":true' verdict || { cat verdict >&2; return 1; }
}
query() {
  echo 'CREATE TABLE t(a);' > s.sql
  mortise call a.toml queryDatabase "{\"sql\": \"$1\"}" --set plugins.sql.config.path=s.sql
}
model > a.toml
echo '{"question": "Well?", "answer": "ok"}' > q.jsonl
)sh";

struct Limit {
  std::string name;
  std::int64_t under = 0;
  std::int64_t over = 0;
  int status = 0;       ///< of the script when it is over
  std::string refusal;  ///< what stderr then says
  std::string script;
};

void PrintTo(const Limit& limit, std::ostream* out) {
  *out << limit.name;
}

constexpr std::int64_t mib = 1 << 20;
constexpr std::int64_t gib = 1 << 30;

const std::vector<Limit> limits_of_files{
    {"ManifestBytes", mib - 100, 20 * mib, 2, "limit of 1MiB", "{ printf '#'; bytes; } | check"},
    {"ManifestParts", 19'900, 200'000, 2, "limit of 20000 keys",
     R"sh(sed -i "s/text = .ok./calls = [{ name = 'f', arguments.a = [LIST] }]/" a.toml
          toml=$(< a.toml); echo "${toml/LIST/$(joined 1,)}" > b.toml; mortise check b.toml)sh"},
    {"ManifestDepth", 55, 5000, 2, "nested too deeply",
     R"sh(sed -i "s/text = .ok./calls = [{ name = 'f', arguments.a = $(bytes [; bytes ]) }]/" a.toml
          mortise check a.toml)sh"},
    {"Roles", 64, 5000, 2, "limit of 64 roles", "lines '[models.r&]' | check"},
    {"Variables", 160, 1000, 2, "limit of 16MiB",
     R"sh(export V=$(n=100000 bytes)
          echo "agent.instructions = '$(joined '${env.V}')'" | check)sh"},
    {"Prompt", mib, 20 * mib, 2, "limit of 1MiB",
     R"sh(bytes > p; echo 'strategy = { name = "cot", prompts.instructions = "p" }' | check)sh"},
    {"WorkflowSteps", 200, 3000, 2, "more than 200 steps",
     R"sh({ echo 'strategy.name = "workflow"'
            lines '[[strategy.steps]]\nid = "s&"\ntask = "Go."'; } | check)sh"},
    {"StrategyDepth", 8, 50, 2, "nested more than 8 deep",
     R"sh(echo "strategy = $(joined '{name="reflect", judge=false, strategy=') {name='direct'} \
          $(bytes })" | check && mortise run b.toml Go.)sh"},
    {"AgentDepth", 4, 50, 2, "nested more than 4 deep",
     R"sh(for i in $(seq $n); do
            { inner; echo "[plugins.inner]"; echo "agent = '$i.toml'"; } > $((i - 1)).toml
          done
          inner > $n.toml; mortise check 0.toml)sh"},
    {"InnerAgents", 64, 1000, 2, "at most 64 agents",
     R"sh(inner > i.toml
          { echo 'limits.tools_offered = 1000'; lines 'plugins.p&.agent = "i.toml"'; } | check)sh"},
    {"SqlScript", 4 * mib - 100, 20 * mib, 2, "may have 4 MiB",
     R"sh({ echo 'CREATE TABLE t(a);'; bytes ' '; } > s.sql
          mortise call a.toml describeDatabase --set plugins.sql.config.path=s.sql)sh"},
    {"Document", mib, 10 * gib, 0, "larger than 256 MiB; split it",
     R"sh(echo lamp > a.txt; truncate -s $n a.txt
          mortise index a.toml --set 'plugins.documents.config.paths=["a.txt"]')sh"},
};

const std::vector<Limit> limits_of_input{
    {"Input", 16 * mib, 60 * mib, 2, "larger than 16MiB", "bytes | mortise run a.toml -"},
    {"InputOfEmptyLines", mib, 18 * mib, 2, "larger than 16MiB",
     R"sh({ echo Go.; bytes '\n'; } | mortise run a.toml -)sh"},
    {"Scope", 256, 100'000, 2, "at most 256 bytes", "mortise run a.toml Go. --scope $(bytes)"},
    {"Conversation", 256, 100'000, 2, "at most 256 bytes",
     "mortise run a.toml Go. --conversation $(bytes)"},
    {"LineToValidate", 64 * mib - 100, 100 * gib, 2, "over 64MiB",
     R"sh({ printf '{"schema": true, "arguments": "'; bytes; echo '"}'; } | mortise validate)sh"},
    {"LineOfMcp", 64 * mib - 100, 100 * gib, 2, "over 64MiB",
     R"sh({ printf '{"jsonrpc": "2.0", "method": "ping", "id": 1'; bytes ' '; echo }; } |
          mortise mcp a.toml)sh"},
    {"JsonDepth", 99, 1'000'000, 1, "nested too deeply",
     R"sh(judge schema true "$(bytes [; bytes ])")sh"},
    {"ToolsOfAnMcpServer", 100'000, 150'000, 2, "past 100000 tools",
     R"sh(echo 'def tool: {name: "t\(.)", inputSchema: {type: "object"}};
            select(.id) | {jsonrpc, id} +
            if .method == "initialize" then
              {result: {protocolVersion: "2025-06-18", capabilities: {tools: {}}}}
            elif .method == "tools/list" then {result: {tools: [range(COUNT) | tool]}}
            else {error: {code: -32601, message: "No."}} end' | sed s/COUNT/$n/ > s.jq
          echo 'plugins.s = { command = ["jq", "-cf", "s.jq", "--unbuffered"], tools = ["t1"] }' |
            check)sh"},
    {"CommandOutput", 16 * mib, 100 * gib, 1, "printing over 16MiB",
     R"sh(mkdir p; printf '%s\n' 'plugin.name = "p"' '[[tool]]' 'effect = "read"' \
            "command = ['head', '-c', '$n', '/dev/zero']" \
            'signature = "/** Print. */ type print = () => string;"' > p/plugin.toml
          mortise call a.toml print --set plugins.p.path=p)sh"},
};

const std::vector<Limit> limits_of_types{
    {"SignatureBytes", mib / 4 - 100, 20 * mib, 1, "the limit is 256KiB",
     R"sh(judge signature "\"type f = () => any;$(bytes ' ')\"" {})sh"},
    {"SignatureDepth", 60, 5000, 1, "more than 64 deep",
     R"sh(judge signature "\"type f = (_: {a?: string$(joined [])}) => any;\"" {})sh"},
    {"InheritedProperties", 98, 5000, 1, "more than 5000000 steps",
     R"sh(types="interface B {$(n=1000 joined 'p&?: 1;')} $(joined 'interface H& extends B {}')"
          judge signature "\"$types type f = (_: B) => any;\"" {})sh"},
    {"Subschemas", 49'990, 500'000, 1, "more than 50000 subschemas",
     R"sh(judge schema "{\"allOf\": [$(joined {},) {}]}" 1)sh"},
    {"SchemaId", 2000, mib, 1, "longer than 2048 bytes",
     R"sh(judge schema "{\"\$id\": \"urn:$(bytes)\"}" 1)sh"},
};

const std::vector<Limit> limits_of_tools{
    {"SqlColumns", 200, 5000, 1, "too many columns",
     R"sh(query "SELECT $(lines 1 | paste -sd,)")sh"},
    {"SqlPattern", 500, 10'000, 1, "pattern too complex",
     R"sh(query "SELECT 1 LIKE '$(bytes)'")sh"},
    {"SqlValue", 2 * mib, gib, 1, "limit of 2 MiB", R"sh(query "SELECT randomblob($n) = 1")sh"},
};

const std::vector<Limit> limits_of_eval{
    {"Id", 64, 5000, 2, "at most 64 bytes", "mortise eval a.toml q.jsonl --id $(bytes)"},
    {"Questions", 100'000, 1'000'000, 2, "more than 100000 questions; split it",
     R"sh({ echo question,answer; yes Well?,ok | head -$n; } > q.csv
          mortise eval a.toml q.csv --sample 1)sh"},
    {"ExpectedCalls", 100, 100'000, 2, "at most 100 items",
     R"sh(echo "{\"question\": \"Well?\", \"calls\": [$(lines '"askUser"' | paste -sd,)]}" > q.jsonl
          mortise eval a.toml q.jsonl)sh"},
    {"Rows", 64, 5000, 2, "at most 64 rows; compare fewer",
     "mortise eval a.toml q.jsonl $(lines '--vary limits.steps=&')"},
    {"Jobs", 256, 100'000, 2, "1 to 256", "mortise eval a.toml q.jsonl -j $n"},
};

class Limits : public testing::TestWithParam<Limit> {
 protected:
  static Finished tryWith(std::int64_t amount) {
    const std::string_view cap = built_with_sanitizer ? "" : "ulimit -d 524288";  // in KiB
    return runScript(TempFolder(),
                     fmt::format("{}\nn={}{}{}", cap, amount, limit_helpers, GetParam().script));
  }
};

TEST_P(Limits, WhatIsUnderWorksAndWhatIsFarOverIsRefused) {
  const Limit& limit = GetParam();
  const Finished under = tryWith(limit.under);
  EXPECT_EQ(under.status, 0) << under.err;
  EXPECT_THAT(under.err, testing::Not(says(limit.refusal)));
  const Finished over = tryWith(limit.over);
  EXPECT_EQ(over.status, limit.status);
  EXPECT_THAT(over.err, says(limit.refusal));
}

INSTANTIATE_TEST_SUITE_P(Files, Limits, testing::ValuesIn(limits_of_files),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Input, Limits, testing::ValuesIn(limits_of_input),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Types, Limits, testing::ValuesIn(limits_of_types),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Tools, Limits, testing::ValuesIn(limits_of_tools),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Eval, Limits, testing::ValuesIn(limits_of_eval),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mortise::test
