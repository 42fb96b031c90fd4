// What a strategy asks of the host and what it gets back, as docs/abi.md has them. An effect whose
// outcome is just its entry of the journal has no struct of its own here.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "journal/entries.hpp"

namespace mortise::run::abi {

using Names = std::vector<std::string>;

// Transcripts.

struct TranscriptOptions {
  Json from;  ///< a handle to fork, or "blank"
  std::string instructions;
  std::optional<std::string> task;
  std::string hints;
  bool typed = true;
};
BOOST_DESCRIBE_STRUCT(TranscriptOptions, (), (from, instructions, task, hints, typed))

struct Message {
  Json transcript;
  std::string role;
  std::string text;
  std::string id;    ///< of a result's call
  std::string name;  ///< likewise
  bool failed = false;
};
BOOST_DESCRIBE_STRUCT(Message, (), (transcript, role, text, id, name, failed))

// The items of effects.

/// A tool of the strategy's own. A sub-run of `strategy` answers each call.
struct Routine {
  std::string signature;
  Json strategy;
};
BOOST_DESCRIBE_STRUCT(Routine, (), (signature, strategy))

struct CompleteItem {
  Json transcript;
  Json tools;  ///< true for all, or names
  bool ask_user = false;
  std::optional<std::string> model;
  Json type;
  std::optional<double> temperature;
  std::vector<std::string> stop;
  bool keep = true;
  std::vector<Routine> routines;
};
BOOST_DESCRIBE_STRUCT(CompleteItem, (),
                      (transcript, tools, ask_user, model, type, temperature, stop, keep, routines))

struct CallItem {
  static constexpr std::array required{"id", "name", "arguments"};

  std::string id;
  std::string name;
  Json arguments;  ///< a model's text as a string, or a strategy's own object
  bool by_operator = false;
};
BOOST_DESCRIBE_STRUCT(CallItem, (), (id, name, arguments, by_operator))

struct AskItem {
  static constexpr std::array required{"question"};

  Json question;
};
BOOST_DESCRIBE_STRUCT(AskItem, (), (question))

struct RetrieveItem {
  std::string query;
  std::optional<std::int64_t> top;
  std::optional<Names> sources;
};
BOOST_DESCRIBE_STRUCT(RetrieveItem, (), (query, top, sources))

struct RunItem {
  Json strategy;
  std::optional<std::string> task;
  std::string instructions;
  std::string hints;
  std::optional<std::string> model;
  std::optional<Names> tools;
  std::optional<Names> sources;
  bool final = false;
};
BOOST_DESCRIBE_STRUCT(RunItem, (),
                      (strategy, task, instructions, hints, model, tools, sources, final))

/// One of the first four is a key.
struct NoteItem {
  Json get;
  Json set;
  Json erase;
  Json list;
  Json value;
};
BOOST_DESCRIBE_STRUCT(NoteItem, (), (get, set, erase, list, value))

// Their outcomes.

struct ItemError {
  static constexpr std::array required{"error"};

  std::string error;
};
BOOST_DESCRIBE_STRUCT(ItemError, (), (error))

template <typename Outcome>
using OrError = std::variant<Outcome, ItemError>;

struct Reply {
  static constexpr std::array required{"text", "calls"};

  std::string text;
  std::vector<CallItem> calls;
  std::optional<Json> value;
};
BOOST_DESCRIBE_STRUCT(Reply, (), (text, calls, value))

struct CallResult : journal::ResultNotes {
  static constexpr std::array required{"text", "failed", "ran"};

  std::string text;
  bool failed = false;
  bool ran = false;
  bool unknown = false;
  std::optional<Json> value;
  bool from_model = false;  ///< the tool is an agent
  bool superseded = false;  ///< a message from the user withdrew it
};
BOOST_DESCRIBE_STRUCT(CallResult, (journal::ResultNotes),
                      (text, failed, ran, unknown, value, from_model, superseded))

struct UserAnswer {
  static constexpr std::array required{"answer"};

  std::string answer;
};
BOOST_DESCRIBE_STRUCT(UserAnswer, (), (answer))

/// Something that a strategy learnt from outside the model.
struct Evidence {
  static constexpr std::array required{"origin", "text", "failed", "ran", "wrote"};

  std::string origin;  ///< a call, or a hit's title and source
  std::string text;
  bool failed = false;
  bool ran = true;     ///< false if a person denied the call
  bool wrote = false;  ///< it ran, and its tool is not `read`
  bool no_hits = false;
  std::string detail;  ///< as in journal::Result
};
BOOST_DESCRIBE_STRUCT(Evidence, (), (origin, text, failed, ran, wrote, no_hits, detail))

struct SubRunResult {
  static constexpr std::array required{"answer", "unconfirmed", "evidence", "wrote"};

  std::string answer;
  bool unconfirmed = false;
  std::vector<Evidence> evidence;
  bool wrote = false;
};
BOOST_DESCRIBE_STRUCT(SubRunResult, (), (answer, unconfirmed, evidence, wrote))

}  // namespace mortise::run::abi
