#include "cli/inputs.hpp"

#include "loader/packages/search_path.hpp"

namespace mortise::cli {

std::string storeLocation(const Options& options) {
  return options.store.empty() ? store::defaultLocation() : options.store;
}

std::shared_ptr<store::Store> openStore(const Options& options) {
  return store::openStore(storeLocation(options));
}

std::string storeName(const Options& options) {
  const std::string location = storeLocation(options);
  return fmt::format("the {} (--store names another)",
                     store::isUrl(location) ? "PostgreSQL store" : "store " + location);
}

JsonObject contextFrom(const Options& options) {
  JsonObject context;
  for (const std::string_view pair : options.context) {
    const auto equals = pair.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      throw Error(ErrorKind::usage, "--context takes KEY=VALUE, as in --context room=bedroom");
    }
    context[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return context;
}

agent::AgentPtr loadAgent(const Options& options, agent::Keys keys) {
  auto agent = agent::Agent::load(
      manifest::readAgentSource(loader::findManifest(options.path), options.overrides), {keys});
  agent->logWarnings();
  return agent;
}

}  // namespace mortise::cli
