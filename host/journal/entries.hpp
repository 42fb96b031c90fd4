// The entries of a run's journal. They are stored, so each `entry_kind` and each member's name is a
// format, which host/journal/README.md describes. A new member needs a default that means what held
// before, and a place in its struct's BOOST_DESCRIBE_STRUCT.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json_codec.hpp"
#include "journal/verdicts.hpp"
#include "journal/waits.hpp"
#include "manifest/release.hpp"
#include "model/reply.hpp"
#include "model/transcript/content.hpp"

namespace mortise::journal {

// The effect `complete`.

struct Reply : model::Reply {
  static constexpr std::string_view entry_kind = "reply", effect = "complete";

  std::string agent;                 ///< the route to the agent that asked; empty at the top
  std::string model;                 ///< the role that replied; empty for [model]
  std::vector<std::string> gave_up;  ///< the roles that it replaced as their fallback
  Duration ms{};
  std::optional<Json> value;  ///< of a typed reply
  std::string refused;        ///< what the model is told, if the reply cannot be used
  bool correction = false;
  bool unfinished = false;  ///< it is an answer that ran into the cap on output
  std::vector<PolicyVerdict> verdicts;
  std::size_t heard = 0;  ///< how many of the run's messages its transcript had
};
BOOST_DESCRIBE_STRUCT(Reply, (model::Reply),
                      (agent, model, gave_up, ms, value, refused, correction, unfinished, verdicts,
                       heard))

/// Of some steps that were dropped for a reply, together with the summary before.
struct Summary : model::Reply {
  static constexpr std::string_view entry_kind = "summary", effect = "complete";

  std::string agent;  ///< as in Reply
  std::string model;  ///< likewise
  Duration ms{};
  std::size_t from = 0;  ///< the first of the steps, in their transcript
  std::size_t to = 0;    ///< the one after the last
  std::string error;     ///< if there is one, the steps were dropped with no summary

  /// Set if it covers only earlier turns, so that later turns can start with it: their runs, the
  /// oldest first. Of the last, it covers the first `steps_of_turn` replies.
  std::vector<std::string> turns;
  std::size_t steps_of_turn = 0;
};
BOOST_DESCRIBE_STRUCT(Summary, (model::Reply),
                      (agent, model, ms, from, to, error, turns, steps_of_turn))

/// The model's server refused for good.
struct ModelFailure {
  static constexpr std::string_view entry_kind = "failure", effect = "complete";

  std::string error;
  std::string agent;      ///< as in Reply
  std::string model;      ///< likewise
  bool ends_run = false;  ///< no strategy gets to try something else
};
BOOST_DESCRIBE_STRUCT(ModelFailure, (), (error, agent, model, ends_run))

// The effect `call`.

/// Each entry of a call has `tool`, and any may have `verdicts`. Only its first has the rest.
struct CallHeader {
  static constexpr std::string_view effect = "call";
  static constexpr std::array required{"tool"};

  std::string tool;
  std::optional<std::string> asked;  ///< the arguments as written, if they differ from `arguments`
  std::string agent;                 ///< the route to the agent that made the call
  std::vector<std::string> repairs;
  bool admitted = false;                ///< the gate passed it, though a person may yet deny it
  Json arguments;                       ///< checked, with defaults and without bound values
  std::vector<PolicyVerdict> verdicts;  ///< those given since the entry before
  bool routine = false;                 ///< its tool is a strategy's own, which counts as no call
};
BOOST_DESCRIBE_STRUCT(CallHeader, (),
                      (tool, asked, agent, repairs, admitted, arguments, verdicts, routine))

struct Wait : CallHeader {
  static constexpr std::string_view entry_kind = "pending";

  Pending pending;
  Json state;               ///< what a tool that asks the question needs back with the answer
  bool over_quota = false;  ///< so an approval lets the call pass its quota
};
BOOST_DESCRIBE_STRUCT(Wait, (CallHeader), (pending, state, over_quota))

struct Decision : CallHeader {
  static constexpr std::string_view entry_kind = "decision";
  static constexpr std::array required{"tool", "verdict", "value", "by"};

