// What an observer hears while a run is under way.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "journal/record.hpp"

namespace mortise::run {

/// More of a reply that is being written.
struct Draft {
  static constexpr std::string_view entry_kind = "draft";
  static constexpr std::array required{"text"};

  std::string text;
};
BOOST_DESCRIBE_STRUCT(Draft, (), (text))

/// The drafts so far are void, and the request will be sent again after `ms`.
struct Retry {
  static constexpr std::string_view entry_kind = "retry";
  static constexpr std::array required{"reason", "ms"};

  std::string reason;
  Duration ms{};
};
BOOST_DESCRIBE_STRUCT(Retry, (), (reason, ms))

/// A model's retries have run out. Its fallback, if it has one, is asked next.
struct Outage {
  static constexpr std::string_view entry_kind = "outage";
  std::string agent;  ///< as in journal::Reply
  std::string model;  ///< likewise
  std::string reason;
  Duration ms{};
};
BOOST_DESCRIBE_STRUCT(Outage, (), (agent, model, reason, ms))

/// From a tool or a retriever.
struct Progress {
  static constexpr std::string_view entry_kind = "progress";
  static constexpr std::array required{"done"};

  double done = 0;
  std::optional<double> total;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(Progress, (), (done, total, message))

/// A part of the result of a run that is one call. Its caller may have a use for any kind of bytes.
struct Bytes {
  static constexpr std::string_view entry_kind = "bytes";
  static constexpr std::array required{"type", "base64"};

  std::string type;
  std::string base64;
};
BOOST_DESCRIBE_STRUCT(Bytes, (), (type, base64))

/// An event that is never stored.
using Notice = std::variant<Draft, Retry, Outage, Progress, Bytes>;

/// An entry that has just been added to the journal, or else a notice. It only borrows them.
struct Event {
  std::string_view key;
  const journal::Entry* entry = nullptr;
  const Notice* notice = nullptr;

  /// Null if the event is of another kind.
  template <typename Kind>
  const Kind* as() const {
    if constexpr (boost::mp11::mp_contains<Notice, Kind>::value) {
      return std::get_if<Kind>(notice);
    } else {
      return std::get_if<Kind>(entry);
    }
  }

  std::string_view kind() const {
    return entry ? journal::kindOf(*entry) : journal::kindOf(*notice);
  }
  Json body() const { return entry ? encodeJson(*entry) : encodeJson(*notice); }
};

/// Gets one event at a time, on a thread of that run alone. The run waits for it.
using Observer = std::function<void(const Event&)>;

}  // namespace mortise::run
