// A server's list of tools, turned into the host's declarations.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "manifest/plugin_manifest.hpp"
#include "net/http.hpp"

namespace mortise::loader::mcp {

/// An argument that its schema wants repeated in a header.
struct Mirror {
  std::string header;
  std::vector<std::string> path;
};

struct RemoteTool {
  std::string name;                    ///< the server's own
  manifest::ToolDeclaration declared;  ///< under a name that model APIs take
  std::vector<Mirror> mirrors;
};

struct ToolList {
  std::vector<RemoteTool> tools;
  std::map<std::string, std::string> skipped;  ///< why each of these tools cannot be used
  std::string instructions;
};

/// `listed` holds the entries of `tools/list`.
ToolList readToolList(const JsonArray& listed);

net::Headers mirroredHeaders(const RemoteTool& tool, const Json& arguments);

}  // namespace mortise::loader::mcp
