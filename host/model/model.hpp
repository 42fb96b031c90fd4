#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/concurrency/cancellation.hpp"
#include "base/error.hpp"
#include "manifest/model_settings.hpp"
#include "model/client/transport.hpp"
#include "model/request.hpp"
#include "model/session.hpp"
#include "model/toolset.hpp"
#include "model/transcript/transcript.hpp"

namespace mortise::model {

/// For sizing a text before any server has counted it. It is low enough for JSON and for numbers.
inline constexpr std::size_t cautious_bytes_per_token = 3;

class Endpoint;

/// A content policy or an empty account stands in the way, so no other request is worth making.
struct BarredError : Error {
  explicit BarredError(std::string_view why) : Error(ErrorKind::model, "{}", why) {}
};

/// A model at an endpoint. Any number of runs may use one at once.
class Model {
 public:
  /// Reads the key from the environment. If it is not set, requests go without one.
  explicit Model(manifest::ModelSettings settings, Transport transport = {});
  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  const manifest::ModelSettings& settings() const;

  /// Gets the next reply, with retries, and fits the transcript into the context window. The caller
  /// adds the reply to the transcript and the session. Throws an Error of kind `outage` if retries
  /// ran out, `model` for a permanent fault, or what Cancellation::check throws. No message has the
  /// key in it.
  Reply complete(const Transcript& transcript, const Request& request, const Session& session,
                 const Cancellation& cancellation) const;

  /// In tokens, as far as the manifest or the server says. It may ask the server.
  std::optional<std::int64_t> window(const Cancellation& cancellation) const;

  /// A vector for each text, in order. Throws as `complete` does.
  std::vector<std::vector<float>> embed(const std::vector<std::string>& texts,
                                        const Cancellation& cancellation) const;

 private:
  std::unique_ptr<const Endpoint> endpoint_;
};

}  // namespace mortise::model
