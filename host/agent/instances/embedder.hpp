#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "agent/tool.hpp"
#include "loader/instance.hpp"
#include "manifest/plugin_manifest.hpp"
#include "model/client/transport.hpp"

namespace mortise::agent {

/// What a program that embeds the host brings to its agents. A manifest names its tools as the
/// plugin `program`, and its models with `url = "program"`.
struct Embedder {
  struct Tool {
    manifest::ToolDeclaration declaration;
    std::shared_ptr<loader::Instance> instance;  ///< null if it is external
  };

  std::vector<Tool> tools;
  std::vector<Policy> policies;
  std::map<std::string, model::Transport> models;  ///< by name

  /// Checks the answers of the agent that is being loaded, with `validate`. It may be null.
  std::shared_ptr<loader::Instance> output_checks;
};

}  // namespace mortise::agent
