#include "readers/office/xml.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <libxml/xmlreader.h>

#include "formats/blocks.hpp"

namespace mortise::readers {
namespace {

std::string_view xmlView(const xmlChar* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

std::string_view findAttribute(const xmlNode* node, std::string_view name, bool needs_prefix) {
  if (!node || node->type != XML_ELEMENT_NODE) return {};
  for (const xmlAttr* attribute = node->properties; attribute; attribute = attribute->next) {
    if (xmlView(attribute->name) != name || (needs_prefix && !attribute->ns)) continue;
    return Node(attribute->children).text();
  }
  return {};
}

const xmlNode* firstChild(const xmlNode* node) {
  return node && node->type == XML_ELEMENT_NODE ? node->children : nullptr;
}

}  // namespace

std::string_view Node::name() const {
  return node_ && node_->type == XML_ELEMENT_NODE ? xmlView(node_->name) : "";
}

bool Node::isAmong(std::initializer_list<std::string_view> names) const {
  return std::ranges::find(names, name()) != names.end();
}

std::string_view Node::attribute(std::string_view name) const {
  return findAttribute(node_, name, false);
}

std::string_view Node::prefixedAttribute(std::string_view name) const {
  return findAttribute(node_, name, true);
}

std::size_t Node::count(std::string_view attribute_name, std::size_t fallback) const {
  const std::string_view digits = attribute(attribute_name);
  std::from_chars(digits.begin(), digits.end(), fallback);
  return fallback;
}

std::vector<Node> Node::children() const {
  std::vector<Node> nodes;
  for (const xmlNode* node = firstChild(node_); node; node = node->next) nodes.emplace_back(node);
  return nodes;
}

Node Node::child(std::string_view name) const {
  const xmlNode* node = firstChild(node_);
  while (node && Node(node).name() != name) node = node->next;
  return Node(node);
}

Node Node::descendant(std::string_view name) const {
  for (const xmlNode* node = firstChild(node_); node; node = node->next) {
    if (Node(node).name() == name) return Node(node);
    if (const Node found = Node(node).descendant(name)) return found;
  }
  return {};
}

std::string_view Node::text() const {
  const xmlNode* node = firstChild(node_) ? node_->children : node_;
  return node && node->type == XML_TEXT_NODE ? xmlView(node->content) : "";
}

void XmlStream::Free::operator()(xmlTextReader* reader) const {
  xmlFreeTextReader(reader);
}

XmlStream::XmlStream(std::string xml, std::string name)
    : xml_(std::move(xml)), name_(std::move(name)) {
  rewind();
}

void XmlStream::rewind() {
  expanded_ = false;
  if (xml_.empty()) return;
  reader_.reset(xmlReaderForMemory(
      xml_.data(), static_cast<int>(xml_.size()), nullptr, nullptr,
      XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOERROR | XML_PARSE_NOWARNING));
  if (!reader_) fail();
}

Node XmlStream::next() {
  while (reader_) {
    const int status = std::exchange(expanded_, false) ? xmlTextReaderNext(reader_.get())
                                                       : xmlTextReaderRead(reader_.get());
    if (status < 0) fail();
    if (status == 0) break;
    if (xmlTextReaderNodeType(reader_.get()) == XML_READER_TYPE_ELEMENT) {
      return Node(xmlTextReaderCurrentNode(reader_.get()));
    }
  }
  return {};
}

Node XmlStream::next(std::string_view name) {
  Node node = next();
  while (node && node.name() != name) node = next();
  return node;
}

Node XmlStream::expand() {
  const xmlNode* node = xmlTextReaderExpand(reader_.get());
  if (!node) fail();
  expanded_ = true;
  return Node(node);
}

void XmlStream::fail() const {
  throw formats::Unreadable(fmt::format("its part {} is damaged, or too tangled to read", name_));
}

}  // namespace mortise::readers
