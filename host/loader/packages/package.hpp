#pragma once

#include <memory>
#include <optional>

#include "loader/instance.hpp"
#include "loader/packages/provenance.hpp"
#include "loader/placement.hpp"
#include "manifest/plugin_manifest.hpp"
#include "manifest/toml/setting.hpp"

namespace mortise::loader {

/// A plugin's folder: its manifest, and its library, which is known to agree with it.
class Package {
 public:
  /// Gives nothing if it added any fault to `diagnostics`.
  static std::optional<Package> open(std::shared_ptr<Provenance> provenance,
                                     Diagnostics& diagnostics, Placement placement = {});

  const manifest::PluginManifest& manifest() const { return manifest_; }
  const std::shared_ptr<Provenance>& provenance() const { return provenance_; }

  /// The input of `create` and `check`, for an instance in an agent whose manifest is in `folder`.
  JsonObject setup(const std::string& name, const Json& config,
                   const std::filesystem::path& folder) const;

  /// Runs the plugin's `check` on `input`, and reports its faults and warnings at their places
  /// within `setting`. Returns the plugin's whole answer.
  Json check(const JsonObject& input, const manifest::Setting& setting, Diagnostics& diagnostics,
             std::vector<Diagnostic>& warnings) const;

  /// Null if all its tools are external. Throws an Error of kind `manifest` if it will not start.
  std::shared_ptr<Instance> start(const JsonObject& setup) const;

 private:
  Package(manifest::PluginManifest manifest, Placement placement,
          std::shared_ptr<Provenance> provenance)
      : manifest_(std::move(manifest)),
        placement_(std::move(placement)),
        provenance_(std::move(provenance)) {}

  void load(Diagnostics& diagnostics);

  manifest::PluginManifest manifest_;
  Placement placement_;
  std::shared_ptr<Provenance> provenance_;
  std::shared_ptr<Module> library_;
};

/// Reads a path into a value, which a plugin sends as an array of keys and indexes.
types::Path readPath(const JsonArray& steps);

}  // namespace mortise::loader