  Verdict verdict = Verdict::deny;
  Json value;  ///< the reason for a denial, the edited arguments, an answer or a result
  std::string by;
  bool expired = false;  ///< it is a denial because nobody decided in time
};
BOOST_DESCRIBE_STRUCT(Decision, (CallHeader), (verdict, value, by, expired))

/// The tool is about to start. With no result after it, nobody knows what the tool did.
struct Intent : CallHeader {
  static constexpr std::string_view entry_kind = "intent";
};
BOOST_DESCRIBE_STRUCT(Intent, (CallHeader), ())

/// Why a call did not run.
enum class Refusal {
  unavailable,
  unknown_tool,
  invalid_arguments,
  ungrounded,
  limit,
  forbidden,  ///< by the manifest
  denied,     ///< by a person
  repeated,   ///< an earlier attempt at the task made it
  too_early,  ///< a tool in its `after` has not succeeded yet
  quota,
  policy,
  superseded,  ///< the user sent a message before it started
};

constexpr auto namesOf(Refusal /*refusal*/) {
  return enumNames<Refusal>("unavailable", "unknown_tool", "invalid_arguments", "ungrounded",
                            "limit", "forbidden", "denied", "repeated", "too_early", "quota",
                            "policy", "superseded");
}

/// What is to be said of a result beside its value.
struct ResultNotes {
  bool cut = false;                     ///< the model is shown only its start
  bool edited = false;                  ///< a person changed the arguments
  bool no_hits = false;                 ///< it is of a search that found nothing
  bool misfit = false;                  ///< it is of a write, and does not fit the tool's signature
  std::vector<std::string> exposed_by;  ///< the untrusted sources whose words it may hold
};
BOOST_DESCRIBE_STRUCT(ResultNotes, (), (cut, edited, no_hits, misfit, exposed_by))

/// Bytes that a tool gave. They are in the run's blob of the same id.
struct File {
  static constexpr std::array required{"id", "name", "media_type", "size"};

  std::string id;
  std::string name;
  std::string media_type;
  std::size_t size = 0;
};
BOOST_DESCRIBE_STRUCT(File, (), (id, name, media_type, size))

struct Result : CallHeader, ResultNotes {
  static constexpr std::string_view entry_kind = "result";
  static constexpr std::array required{"tool", "text"};

  std::string text;           ///< what the model is told
  bool json = false;          ///< `text` is a value other than a string
  std::optional<Json> value;  ///< stored only where a note makes `text` differ from it
  std::vector<model::Image> images;
  std::vector<std::string> found;  ///< the names that `findTools` gave
  std::vector<File> files;
  std::vector<std::string> deeds;  ///< of a routine: its writes and decisions, a line each

  std::int64_t handle = 0;  ///< for `readResult`, unique in the conversation; or 0
  std::size_t size = 0;     ///< of the value, if that is `cut`; it is in the handle's blob
  bool cut_json = false;    ///< that value is other than a string

  bool ran = false;      ///< it did, or it may have
  bool unknown = false;  ///< it only may have
  bool failed = false;
  std::string detail;             ///< why it failed, in the tool's words, if it ran
  std::optional<Refusal> reason;  ///< if it did not run
  std::string limit;              ///< the one that refused it, by its key in the manifest
  bool correction = false;        ///< it ends a reply all of whose calls were refused
  Duration ms{};
};
BOOST_DESCRIBE_STRUCT(Result, (CallHeader, ResultNotes),
                      (text, json, value, images, found, ran, unknown, failed, detail, reason,
                       limit, correction, ms, files, deeds, handle, size, cut_json))

// The effect `run`.

struct SubRunStart {
  static constexpr std::string_view entry_kind = "start", effect = "run";
  static constexpr std::array required{"strategy", "task"};

  std::string strategy;
  std::string task;
};
BOOST_DESCRIBE_STRUCT(SubRunStart, (), (strategy, task))

struct SubRunAnswer {
  static constexpr std::string_view entry_kind = "answer", effect = "run";

  std::optional<std::string> text;
  std::optional<std::string> error;
};
BOOST_DESCRIBE_STRUCT(SubRunAnswer, (), (text, error))

// The effects that have one kind of entry.

struct Hit {
  static constexpr std::array required{"id", "source", "title", "text", "score"};

  std::string id;
  std::string source;  ///< the retriever's instance
  std::string title;
  std::string text;
  double score = 0;
  std::string url;
};
BOOST_DESCRIBE_STRUCT(Hit, (), (id, source, title, text, score, url))

struct Retrieval {
  static constexpr std::string_view entry_kind = "retrieve", effect = entry_kind;
  static constexpr std::array required{"hits", "failures"};

