// The interface that hides how model APIs differ from tool protocols, retries and the window.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/model_settings.hpp"
#include "model/apis/api_error.hpp"
#include "model/apis/quirks.hpp"
#include "model/protocol/reply_text.hpp"
#include "model/toolset.hpp"
#include "model/transcript/step.hpp"
#include "net/sse.hpp"

namespace mortise::model {

/// A schema that the server is asked to force on the reply.
struct Format {
  std::string schema;  ///< as JSON; empty if the reply is free
  bool strict = false;
};

/// One request. It borrows its text, most of which is already encoded, so that making a body is
/// copying.
struct Prompt {
  // The system text is these two, one after the other.
  std::string_view instructions;
  std::string_view tool_guide;  ///< already escaped for a JSON string

  std::vector<std::string_view> steps;  ///< each from Api::encodeStep
  const Toolset* tools = nullptr;       ///< for the API's own fields; never empty
  const Toolset* tools_off = nullptr;   ///< in place of those, the tools that may no longer be used
  Format format;
  std::optional<double> temperature;
  std::span<const std::string> stop;
  Quirks quirks;
  std::span<const std::string> dropped;  ///< the keys of `extra` that the server rejected
  std::int64_t max_output = 0;           ///< if not 0, the server takes no higher cap on output
};

/// Reads one reply, from events or from a whole body. Each function may throw an ApiError.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Returns whether the event brought more of the reply, as a keep-alive does not.
  virtual bool readEvent(const net::Event& event) = 0;
  virtual void readWhole(std::string_view body) = 0;

  /// Whether the reply is complete, although its usage may still come.
  bool complete() const { return complete_; }

  /// Whether the stream's last event has come.
  bool ended() const { return ended_; }

  /// All but the text, which went to the ReplyText. Ids may be missing.
  virtual Reply take() = 0;

 protected:
  void markComplete() { complete_ = true; }
  void markEnded() { complete_ = ended_ = true; }

 private:
  bool complete_ = false;
  bool ended_ = false;
};

class Api {
 public:
  virtual ~Api() = default;

  /// What follows the manifest's `url`.
  virtual std::string_view path() const = 0;

  /// `key` may be empty.
  virtual net::Headers headers(const std::string& key) const = 0;

  /// What is known of a server before it has refused anything.
  virtual Quirks knownQuirks(const manifest::ModelSettings& /*settings*/) const { return {}; }

  /// As much of a format as the server can force, which may be nothing.
  virtual Format forcible(Format format) const { return format; }

  /// The step has a result for each call, and a result or a user's text.
  virtual std::string encodeStep(const Step& step, Quirks quirks) const = 0;
  virtual std::string encodeRequest(const Prompt& prompt,
                                    const manifest::ModelSettings& settings) const = 0;

  virtual std::unique_ptr<Decoder> decoder(ReplyText& text) const = 0;

  /// For an API that makes us choose a cap on output: a lower one, if `fault` asks for that.
  virtual std::optional<std::int64_t> lowerOutputCap(
      const ApiError& /*fault*/, const Prompt& /*prompt*/,
      const manifest::ModelSettings& /*settings*/) const {
    return std::nullopt;
  }

  /// The quirk that would avoid `fault`, if there is one that `prompt` does not have yet.
  virtual std::optional<Quirk> remedy(const ApiError& fault, const Prompt& prompt,
                                      const manifest::ModelSettings& settings) const = 0;
};

}  // namespace mortise::model
