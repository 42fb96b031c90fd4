// How a run stands, as its caller is told.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "journal/call_state.hpp"

namespace mortise::run {

using journal::CallState;
using journal::KeyedCall;
using journal::Pending;
using journal::PendingKind;
using journal::Record;
using journal::Verdict;

struct Usage {
  static constexpr std::array required{"model_calls",  "tool_calls",    "corrections",
                                       "input_tokens", "cached_tokens", "output_tokens",
                                       "cost"};

  std::int64_t model_calls = 0;
  std::int64_t tool_calls = 0;   ///< those that ran
  std::int64_t corrections = 0;  ///< refused replies
  std::int64_t input_tokens = 0;
  std::int64_t cached_tokens = 0;
  std::int64_t output_tokens = 0;
  double cost = 0;

  /// Adds what one entry of the journal used.
  void count(const journal::Entry& entry);
  void count(const model::Usage& used);
};
BOOST_DESCRIBE_STRUCT(Usage, (),
                      (model_calls, tool_calls, corrections, input_tokens, cached_tokens,
                       output_tokens, cost))

Usage usageOf(const std::vector<Record>& records);

struct Failure {
  static constexpr std::array required{"kind", "message"};

  ErrorKind kind = ErrorKind::internal;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(Failure, (), (kind, message))

Failure failureOf(const std::exception& error);

/// Why a model's answer is not whole, in the words of OpenAI's API.
enum class FinishReason { length, content_filter };

constexpr auto namesOf(FinishReason /*reason*/) {
  return enumNames<FinishReason>("length", "content_filter");
}

/// It is stored as the run's outcome, and users get the same JSON.
struct Report {
  static constexpr std::array required{"run", "status", "pending", "exposed_by", "files", "usage"};

  std::string run;
  store::Status status = store::Status::running;
  std::optional<std::string> answer;
  std::optional<Json> output;
  bool unconfirmed = false;  ///< the strategy's own checks did not pass the answer
  std::optional<Failure> error;
  std::string cancelled_by;
  std::optional<FinishReason> finish_reason;  ///< then `answer` is at most what came before it
  std::vector<Pending> pending;
  std::vector<std::string> exposed_by;  ///< the untrusted sources whose words it has read
  std::vector<journal::File> files;     ///< that its tools gave
  Usage usage;

  /// Whether nothing more can happen to the run.
  bool ended() const;

  /// The report of the same run, had it stopped for this reason instead.
  Report stoppedBy(store::Status other, Failure reason) const {
    return {.run = run,
            .status = other,
            .error = std::move(reason),
            .exposed_by = exposed_by,
            .files = files,
            .usage = usage};
  }
};
BOOST_DESCRIBE_STRUCT(Report, (),
                      (run, status, answer, output, unconfirmed, error, cancelled_by, finish_reason,
                       pending, exposed_by, files, usage))

/// Throws an Error of kind `conflict` if the run has ended.
void checkNotEnded(const Report& report);

inline Error cancelledError() {
  return Error(ErrorKind::cancelled, "the run was cancelled");
}

JsonObject toJson(const Report& report);
/// As it was stored. Whoever may decide a call is shown `currentReport`.
Report reportOf(const store::RunRecord& record);

}  // namespace mortise::run
