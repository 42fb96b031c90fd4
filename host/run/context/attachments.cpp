#include "run/context/attachments.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/base64.hpp>
#include <mortise/detail/fingerprint.hpp>
#include <mortise/text.hpp>

#include "base/units.hpp"
#include "formats/reader.hpp"
#include "loader/packages/search_path.hpp"
#include "model/transcript/step.hpp"
#include "run/context/files.hpp"
#include "types/print/print.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_attached_image_bytes = 20 * mebibyte;
constexpr std::size_t shown_in_unknown_window = 100 * kibibyte;

std::string blobOfAttachment(std::size_t index) {
  return fmt::format("a{}", index + 1);
}

/// By its first bytes, since a server refuses an image whose stated type is wrong. Empty if it is
/// of no kind that every API takes.
std::string_view imageTypeOf(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return "image/gif";
  if (bytes.starts_with("RIFF") && bytes.size() > 12 && bytes.substr(8, 4) == "WEBP")
    return "image/webp";
  return "";
}

/// Throws Unreadable.
void readAttachment(Attachment& file, formats::Reader& reader) {
  if (const std::string_view type = imageTypeOf(file.contents); !type.empty()) {
    if (file.size > max_attached_image_bytes) {
      throw formats::Unreadable(fmt::format("an image has at most {}; scale it down",
                                            formatSize(max_attached_image_bytes)));
    }
    file.media_type = type;
    file.is_image = true;
    return;
  }
  if (file.media_type.starts_with("image/") && file.media_type != "image/svg+xml") {
    throw formats::Unreadable("an image must be a PNG, JPEG, GIF or WebP file; convert it");
  }
  formats::Kind kind = formats::kindOfName(file.name);
  if (kind == formats::Kind::unknown) kind = formats::kindOfMediaType(file.media_type);
  const formats::Text text = reader.text({.kind = kind, .bytes = std::move(file.contents)});
  file.contents = text.preface() + text.body;
}

}  // namespace

std::vector<Attachment> attachmentsFromJson(const Json& list) {
  constexpr std::string_view shape = "{name, media_type, data}, with the data in base64";
  if (list.is_null()) return {};
  if (!list.is_array()) throw Error(ErrorKind::usage, "`attachments` must be a list of {}", shape);
  std::vector<Attachment> attachments;
  for (const Json& item : list.get_array()) {
    auto bytes =
        field(item, "data").is_string() ? decodeBase64(textField(item, "data")) : std::nullopt;
    if (!bytes) {
      throw Error(ErrorKind::usage, "attachments[{}] must be {}", attachments.size(), shape);
    }
    attachments.push_back({.name = std::string(textField(item, "name")),
                           .media_type = std::string(textField(item, "media_type")),
                           .contents = std::move(*bytes)});
  }
  return attachments;
}

std::string fingerprintOf(const Attachment& file) {
  return fmt::format("{:016x}", detail::Fingerprint().add(file.contents).value());
}

void readAttachments(std::vector<Attachment>& attachments) {
  std::size_t bytes = 0;
  for (Attachment& file : attachments) bytes += file.size = file.contents.size();
  if (attachments.size() > max_attachments || bytes > max_attached_bytes) {
    throw Error(
        ErrorKind::usage,
        "a run has at most {} attachments, of {} in all; let the agent search more than that "
        "with the `documents` plugin",
        max_attachments, formatSize(max_attached_bytes));
  }
  if (attachments.empty()) return;
  formats::Reader reader(loader::hostFolder(), [] {});
  for (std::size_t number = 0; Attachment & file : attachments) {
    file.name = plainFileName(file.name, fmt::format("attachment-{}", ++number));
    file.fingerprint = fingerprintOf(file);
    file.media_type = plainMediaType(file.media_type);
    try {
      readAttachment(file, reader);
    } catch (const formats::Unreadable& fault) {
      if (!file.is_resent)
        throw Error(ErrorKind::usage, "cannot attach {}: {}", file.name, fault.what());
      file.contents = fmt::format("(It cannot be read: {}.)", fault.what());
    }
  }
}

std::vector<store::Blob> takeBlobs(std::vector<Attachment>& attachments) {
  std::vector<store::Blob> blobs;
  blobs.reserve(attachments.size());
  for (Attachment& file : attachments) {
    blobs.push_back({blobOfAttachment(blobs.size()), std::exchange(file.contents, {})});
  }
  return blobs;
}

void ShownAttachments::addTo(model::Transcript& transcript) const {
  transcript.addUser(content);
  for (const std::string& deed : deeds) transcript.addDeed(deed);
  if (!texts.empty()) transcript.noteHandle(is_cut);
}

ShownAttachments showAttachments(store::Store& store, const Request& request,
                                 const journal::Attached& how) {
  ShownAttachments shown;
  for (std::size_t index = 0; index < request.attachments.size(); ++index) {
    const Attachment& file = request.attachments[index];
    const std::string blob = blobOfAttachment(index);
    const std::string contents = store.blob(request.id, blob).value_or("");
    if (file.is_image) {
      shown.content.add(fmt::format("[The attached image {}:]", file.name));
      shown.content.add(model::Image{file.media_type, encodeBase64(contents)});
      continue;
    }
    const std::int64_t handle = how.first_handle + static_cast<std::int64_t>(index);
    const bool is_cut = contents.size() > how.shown;
    shown.content.add(fmt::format("[The attached file {}:]\n{}{}", file.name,
                                  cutUtf8(contents, how.shown),
                                  is_cut ? model::truncationMark(handle, contents.size()) : ""));
    shown.is_cut |= is_cut;
    shown.deeds.push_back(fmt::format("The user attached {}, which is result {}", file.name,
                                      model::handleName(handle)));
    shown.texts[handle] = {.run = request.id, .blob = blob, .exposed_by = {file.source()}};
  }
  return shown;
}

std::size_t bytesToShow(std::span<const Attachment> attachments, const agent::Agent& agent,
                        const Cancellation& cancellation) {
  std::size_t taken = agent.manifest().instructions.size();
  for (const agent::Tool* tool : agent.allTools().tools() | std::views::take(agent.maxOffered())) {
    taken += 2 * types::printSignature(tool->signature).size();  // as a schema, it is longer
  }
  std::vector<std::string> roles = agent.roles();
  roles.emplace_back();
  std::size_t room = SIZE_MAX;
  for (const std::string& role : roles) {
    if (role == "embeddings" || role == "summary") continue;
    const std::optional<std::int64_t> window = agent.findModel(role)->window(cancellation);
    const std::size_t whole =
        static_cast<std::size_t>(window.value_or(0)) * model::cautious_bytes_per_token;
    room = std::min(room, window ? (whole - std::min(whole, taken)) / 2 : shown_in_unknown_window);
  }
  const auto documents = std::ranges::count(attachments, false, &Attachment::is_image);
  return room / static_cast<std::size_t>(std::max<std::ptrdiff_t>(documents, 1));
}

}  // namespace mortise::run
