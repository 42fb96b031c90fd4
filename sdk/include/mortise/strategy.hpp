// What a strategy works with. A strategy is straight-line code that does no I/O and reads no clock:
// it asks the host for effects, and the host limits, checks and journals each one. To resume a run,
// the host runs the strategy again, so the same outcomes must lead it to the same effects.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/context.hpp>
#include <mortise/json.hpp>
#include <mortise/result.hpp>

namespace mortise {

struct Answer {
  std::string text;
  bool unconfirmed = false;  ///< the strategy's own checks did not bear it out
};

struct Call {
  std::string id;  ///< empty in a call that the strategy made up
  std::string name;
  Json arguments = JsonObject();  ///< an object, or a string that holds the model's own text
  /// No model had a say in the call or its arguments, so untrusted words do not make it wait.
  bool by_operator = false;
};

struct CallResult {
  std::string text;  ///< what the model is told
  Json value;        ///< the tool's result, if it is JSON, or if `cut` or `edited` sets it apart
  bool failed = false;
  bool ran = false;      ///< false if the call was refused, or an earlier attempt made it
  bool unknown = false;  ///< it may have run, and nobody knows what it did
  bool cut = false;  ///< `text` is only the start, and `value` is set only in a strategy's own call
  bool edited = false;      ///< a person changed the arguments, and `text` says so
  bool from_model = false;  ///< the tool is an agent, so a model wrote this
  bool has_value = false;   ///< `value` is set, if only to null
  bool superseded = false;  ///< it did not run, because the user sent a message first
};

struct Reply {
  std::string text;
  std::vector<Call> calls;
  Json value;  ///< if a type was asked for; it fits

  Answer answer() const { return {text}; }
};

enum class Role { user, assistant };

/// A handle to a transcript in the host, good until the strategy returns. A copy is the same
/// transcript.
class Transcript {
 public:
  /// A new transcript with the same messages so far.
  Transcript fork() const;
  void append(Role role, std::string_view text) const;

  /// Adds a result for one of the last reply's calls: for a strategy that edits results, and so
  /// made the calls with a fork.
  void append(const Call& call, const CallResult& result) const;

 private:
  friend class Run;
  Transcript(mortise_context* host, std::int64_t handle) : host_(host), handle_(handle) {}

  mortise_context* host_;
  std::int64_t handle_;
};

struct TranscriptOptions {
  std::string instructions;         ///< they follow the agent's
  std::optional<std::string> task;  ///< in place of the run's
  std::string hints;   ///< "user" puts `instructions` before the task, not in the system message
  bool typed = true;   ///< a reply with no calls must fit the agent's `output`
  bool blank = false;  ///< it holds only `instructions` and `task`
};

/// The host's tool `askUser({question})`, which pauses the run until a person answers.
struct AskUser {};
inline constexpr AskUser askUser;  // NOLINT(readability-identifier-naming): as the model knows it

/// A tool of the strategy's own. Its calls are checked like any other, and each is answered by a
/// sub-run whose task is the arguments, as JSON. Only that sub-run's calls count against limits.
struct Routine {
  std::string signature;
  JsonObject strategy;  ///< as in SubRun
};

/// The tools that a model is offered. By default, none.
class Tools {
 public:
  Tools() = default;
  explicit Tools(std::vector<std::string> names) : names_(std::move(names)) {}

  void add(std::string name) { names_.push_back(std::move(name)); }
  void add(Routine routine) { routines_.push_back(std::move(routine)); }
  void add(AskUser /*tool*/) { ask_user_ = true; }

 private:
  friend class Run;

