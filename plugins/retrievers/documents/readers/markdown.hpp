#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace mortise::documents {

struct Section {
  std::size_t level = 0;  ///< 0 for what comes before any heading
  std::string_view heading;
  std::string_view body;
};

/// Takes any YAML front matter off `text`, and gives the title in it, or else nothing.
std::string takeFrontMatter(std::string_view& text);

/// Cuts at headings of either style, outside fenced code. The first section is of level 0.
void forEachSection(std::string_view text, const std::function<void(const Section&)>& sink);

}  // namespace mortise::documents
