// An MCP server as a source of tools. docs/mcp.md has the rules.
#pragma once

#include <filesystem>
#include <memory>

#include "loader/instance.hpp"
#include "loader/mcp/tool_list.hpp"
#include "manifest/agent_manifest.hpp"
#include "manifest/context.hpp"

namespace mortise::loader::mcp {

class Catalog;
class Client;

/// A snapshot of a server's tools. Copies share the server, which is stopped with the last of them.
class ServerTools {
 public:
  /// Starts or reaches the server of an instance, in an agent whose manifest is in `folder`. Throws
  /// an Error of kind `manifest` if it fails. One that is only slow `isLate`.
  ServerTools(const manifest::InstanceSettings& settings, const std::filesystem::path& folder);

  /// Empty if it is late, or is personal and this snapshot is for no run.
  const ToolList& toolList() const;

  /// Whether the server lists its tools only to a caller with a run's own headers.
  bool isPersonal() const;

  /// Whether that is because each scope logs in for itself.
  bool needsLogin() const;

  /// Whether the server was asked for its list, and has not given it yet.
  bool isLate() const { return catalog_ && !list_; }

  /// It answers `call` for the tools of `toolList`, under their declared names. Beside `tool` and
  /// `arguments`, the input may have the `reply` that an Interview takes.
  const std::shared_ptr<Instance>& instance() const { return instance_; }

  /// Whether the server's tools have changed since this snapshot.
  bool outdated() const;

  /// Throws an Error of kind `usage` or `outage` if a personal server does not list them for `run`.
  ServerTools latest(const std::optional<manifest::RunValues>& run) const { return {client_, run}; }

 private:
  ServerTools(std::shared_ptr<Client> client, const std::optional<manifest::RunValues>& run);

  std::shared_ptr<Client> client_;
  std::shared_ptr<Catalog> catalog_;  // null if the server cannot be asked
  std::shared_ptr<const ToolList> list_;
  std::shared_ptr<Instance> instance_;
};

}  // namespace mortise::loader::mcp
