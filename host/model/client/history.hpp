#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/client/step_cache.hpp"

namespace mortise::model {

/// Old results are cut to this many bytes.
inline constexpr std::size_t shortened_result_bytes = 200;

/// A transcript as one server gets it. It borrows all that it is given.
class History {
 public:
  /// `form` gives the API, the protocol and the quirks; `origin` names the server.
  History(const Transcript& transcript, StepCache& cache, StepForm form, std::string_view origin)
      : transcript_(transcript), cache_(cache), form_(std::move(form)), origin_(origin) {}

  const Transcript& transcript() const { return transcript_; }

  EncodedHistory encode(const Trim& trim) const;

  /// The size of one step's encoding, with each image counted as the text that costs as many
  /// tokens. It is 0 if `trim` drops the step.
  std::size_t weight(std::size_t index, const Trim& trim) const;

  /// Whether `trim` leaves any reasoning that goes back to this server.
  bool hasReasoning(const Trim& trim) const;

 private:
  /// Nothing if `trim` drops the step.
  std::optional<StepForm> formOf(std::size_t index, const Trim& trim) const;

  const Transcript& transcript_;
  StepCache& cache_;
  StepForm form_;
  std::string_view origin_;
};

/// Notes where a reply came from if it has something that only that server should get back.
void markOrigin(Reply& reply, std::string_view origin);

}  // namespace mortise::model
