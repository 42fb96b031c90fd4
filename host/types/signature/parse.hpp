// Reading the TypeScript-style language that docs/signatures.md describes.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "types/type.hpp"

namespace mortise::types {

/// A fault in the text that was parsed. The message has no place in it: the caller knows where the
/// text came from.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(const std::string& message, std::size_t offset)
      : std::runtime_error(message), offset_(offset) {}

  /// In bytes from the start of the text.
  std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

struct SyntaxTree;

/// What one text declares, for other texts to use.
struct NamedTypes {
  std::map<std::string, TypePtr, std::less<>> types;  ///< all but the generic ones
  std::shared_ptr<const SyntaxTree> syntax;           ///< from which those are made for each use
};

// Each of these throws SyntaxError, and may use the `known` types.

/// Declarations, and no function.
NamedTypes parseDeclarations(std::string_view text);

/// One type, such as `{ temp: number }`, after any declarations.
TypePtr parseType(std::string_view text, const NamedTypes& known = {});

/// One function, among any declarations.
Signature parseSignature(std::string_view text, const NamedTypes& known = {});

}  // namespace mortise::types
