#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/transcript/transcript.hpp"

namespace mortise::model {

/// Old results are cut to this many bytes.
inline constexpr std::size_t shortened_result_bytes = 200;

/// A transcript as one server gets it. It borrows the transcript, which keeps the encodings.
class History {
 public:
  /// `form` gives the API, the protocol and the quirks; `origin` names the server.
  History(const Transcript& transcript, const StepForm& form, std::string_view origin)
      : transcript_(transcript), form_(form), origin_(origin) {}

  const Transcript& transcript() const { return transcript_; }

  /// The encoding of each step that `trim` leaves.
  std::vector<std::string_view> steps(const Trim& trim) const;

  /// The encoding of one step, or nothing if `trim` drops it.
  std::string_view step(std::size_t index, const Trim& trim) const;

  /// The size of that encoding, with each image counted as the text that costs as many tokens.
  std::size_t weight(std::size_t index, const Trim& trim) const;

  /// Of the images that `trim` leaves: their bytes less their weight, or nothing if there are none.
  std::optional<std::size_t> imageSurplus(const Trim& trim) const;

  /// Whether `trim` leaves any reasoning that goes back to this server.
  bool hasReasoning(const Trim& trim) const;

 private:
  /// Of all steps but the latest.
  const Transcript::Settled& settled(const Trim& trim) const;

  /// Nothing if `trim` drops the step.
  std::optional<StepForm> formOf(std::size_t index, const Trim& trim) const;
  std::optional<std::size_t> imageSurplus(std::size_t index, const Trim& trim) const;

  const Transcript& transcript_;
  StepForm form_;
  std::string_view origin_;
};

/// Notes where a reply came from if it has something that only that server should get back.
void markOrigin(Reply& reply, std::string_view origin);

}  // namespace mortise::model
