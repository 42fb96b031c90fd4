// Plugins that are already built hold these hashes. Nothing here that decides a hash may change:
// not a label, not the number of rounds, not the mixing.

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include <fmt/format.h>

#include <mortise/detail/fingerprint.hpp>
#include <mortise/text.hpp>

#include "types/print/print.hpp"

namespace mortise::types {
namespace {

/// How deep a recursive type is unrolled: a container and a union for each level that JSON has.
constexpr int hash_rounds = 200;

std::uint64_t labelOf(const Type& type) {
  std::set<std::string> facts;
  if (type.never) facts.insert("never");
  for (const Kind kind : type.kinds) facts.emplace(nameOf(kind));
  if (type.choices) {
    for (const Json& choice : *type.choices) facts.insert("=" + writeJson(choice));
  }
  return detail::Fingerprint().add(join({facts.begin(), facts.end()}, "\n")).value();
}

/// The types that a root reaches, as a graph with labels. A node's hash is made from its label and
/// from the hashes that its parts had in the round before. That needs no recursion, visits a shared
/// type once a round, and gives the same hash however a shape is divided among named types.
class ShapeGraph {
 public:
  explicit ShapeGraph(const Type& root) {
    indexOf(root);
    while (nodes_.size() < types_.size()) nodes_.push_back(nodeOf(*types_[nodes_.size()]));
  }

  std::uint64_t hash() const {
    std::vector<std::uint64_t> hashes(nodes_.size());
    for (int round = 0; round < hash_rounds; ++round) {
      std::vector<std::uint64_t> next;
      next.reserve(nodes_.size());
      for (const Node& node : nodes_) next.push_back(hashOf(node, hashes));
      if (next == hashes) break;
      hashes = std::move(next);
    }
    return hashes.front();
  }

 private:
  struct Edge {
    std::uint64_t label;
    std::size_t target;
  };
  struct Node {
    std::uint64_t label;
    std::vector<Edge> edges;
  };

  static std::uint64_t hashOf(const Node& node, const std::vector<std::uint64_t>& hashes) {
    std::vector<std::uint64_t> parts;
    parts.reserve(node.edges.size());
    for (const Edge& edge : node.edges) {
      parts.push_back(detail::Fingerprint().add(edge.label).add(hashes[edge.target]).value());
    }
    std::ranges::sort(parts);
    detail::Fingerprint digest;
    digest.add(node.label);
    for (const std::uint64_t part : parts) digest.add(part);
    return digest.value();
  }

  std::size_t indexOf(const Type& type) {
    const auto [entry, is_new] = indices_.emplace(&resolved(type), types_.size());
    if (is_new) types_.push_back(entry->first);
    return entry->second;
  }

  Node nodeOf(const Type& type) {
    Node node{labelOf(type)};
    const auto link = [&](std::string_view label, const Type* part) {
      if (part != nullptr)
        node.edges.push_back({detail::Fingerprint().add(label).value(), indexOf(*part)});
    };
    const std::set<std::string_view> required(type.object.required.begin(),
                                              type.object.required.end());
    for (const auto& [name, part] : type.object.properties) {
      link(fmt::format("{} {} {}", required.contains(name) ? "required" : "optional",
                       defaultOf(*part) != nullptr ? "filled" : "plain", name),
           part);
    }
    for (std::size_t i = 0; i < type.array.prefix.size(); ++i) {
      const bool optional = i >= type.array.min_items.value_or(0);
      link(fmt::format("item {}{}", i, optional ? "?" : ""), type.array.prefix[i]);
    }
    link("items", type.array.items);
    link("others", type.object.others);
    for (const Type* branch : type.any_of) link("branch", branch);
    return node;
  }

  std::map<const Type*, std::size_t> indices_;
  std::vector<const Type*> types_;
  std::vector<Node> nodes_;
};

}  // namespace

std::string shapeHash(const Type& type) {
  return fmt::format("{:016x}", ShapeGraph(type).hash());
}

std::string shapeHash(const Signature& signature) {
  const std::string shape =
      fmt::format("{}({}){}", signature.name, shapeHash(*signature.parameters),
                  signature.result ? shapeHash(*signature.result) : "void");
  return fmt::format("{:016x}", detail::Fingerprint().add(shape).value());
}

}  // namespace mortise::types
