#include "serve/routes/shapes.hpp"

#include "types/signature/parse.hpp"

namespace mortise::serve {
namespace {

constexpr std::string_view common_shapes = R"ts(
/** @maxLength 256 @pattern ^[^\x00-\x1f]*$ */
type Name = string;
/** @format date-time */
type Time = string;
type Status = "running" | "interrupted" | "paused" | "done" | "limit" | "failed" | "cancelled";

interface Failure { kind: string; message: string }
interface Problem {
  /** The routes of OpenAI's API add its `type`, `param` and `code`. */
  error: { kind: string; message: string; type?: string; param?: null; code?: string };
  run?: string; // The run that the request started or was about.
}
)ts";

constexpr std::string_view run_shapes = R"ts(
interface RunSetting {
  scope?: Name; // For a token of every scope: the one to run in.
  user?: Name; // Whose memories, lessons and conversations these are, within the scope.
  conversation?: Name; // The run sees the earlier runs of this name in its scope.
  context?: Record<string, string>; // Values for the manifest and for tools.
}

interface NewRun extends RunSetting {
  agent: string;
  input: string;
  attachments?: {
    name?: string;
    media_type?: string;
    data: string; // In base64.
  }[];
  /** If false, the answer comes as soon as the run is on disk. @default true */
  wait?: boolean;
}

interface Message { text: string }
interface Accepted { run: string }

/** Give one of these. */
interface Verdict {
  approve?: true;
  deny?: string | true; // The reason, which the model is told.
  edit?: object; // Run the call with these arguments instead.
  answer?: string; // To a question.
  result?: unknown; // What an external call, or one of unknown outcome, gave.
}

interface NamedDecision extends Verdict { id: string }

/** With no decision, it recovers a run that was interrupted or met an outage. */
interface Decision extends Verdict {
  id?: string; // Which pending call. Only a run's first decision may leave it out.
  /** For several calls, in place of one. All are taken, or none. @minItems 1 @maxItems 1000 */
  decisions?: NamedDecision[];
  /** If false, the answer comes as soon as the decision is on disk. @default true */
  wait?: boolean;
}

interface Pending {
  id: string;
  kind: "approval" | "question" | "external" | "unknown_outcome";
  tool: string;
  arguments: unknown;
  question?: string;
  reason?: string; // Why the outcome is unknown, or what else whoever decides should know.
  expires?: Time; // When an approval turns into a denial.
  later_turns?: string[]; // What the user has said in the conversation since.
}

interface Report {
  run: string;
  status: Status;
  answer?: string;
  output?: unknown; // The answer as a value, if the agent has an output type.
  unconfirmed?: true; // The strategy's own checks did not pass the answer.
  error?: Failure;
  cancelled_by?: string; // The name of the token or the user.
  finish_reason?: "length" | "content_filter"; // Why the model did not finish its answer.
  pending: Pending[];
  exposed_by: string[]; // The untrusted sources whose words the run has read.
  files: {
    id: string;
    name: string;
    media_type: string;
    size: integer;
    url?: string; // In a chat completion: the path that downloads it.
  }[];
  usage: {
    model_calls: integer;
    tool_calls: integer;
    corrections: integer;
    input_tokens: integer;
    cached_tokens: integer;
    output_tokens: integer;
    cost: number;
  };
}

interface Entry { key: string; kind: string; time: Time; body: object }

interface Run extends Report {
  agent: string;
  scope: string;
  user?: string;
  conversation?: string;
  input: string;
  attachments?: {
    name: string;
    media_type: string;
    size: integer;
    is_image?: true;
    fingerprint: string;
  }[];
  context?: Record<string, string>;
  history?: { input: string; answer: string }[]; // The turns that a chat client sent.
  plugins?: { name: string; version?: string; sha256?: string }[]; // As they were at its start.
  created: Time;
  updated: Time; // When a host last took it up or let it go.
  entries?: Entry[]; // Its journal.
}

interface RunQuery {
  /** Whether to include the journal. @default true */
  entries?: boolean;
}

interface ListQuery {
  status?: Status;
  agent?: Name;
  scope?: Name;
  conversation?: Name;
  waiting_for?: "approval" | "question" | "external" | "unknown_outcome";
  q?: Name; // Text to find, in any letter case. A page may then be empty and still have a `next`.
  /** Which come first. @default "newest" */
  order?: "newest" | "oldest";
  /** @minimum 1 @maximum 1000 @default 100 */
  limit?: integer;
  cursor?: integer; // The `next` of the page before.
}

interface RunList {
  runs: Run[]; // Long inputs and answers are cut.
  next: integer | null;
}

interface Forgotten { run: string; forgotten: true }
interface ErasedScope { scope: string; runs: integer; notes: integer }
)ts";

