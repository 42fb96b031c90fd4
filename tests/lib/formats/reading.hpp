#pragma once

#include <mortise/text.hpp>

#include "formats/writing.hpp"
#include "readers/readers.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"

namespace mortise::test {

/// A file as Markdown, read in this process. `name` gives its kind.
inline std::string textOf(std::string_view name, std::string bytes) {
  formats::TextWriter writer;
  try {
    readers::readFile({formats::kindOfName(name), std::move(bytes)},
                      [&](const formats::Block& block) { writer.add(block); });
  } catch (const formats::Unreadable& error) {
    return std::string("unreadable: ") + error.what();
  }
  const formats::Text text = std::move(writer).finish();
  return text.preface() + text.body;
}

inline std::string sample(const std::string& name) {
  return readFile(sourceDir() / "tests/files" / name);
}

}  // namespace mortise::test
