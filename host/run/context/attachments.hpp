// The files that come with a run's input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "journal/entries.hpp"
#include "model/transcript/content.hpp"
#include "model/transcript/transcript.hpp"
#include "run/context/handles.hpp"
#include "run/request.hpp"

namespace mortise::run {

inline constexpr std::size_t max_attachments = 20;
inline constexpr std::size_t max_attached_bytes = 64 * mebibyte;  ///< of all of them

/// From `[{name, media_type, data}]`, whose data is in base64. Throws an Error of kind `usage`.
std::vector<Attachment> attachmentsFromJson(const Json& list);

/// Of one that has not been read yet.
std::string fingerprintOf(const Attachment& file);

/// Puts each document's text in place of its bytes. Throws an Error of kind `usage` that names a
/// file which is too large or cannot be read.
void readAttachments(std::vector<Attachment>& attachments);

/// Takes their contents, to be stored with the run.
std::vector<store::Blob> takeBlobs(std::vector<Attachment>& attachments);

/// A run's attachments, as a model is shown them.
struct ShownAttachments {
  model::Content content;
  bool is_cut = false;
  std::map<std::int64_t, StoredText> texts;  ///< by their handles
  std::vector<std::string> deeds;            ///< which name those handles

  void addTo(model::Transcript& transcript) const;
};

ShownAttachments showAttachments(store::Store& store, const Request& request,
                                 const journal::Attached& how);

/// The most bytes to show of each, so that they fit beside the rest for any of the agent's models.
std::size_t bytesToShow(std::span<const Attachment> attachments, const agent::Agent& agent,
                        const Cancellation& cancellation);

}  // namespace mortise::run