constexpr std::string_view chat_shapes = R"ts(
interface ChatRequest extends RunSetting {
  model: string; // An agent's name.
  /** @minItems 1 */
  messages: {
    role: "system" | "developer" | "user" | "assistant" | "tool";
    content?: string | null | { type: string; text?: string; [key: string]: unknown }[];
    tool_call_id?: Name;
    [key: string]: unknown;
  }[];
  stream?: boolean;
  stream_options?: { include_usage?: boolean; [key: string]: unknown };
  n?: 1;
  [key: string]: unknown;
}

interface ChatCompletion {
  id: string;
  object: "chat.completion";
  created: integer;
  model: string;
  choices: {
    index: 0;
    message: { role: "assistant"; content: string | null; tool_calls?: object[] };
    finish_reason: "stop" | "length" | "content_filter" | "tool_calls";
  }[];
  usage: object;
  mortise: Report;
}

interface Model { id: string; object: "model"; created: integer; owned_by: string }
interface ModelList { object: "list"; data: Model[] }
)ts";

constexpr std::string_view service_shapes = R"ts(
interface Tool {
  name: string;
  description: string;
  signature: string; // As the model sees it.
  parameters: object; // The same as a JSON Schema.
  plugin: string;
  effect: "read" | "write" | "dangerous";
  idempotent: boolean;
  external: boolean;
  approval: "allow" | "ask" | "deny";
  unless?: string; // Nobody is asked if the arguments fit this type.
  bound: string[]; // The parameters that the manifest fills in.
  timeout_ms: integer;
  trusted: boolean; // Whether a run may act unasked on the words in its results.
  grounded?: string[]; // The parameters whose values a model may not make up.
  after?: string[]; // The tools that must succeed first.
  quota?: string; // For people to read.
  max_calls?: integer;
}

interface Agent {
  name: string;
  description: string;
  model: string;
  strategy: string;
  output?: string; // The type of its answer.
  context: string[]; // The context values that a run needs.
  tools: Tool[];
  limits: {
    tools_offered: integer;
    tool_calls: integer;
    tool_calls_per_step: integer;
    steps: integer;
    corrections: integer;
    repeats: integer;
    tool_output_bytes: integer;
    tokens?: integer;
    cost?: number;
    time_ms?: integer;
  };
}
interface AgentList { agents: Agent[] }

interface Caller {
  name: string;
  scope: string; // Or * for all.
  can: ("run" | "read" | "approve" | "call" | "erase")[];
  context: Record<string, string>; // Values that each of its runs has.
  has_token: boolean; // False if the service has no tokens.
}

interface Health {
  status: "ok";
  version: string;
  worker_crashes: integer; // Since the service started.
}
)ts";

}  // namespace

const types::Type& shapeNamed(std::string_view name) {
  static const types::NamedTypes all = types::parseDeclarations(
      std::string(common_shapes).append(run_shapes).append(chat_shapes).append(service_shapes));
  return *all.types.at(std::string(name));
}

}  // namespace mortise::serve