  bool all_ = false;
  bool ask_user_ = false;
  std::vector<std::string> names_;
  std::vector<Routine> routines_;
};

struct ToolSummary {
  std::string name;
  std::string description;
  std::string effect;  ///< "read", "write" or "dangerous"
};

struct ToolDetails {
  std::string signature;
  Json parameters;  ///< a JSON Schema
};

struct ReplyOptions {
  Tools tools;
  std::optional<std::string> model;  ///< a role; by default, the agent's main model
  Json type;                         ///< as text or a JSON Schema; the reply's `value` fits it
  std::optional<double> temperature;
  std::vector<std::string> stop;
  bool keep = true;  ///< whether the reply joins the transcript
};

struct Completion {
  Transcript transcript;
  ReplyOptions options;
};

struct Search {
  std::string query;
  std::optional<std::size_t> top;
  std::optional<std::vector<std::string>> sources;  ///< by default, all
};

struct Retrieval {
  std::vector<Hit> hits;              ///< best first
  std::vector<std::string> failures;  ///< of single sources
};

/// What is left unset is as in the run that asks.
struct SubRun {
  JsonObject strategy;  ///< its `name` and its options
  std::optional<std::string> task;
  std::string instructions;
  std::string hints;  ///< "user" puts `instructions`, and its strategy's, before the task
  std::optional<std::string> model;  ///< the role that replies where its strategy names none
  std::optional<std::vector<std::string>> tools;
  std::optional<std::vector<std::string>> sources;
  bool final = false;  ///< its answer will be this run's, so it must fit the agent's `output`
};

/// A tool's result or a hit that a sub-run saw.
struct Evidence {
  std::string origin;  ///< the call, or the hit's title and source
  std::string text;
  bool failed = false;
  bool ran = true;       ///< false if a person denied the call
  bool wrote = false;    ///< it ran, and its tool is not `read`
  bool no_hits = false;  ///< it is of a search tool that found nothing
  std::string detail;    ///< why it failed, in the tool's own words
};

struct SubRunResult {
  Answer answer;
  std::vector<Evidence> evidence;
  bool wrote = false;  ///< whether it ran a tool that is not `read`
};

/// Batches of several kinds, to run at the same time. The calls are those of one step.
struct Batches {
  std::vector<Call> calls;
  std::vector<Search> searches;
  std::vector<std::string> questions;
  std::vector<SubRun> sub_runs;
};

struct BatchOutcomes {
  std::vector<Outcome<CallResult>> calls;
  std::vector<Outcome<Retrieval>> searches;
  std::vector<Outcome<std::string>> questions;
  std::vector<Outcome<SubRunResult>> sub_runs;
};

/// A thought, a verdict or the like, for those who watch or trace the run.
struct Step {
  std::string kind;
  std::string text;
  Json data;
};

struct ClockReading {
  std::chrono::sys_time<std::chrono::milliseconds> time;
  std::string seed;  ///< 32 random letters and digits
};

/// The host, as a strategy sees it. Only the thread that runs the strategy may use it.
///
/// Each effect has two forms. The single one throws a ToolError if it fails, which fails the
/// strategy unless it is caught. The batch runs its items at the same time, and gives an outcome
/// for each, in order. Both throw Stopped at a pause, a limit or a cancellation.
class Run : public BasicContext {
 public:
  using BasicContext::BasicContext;

  std::string_view task() const { return textField(input(), "task"); }

  /// The names of the retrievers.
  std::vector<std::string> sources() const { return textsField(input(), "sources"); }

  /// Whether the conversation has earlier turns, without which the task may make no sense.
  bool followsUp() const { return flagField(input(), "follows_up"); }

  /// Whether the agent has a model in this role, such as "critic".
  bool hasRole(std::string_view role) const;

  /// All of the run's tools, to offer to a model.
  Tools tools() const;
  std::vector<ToolSummary> toolSummaries() const;
  ToolDetails toolDetails(std::string_view name) const;

  /// By default it holds the agent's instructions, the conversation so far and the task.
  Transcript transcript(const TranscriptOptions& options = {}) const;

  Reply complete(Transcript transcript, const ReplyOptions& options = {}) const;
  std::vector<Outcome<Reply>> complete(std::span<const Completion> completions) const;

  // A call that is refused or that fails has a result like any other, which says so.
  CallResult call(const Call& call) const;
  std::vector<Outcome<CallResult>> call(std::span<const Call> calls) const;

  // The same, and the results join the transcript.
  CallResult call(Transcript transcript, const Call& call) const;
  std::vector<Outcome<CallResult>> call(Transcript transcript, std::span<const Call> calls) const;

  Retrieval retrieve(const Search& search) const;
  std::vector<Outcome<Retrieval>> retrieve(std::span<const Search> searches) const;

  /// Pauses the run until a person answers.
  std::string ask(const std::string& question) const;
  std::vector<Outcome<std::string>> ask(std::span<const std::string> questions) const;

  SubRunResult run(const SubRun& sub_run) const;
  std::vector<Outcome<SubRunResult>> run(std::span<const SubRun> sub_runs) const;

  /// Call it before planning again, revising or falling back. From then on, a write that this
  /// strategy or its sub-runs have made is not made a second time: the call gets the first result.
  void beginAttempt() const;

  /// How many writes this strategy and its sub-runs have made, even those that then failed.
  std::int64_t writes() const;

  /// A resumed run gets the same again.
  ClockReading readClock() const;

  /// Whether the run is stopping. Only a strategy that works long between effects needs to ask.
  bool cancelled() const { return host()->cancelled(host()) != 0; }

  /// A pause in one batch lets the others finish first.
  BatchOutcomes together(const Batches& batches) const;

  void step(std::string kind, std::string text, Json data = {}) const;
  void step(std::span<const Step> steps) const;

 private:
  static void writeCompletion(std::string& out, Transcript transcript, const ReplyOptions& options);
};

}  // namespace mortise
