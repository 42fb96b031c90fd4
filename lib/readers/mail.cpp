#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <gmime/gmime.h>

#include <mortise/text.hpp>

#include "formats/encoding.hpp"
#include "readers/readers.hpp"

namespace mortise::readers {
namespace {

constexpr int deepest_attachment = 4;

struct Unref {
  void operator()(void* object) const { g_object_unref(object); }
};
template <typename T>
using Owned = std::unique_ptr<T, Unref>;

std::string orEmpty(const char* text) {
  return text ? mendUtf8(text) : "";
}

/// Null if the bytes are no mail.
Owned<GMimeMessage> parseMessage(std::string_view bytes) {
  static std::once_flag started;
  std::call_once(started, g_mime_init);
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  const Owned<GMimeStream> stream(g_mime_stream_mem_new_with_buffer(bytes.data(), bytes.size()));
  const Owned<GMimeParser> parser(g_mime_parser_new_with_stream(stream.get()));
  return Owned<GMimeMessage>(g_mime_parser_construct_message(parser.get(), nullptr));
}

/// Without their transfer encoding.
std::string contentOf(GMimePart* part) {
  GMimeDataWrapper* content = g_mime_part_get_content(part);
  if (!content) return {};
  const Owned<GMimeStream> stream(g_mime_stream_mem_new());
  g_mime_data_wrapper_write_to_stream(content, stream.get());
  const GByteArray* bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream.get()));
  return {reinterpret_cast<const char*>(bytes->data), bytes->len};
}

bool hasType(GMimeObject* object, const char* type, const char* subtype) {
  return g_mime_content_type_is_type(g_mime_object_get_content_type(object), type, subtype) != 0;
}

class MailReader {
 public:
  MailReader(const std::string& encoding, const BlockSink& sink, int depth)
      : encoding_(encoding), sink_(sink), depth_(depth) {}

  void read(GMimeMessage* message) {
    subject_ = orEmpty(g_mime_message_get_subject(message));
    sink_(Document{.title = subject_});
    addMessage(message);
    std::vector<std::string> names;
    names.reserve(attachments_.size());
    for (GMimePart* part : attachments_) names.push_back(nameOf(part));
    if (!names.empty()) sink_(Prose{"Attached: " + join(names, ", ")});
    for (std::size_t at = 0; at < names.size(); ++at) readAttachment(names[at], attachments_[at]);
  }

 private:
  void addMessage(GMimeMessage* message) {
    std::string head;
    for (const char* name : {"From", "To", "Cc", "Date", "Subject"}) {
      const std::string value = orEmpty(g_mime_object_get_header(GMIME_OBJECT(message), name));
      if (!value.empty()) head += fmt::format("{}: {}\n", name, value);
    }
    sink_(Prose{head});
    if (GMimeObject* body = g_mime_message_get_mime_part(message)) addObject(body);
  }

  // GMime bounds how deeply parts nest.
  void addObject(GMimeObject* object) {
    if (GMIME_IS_MULTIPART_ENCRYPTED(object) || hasType(object, "application", "pkcs7-mime")) {
      sink_(Warning{"its body is encrypted or sealed, and is not read"});
    } else if (GMIME_IS_MULTIPART(object)) {
      addParts(GMIME_MULTIPART(object));
    } else if (GMIME_IS_MESSAGE_PART(object)) {
      GMimeMessage* inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(object));
      if (inner) addMessage(inner);
    } else if (GMIME_IS_PART(object)) {
      addLeaf(object);
    }
  }

  /// Of alternatives, a mail program shows the last that it can.
  void addParts(GMimeMultipart* parts) {
    const int count = g_mime_multipart_get_count(parts);
    if (!hasType(GMIME_OBJECT(parts), "multipart", "alternative")) {
      for (int at = 0; at < count; ++at) addObject(g_mime_multipart_get_part(parts, at));
      return;
    }
    for (int at = count - 1; at >= 0; --at) {
      GMimeObject* part = g_mime_multipart_get_part(parts, at);
      if (isBody(part) || GMIME_IS_MULTIPART(part)) {
        addObject(part);
        return;
      }
    }
  }

  static bool isBody(GMimeObject* object) {
    return hasType(object, "text", "plain") || hasType(object, "text", "html");
  }

  /// Its type stands in for a name that it lacks.
  static std::string nameOf(GMimePart* part) {
    if (const char* name = g_mime_part_get_filename(part)) return mendUtf8(name);
    return orEmpty(
        g_mime_content_type_get_media_subtype(g_mime_object_get_content_type(GMIME_OBJECT(part))));
  }

  void addLeaf(GMimeObject* object) {
    GMimePart* part = GMIME_PART(object);
    // A picture that the body shows is mostly a logo.
    if (hasType(object, "image", "*") && g_mime_part_get_content_id(part)) return;
    if (g_mime_part_get_filename(part) || !isBody(object)) {
      attachments_.push_back(part);
      return;
    }
    const bool is_html = hasType(object, "text", "html");
    const BlockSink in_body = [&](Block block) {
      if (!std::holds_alternative<Document>(block)) sink_(std::move(block));
    };
    readFile(inputOf(part, is_html ? formats::Kind::html : formats::Kind::text), in_body,
             depth_ + 1);
  }

  Input inputOf(GMimePart* part, formats::Kind kind) const {
    return {kind, contentOf(part),
            orEmpty(g_mime_object_get_content_type_parameter(GMIME_OBJECT(part), "charset")),
            encoding_};
  }

  void readAttachment(const std::string& name, GMimePart* part) {
    const std::string place = "attachment=" + name;
    const std::string title = subject_.empty() ? name : fmt::format("{} > {}", subject_, name);
    const auto warn = [&](std::string_view text) {
      sink_(Warning{fmt::format("its attachment {}: {}", name, text)});
    };
    const BlockSink within = [&](Block block) {
      if (const auto* warning = std::get_if<Warning>(&block)) {
        warn(warning->page > 0 ? fmt::format("page {}: {}", warning->page, warning->text)
                               : warning->text);
      } else if (const auto* document = std::get_if<Document>(&block)) {
        if (document->place.empty()) return;
        sink_(Document{.place = fmt::format("{}&{}", place, document->place), .title = title});
      } else {
        sink_(std::move(block));
      }
    };
    sink_(Document{.place = place, .title = title});
    try {
      if (depth_ >= deepest_attachment) throw Unreadable("it is nested too deeply");
      if (hasType(GMIME_OBJECT(part), "image", "*")) throw Unreadable("pictures are not read");
      readFile(inputOf(part, formats::kindOfName(name)), within, depth_ + 1);
    } catch (const Unreadable& error) {
      warn(error.what());
    }
  }

  const std::string& encoding_;
  const BlockSink& sink_;
  int depth_;
  std::string subject_;
  std::vector<GMimePart*> attachments_;
};

}  // namespace

void readMail(const Input& input, const BlockSink& sink, int depth) {
  const Owned<GMimeMessage> message = parseMessage(input.bytes);
  if (!message) throw Unreadable("it is no mail, which starts with lines such as From:");
  MailReader(input.encoding, sink, depth).read(message.get());
}

}  // namespace mortise::readers