  std::vector<Hit> hits;
  std::vector<std::string> failures;
  std::optional<std::string> query;
  std::vector<std::string> exposed_by;  ///< as in a Result
};
BOOST_DESCRIBE_STRUCT(Retrieval, (), (hits, failures, query, exposed_by))

struct ListedNote {
  static constexpr std::array required{"key", "value", "time"};

  std::string key;
  Json value;
  Duration time{};  ///< since 1970
};
BOOST_DESCRIBE_STRUCT(ListedNote, (), (key, value, time))

/// What a step on notes read, if anything.
struct NotesRead {
  static constexpr std::string_view entry_kind = "notes", effect = entry_kind;

  std::optional<Json> value;
  std::optional<std::vector<ListedNote>> notes;
  bool withheld = false;  ///< it would have changed a note, but the run was exposed
};
BOOST_DESCRIBE_STRUCT(NotesRead, (), (value, notes, withheld))

/// Something that a strategy wants people to see, such as a thought or a plan.
struct Step {
  static constexpr std::string_view entry_kind = "step", effect = entry_kind;
  static constexpr std::array required{"kind", "text"};

  std::string kind;
  std::string text;
  Json data;
};
BOOST_DESCRIBE_STRUCT(Step, (), (kind, text, data))

/// The time, and a seed for random numbers, so that a replay has the same.
struct ClockReading {
  static constexpr std::string_view entry_kind = "clock", effect = entry_kind;
  static constexpr std::array required{"time", "seed"};

  Duration time{};  ///< since 1970
  std::string seed;
};
BOOST_DESCRIBE_STRUCT(ClockReading, (), (time, seed))

// No effect.

/// How the documents that came with the input are shown.
struct Attached {
  static constexpr std::string_view entry_kind = "attached", effect = entry_kind;

  std::int64_t first_handle = 0;  ///< each attachment has one, in order
  std::size_t shown = 0;          ///< the most bytes of each
};
BOOST_DESCRIBE_STRUCT(Attached, (), (first_handle, shown))

/// What the user sent to the run while it was under way, as of when its owner noticed.
struct Message {
  static constexpr std::string_view entry_kind = "message", effect = entry_kind;
  static constexpr std::array required{"text"};

  std::string text;
};
BOOST_DESCRIBE_STRUCT(Message, (), (text))

/// The ranking for a task that has more tools than may be offered.
struct ToolSelection {
  static constexpr std::string_view entry_kind = "tools", effect = entry_kind;
  static constexpr std::array required{"tools"};

  std::vector<std::string> tools;
};
BOOST_DESCRIBE_STRUCT(ToolSelection, (), (tools))

/// What the policies said of an input or an answer.
struct Review {
  static constexpr std::string_view entry_kind = "review", effect = entry_kind;
  std::vector<PolicyVerdict> verdicts;  ///< in order; none follows a refusal
  std::optional<Json> value;            ///< what they put in its place
};
BOOST_DESCRIBE_STRUCT(Review, (), (verdicts, value))

/// Plugins that the run has met since it began, as after an upgrade.
struct NewPlugins {
  static constexpr std::string_view entry_kind = "plugins", effect = entry_kind;

  std::vector<manifest::Release> plugins;
};
BOOST_DESCRIBE_STRUCT(NewPlugins, (), (plugins))

/// A service's run was resumed with no decision.
struct Pickup {
  static constexpr std::string_view entry_kind = "pickup", effect = entry_kind;
};
BOOST_DESCRIBE_STRUCT(Pickup, (), ())

/// A service let go of a run in good order, for any service to pick it up.
struct Handover {
  static constexpr std::string_view entry_kind = "handover", effect = entry_kind;

  bool outage = false;  ///< it was for an outage, and not because the service was stopping
};
BOOST_DESCRIBE_STRUCT(Handover, (), (outage))

/// Of a kind that only a later release knows.
struct UnknownEntry {
  static constexpr std::string_view entry_kind = "unknown", effect = entry_kind;
};
BOOST_DESCRIBE_STRUCT(UnknownEntry, (), ())

using Entry =
    std::variant<UnknownEntry, Reply, ModelFailure, Wait, Decision, Intent, Result, SubRunStart,
                 SubRunAnswer, Retrieval, NotesRead, Step, ToolSelection, Review, Pickup, Handover,
                 Summary, ClockReading, Attached, Message, NewPlugins>;

}  // namespace mortise::journal
