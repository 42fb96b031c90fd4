#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "manifest/context.hpp"
#include "manifest/release.hpp"
#include "run/event.hpp"

namespace mortise::run {

struct PastTurn {
  static constexpr std::array required{"input", "answer"};

  std::string input;
  std::string answer;

  bool operator==(const PastTurn&) const = default;
};
BOOST_DESCRIBE_STRUCT(PastTurn, (), (input, answer))

struct Attachment {
  static constexpr std::array required{"name", "media_type", "size"};

  std::string name;
  std::string media_type;
  /// The file's bytes, and then for a document its text. A stored run has that in a blob instead.
  std::string contents;
  std::size_t size = 0;     ///< of the file. The host sets it.
  bool is_image = false;    ///< likewise
  std::string fingerprint;  ///< likewise; it tells a request that is sent again from another

  /// It came with an earlier turn of `history`, so to refuse it would end the chat.
  bool is_resent = false;

  /// Its name as a source of untrusted words: the user chose the file, but anyone may have written
  /// it.
  std::string source() const { return "the attachment " + name; }
};
BOOST_DESCRIBE_STRUCT(Attachment, (), (name, media_type, size, is_image, fingerprint))

/// What a run begins with.
struct Request {
  std::string input;
  std::string scope;
  std::string user;  ///< whose notes and conversations are apart from others' in the scope
  std::string conversation;
  JsonObject context;  ///< of strings

  std::vector<Attachment> attachments;

  /// If set, the run is one call of this tool, with `input` as its arguments, and has no model.
  std::string tool;

  /// The id that the run is to have, if not a random one. One that is taken is a `conflict`.
  std::string id;

  /// Earlier turns that the caller kept itself, the oldest first.
  std::vector<PastTurn> history;

  /// A service looks after the run, and picks it up whenever it reads as `interrupted`.
  bool served = false;

  /// Each pause and its end leave a message in the store's outbox, for a webhook.
  bool notifies = false;

  /// The local date at the start, for `${today}`. The host sets it.
  std::string today;

  /// Whether the conversation had an earlier turn at the start. The host sets it.
  bool follows_up = false;
  /// The untrusted sources behind `history`. The host sets it.
  std::vector<std::string> exposed_by;
  /// What the policies said of `input`. The host sets it.
  std::vector<journal::PolicyVerdict> verdicts;

  /// Those of the agent at the start. The host sets it.
  std::vector<manifest::Release> plugins;

  /// The name under which the store has its conversation, if it has one.
  std::string storedConversation() const {
    return conversation.empty() ? "" : store::ofUser(conversation, user);
  }

  manifest::RunValues values() const { return {scope, context, today}; }

  static constexpr std::array required{"input", "context", "today"};
};
// These are stored as the run's `start`. The store has columns for the rest.
BOOST_DESCRIBE_STRUCT(Request, (),
                      (input, context, today, tool, history, served, notifies, user, follows_up,
                       exposed_by, verdicts, attachments, plugins))

/// What a stored run began with.
inline Request requestOf(const store::RunRecord& record) {
  Request request{.scope = record.scope, .conversation = record.conversation, .id = record.id};
  decodeJson(parseJson(record.start), request);
  if (!request.conversation.empty()) {
    request.conversation.resize(request.conversation.size() -
                                store::ofUser("", request.user).size());
  }
  return request;
}

/// How a caller watches and stops a run while it waits for it.
struct Controls {
  Observer observer;

  /// Stops the run at once, and leaves it resumable.
  std::stop_token interrupt;

  /// Ends the run for good.
  std::stop_token cancel;

  /// The W3C header of the caller's trace, for whoever monitors runs.
  std::string traceparent;
};

}  // namespace mortise::run
