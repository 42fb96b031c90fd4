// One `tools/call`, as a run. Private to this layer.
#pragma once

#include <stdexcept>

#include "mcp/menu.hpp"
#include "mcp/server.hpp"

namespace mortise::mcp {

/// How long a person has to answer.
inline constexpr Duration time_to_answer = std::chrono::hours(1);

/// A request that gets a JSON-RPC error.
class RpcError : public std::runtime_error {
 public:
  RpcError(int code, const std::string& message, Json data = nullptr)
      : std::runtime_error(message), code_(code), data_(std::move(data)) {}

  int code() const { return code_; }
  const Json& data() const { return data_; }

 private:
  int code_;
  Json data_;
};

/// The client, as one call sees it.
struct Peer {
  Caller caller;
  Send send;
  std::stop_token cancelled;
  bool fills_forms = false;

  /// Gives the result of an `elicitation/create`, or null if none came. It is empty in the modern
  /// era, where the call itself returns with what it needs to ask.
  std::function<Json(JsonObject params)> elicit;
};

/// Gives the result, which is of no use if the call was cancelled. Throws an RpcError.
JsonObject performCall(const Server& server, const Offering& offering, const Json& params,
                       const Peer& peer);

/// A result that tells the model why there is no other.
JsonObject errorResult(std::string_view text);

}  // namespace mortise::mcp
