#pragma once

#include <optional>
#include <string>

#include "model/client/endpoint.hpp"
#include "model/client/history.hpp"
#include "model/protocol/protocol.hpp"
#include "model/session.hpp"

namespace mortise::model {

/// The work of getting one reply: as many tries as it takes, each changed by what the last showed.
/// It borrows all that it is given.
class Completion {
 public:
  Completion(const Endpoint& endpoint, const Transcript& transcript, const Request& request,
             const Session& session, const Cancellation& cancellation);

  Reply run();

 private:
  /// One try's request.
  struct Attempt {
    ToolUse tools;
    History history;
    Prompt prompt;
    std::string body;
    std::size_t bytes = 0;  // of what the model reads: no forced schema, and images by their weight
    bool has_images = false;
  };

  /// The reply to one request, which is the caller's or the same with its tools off.
  Reply obtain(Request request);

  /// A constrained model that has no new call to make is asked for its answer in a second request.
  void replaceWithAnswer(Reply& reply);

  /// Moves `auto` to the constrained protocol, and returns whether that changed anything.
  bool constrain();

  Protocol protocol() const;
  /// It may add the tool that reads by handles to `request`.
  Attempt prepare(Request& request);
  void fitWindow(Attempt& attempt);
  double bytesPerTokenOf(const Attempt& attempt) const;
  void encode(Attempt& attempt) const;
  void dropWithRecap(Attempt& attempt, std::size_t wanted, std::size_t needed);
  bool shrink(Attempt& attempt, std::size_t wanted, std::size_t needed);

  /// Gives nothing if the reply calls for another try.
  std::optional<Reply> send(const Attempt& attempt);
  Reply refusalFor(const ApiError& bad_call) const;

  /// Changes the next try so as to avoid `fault`. Returns false if no change would.
  bool adapt(Attempt& attempt, const ApiError& fault);
  bool dropReasoning(const Attempt& attempt, const ApiError& fault);
  bool dropImages(const Attempt& attempt, const ApiError& fault);
  bool dropExtra(const ApiError& fault);
  void adopt(Quirk quirk, std::string_view reason);

  /// Estimates the token counts that the server left out, and works out the cost.
  void fillUsage(Reply& reply, std::size_t prompt_bytes, std::size_t text_bytes) const;
  void finish(Reply& reply);

  const Endpoint& endpoint_;
  const manifest::ModelSettings& settings_;
  const Transcript& transcript_;
  const Request& request_;
  const Session& session_;
  const Cancellation& cancellation_;

  std::optional<Transcript> nudged_;  // a fork, which the latest attempt may be borrowing
  Capabilities server_;
  Adaptations adaptations_;
  Trim trim_;
  Adjustments adjustments_;
  bool offered_tools_ = false;  // in the latest attempt
};

}  // namespace mortise::model
