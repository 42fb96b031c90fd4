#include "model/transcript/content.hpp"

#include <algorithm>

namespace mortise::model {

Content::Content(std::string text, std::span<const Image> images) {
  add(std::move(text));
  parts_.insert(parts_.end(), images.begin(), images.end());
}

void Content::add(Part part) {
  const auto* text = std::get_if<std::string>(&part);
  auto* last_text = parts_.empty() ? nullptr : std::get_if<std::string>(&parts_.back());
  if (text && last_text) {
    appendParagraph(*last_text, *text);
  } else if (!text || !text->empty()) {
    parts_.push_back(std::move(part));
  }
}

void Content::add(const Content& more) {
  for (const Part& part : more.parts_) add(part);
}

bool Content::isText() const {
  return std::ranges::all_of(
      parts_, [](const Part& part) { return std::holds_alternative<std::string>(part); });
}

std::string Content::text() const {
  std::string all;
  for (const Part& part : parts_) {
    if (const auto* text = std::get_if<std::string>(&part)) appendParagraph(all, *text);
  }
  return all;
}

std::vector<Image> Content::images() const {
  std::vector<Image> all;
  for (const Part& part : parts_) {
    if (const auto* image = std::get_if<Image>(&part)) all.push_back(*image);
  }
  return all;
}

void appendParagraph(std::string& text, std::string_view paragraph) {
  if (!text.empty() && !paragraph.empty()) text += "\n\n";
  text += paragraph;
}

}  // namespace mortise::model
