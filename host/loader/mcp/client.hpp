// An MCP server as a source of tools. docs/mcp.md has the rules.
#pragma once

#include <filesystem>
#include <memory>

#include "loader/instance.hpp"
#include "loader/mcp/tool_list.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::loader::mcp {

class Client;

/// A snapshot of a server's tools. Copies share the server, which is stopped with the last of them.
class ServerTools {
 public:
  /// Starts or reaches the server of an instance, in an agent whose manifest is in `folder`. Throws
  /// an Error of kind `manifest` if it does not list its tools.
  ServerTools(const manifest::InstanceSettings& settings, const std::filesystem::path& folder);

  const ToolList& toolList() const { return *list_; }

  /// It answers `call` for the tools of `toolList`, under their declared names.
  const std::shared_ptr<Instance>& instance() const { return instance_; }

  /// Whether the server's tools have changed since this snapshot. The server is asked only if it
  /// has announced a change, was reconnected, or the list has expired.
  bool outdated() const;
  ServerTools latest() const { return ServerTools(client_); }

 private:
  explicit ServerTools(std::shared_ptr<Client> client);

  std::shared_ptr<Client> client_;
  std::shared_ptr<const ToolList> list_;
  std::shared_ptr<Instance> instance_;
};

}  // namespace mortise::loader::mcp
