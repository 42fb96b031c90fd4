// XML through libxml2. Names have no prefixes, so Strict files read as the usual ones do.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct _xmlNode;  // NOLINT(readability-identifier-naming): as libxml2 has it
struct _xmlTextReader;

namespace mortise::readers {

/// An element or a text within its XmlStream. One that is null has no name, attribute or child, so
/// lookups can be chained.
class Node {
 public:
  Node() = default;
  explicit Node(const _xmlNode* node) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }

  /// Empty for a text.
  std::string_view name() const;
  bool isAmong(std::initializer_list<std::string_view> names) const;

  std::string_view attribute(std::string_view name) const;

  /// Only one that has a prefix, as `r:id` beside `id`.
  std::string_view prefixedAttribute(std::string_view name) const;

  /// `fallback` if it is absent or no whole number.
  std::size_t count(std::string_view attribute_name, std::size_t fallback) const;

  std::vector<Node> children() const;
  Node child(std::string_view name) const;

  /// The first at any depth.
  Node descendant(std::string_view name) const;

  /// Of a text, or of an element that holds nothing else.
  std::string_view text() const;

 private:
  const _xmlNode* node_ = nullptr;
};

/// Goes through a text's elements in order, and keeps only the current one in memory. It loads no
/// entity or DTD. Its members throw Unreadable for broken XML, or for nesting over 256 deep.
class XmlStream {
 public:
  /// `name` is for errors. An empty text has no elements.
  XmlStream(std::string xml, std::string name);
  XmlStream(const XmlStream&) = delete;
  XmlStream& operator=(const XmlStream&) = delete;

  /// The next element, with its attributes alone. Null at the end. It ends the life of all Nodes.
  Node next();

  /// The next with this name.
  Node next(std::string_view name);

  /// The current element with all that it holds, which `next` will then pass over.
  Node expand();

  /// The whole text's, for a small one.
  Node root() { return next() ? expand() : Node(); }

  /// Starts again.
  void rewind();

  bool mentions(std::string_view text) const { return xml_.find(text) != std::string::npos; }

 private:
  struct Free {
    void operator()(_xmlTextReader* reader) const;
  };

  [[noreturn]] void fail() const;

  std::string xml_;
  std::string name_;
  std::unique_ptr<_xmlTextReader, Free> reader_;
  bool expanded_ = false;
};

}  // namespace mortise::readers
