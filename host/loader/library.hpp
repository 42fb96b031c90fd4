// Shared libraries in the host's own process. This is the only place that speaks the C ABI.
#pragma once

#include <filesystem>
#include <memory>

#include "loader/plugin.hpp"

struct mortise_plugin;

namespace mortise::loader {

/// A plugin's shared library. It is never unloaded, since its threads and callbacks may outlive it.
class Library final : public Module {
 public:
  /// Throws an Error of kind `manifest` that says why `file` is no plugin for this host.
  explicit Library(const std::filesystem::path& file);

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override;
  std::unique_ptr<Plugin> create(std::string_view json, Services& services) override;

 private:
  const mortise_plugin* table_;
};

/// Wraps an instance that the embedding program created. `table` must outlive the result, whose
/// destructor calls the table's `destroy`.
std::unique_ptr<Plugin> adoptInstance(const mortise_plugin& table, void* instance);

/// The file that this code is in: the program, or the library that it embeds.
std::filesystem::path hostLocation();

}  // namespace mortise::loader
