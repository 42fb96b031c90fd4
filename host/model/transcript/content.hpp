#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <boost/describe/class.hpp>

namespace mortise::model {

struct Image {
  std::string media_type;
  std::string base64;
};
BOOST_DESCRIBE_STRUCT(Image, (), (media_type, base64))

using Part = std::variant<std::string, Image>;

/// What a user or a tool tells a model, in no API's form.
class Content {
 public:
  Content() = default;
  explicit Content(std::string text, std::span<const Image> images = {});

  /// A text that follows a text becomes its next paragraph. An empty one is left out.
  void add(Part part);
  void add(const Content& more);

  const std::vector<Part>& parts() const { return parts_; }
  bool empty() const { return parts_.empty(); }

  /// Whether it has no part but a text, so that an API can take it as a string.
  bool isText() const;

  /// All of its texts, as paragraphs.
  std::string text() const;
  std::vector<Image> images() const;

 private:
  std::vector<Part> parts_;
};

/// Adds to `text`, with a blank line between them if both have something.
void appendParagraph(std::string& text, std::string_view paragraph);

}  // namespace mortise::model
