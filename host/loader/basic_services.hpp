#pragma once

#include <string>

#include "loader/plugin.hpp"
#include "types/type.hpp"

namespace mortise::loader {

/// The services that need no run: `log` and `validate`.
class BasicServices : public Services {
 public:
  /// `speaker` is put before what the plugin logs.
  explicit BasicServices(std::string speaker) : speaker_(std::move(speaker)) {}

  Outcome request(std::string_view operation, const Json& input) override;
  bool cancelled() const override { return false; }

 private:
  std::string speaker_;
};

/// A type that a plugin sent, as text or as a JSON Schema. Throws an Error of kind `usage`.
types::TypePtr readType(const Json& type);

}  // namespace mortise::loader
