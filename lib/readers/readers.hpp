// The readers that rest on a library's parser. Only mortise-reader runs them, so that a fault in a
// parser cannot reach the host. Each throws Unreadable, perhaps after some blocks.
#pragma once

#include <string_view>

#include "formats/blocks.hpp"
#include "formats/kinds.hpp"

namespace mortise::readers {

using formats::Block;
using formats::BlockSink;
using formats::Cell;
using formats::Document;
using formats::Heading;
using formats::Input;
using formats::Prose;
using formats::Unreadable;
using formats::Warning;

/// Any kind of file. `depth` counts the mails that it is attached to.
void readFile(Input input, const BlockSink& sink, int depth = 0);

void readPdf(const Input& input, const BlockSink& sink);
void readOffice(std::string_view bytes, const BlockSink& sink);
void readMail(const Input& input, const BlockSink& sink, int depth);

}  // namespace mortise::readers
