// `mortise login`, which gets a person's token for an MCP server.
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <mortise/suggest.hpp>

#include "agent/spec/agent_spec.hpp"
#include "base/log.hpp"
#include "base/system/file.hpp"
#include "base/system/process.hpp"
#include "cli/commands.hpp"
#include "cli/redirect_listener.hpp"
#include "loader/mcp/oauth/authorization.hpp"
#include "loader/packages/search_path.hpp"

namespace mortise::cli {
namespace {

constexpr std::chrono::minutes time_to_log_in{10};

void addServersOf(const agent::AgentSpec& spec,
                  std::map<std::string, manifest::ServerSettings>& servers) {
  for (const manifest::InstanceSettings& instance : spec.manifest.instances) {
    if (!instance.server || instance.server->url.empty()) continue;
    servers[loader::keyAt(spec.route, instance.name)] = *instance.server;
  }
  for (const auto& [name, inner] : spec.inner) addServersOf(*inner, servers);
}

/// Nothing is started, since the agent may not load until the login is done.
manifest::ServerSettings serverNamed(const Options& options) {
  Diagnostics faults;
  const auto spec = agent::readSpec(
      manifest::readAgentSource(loader::findManifest(options.path), options.overrides), faults);
  faults.throwIfAny();
  std::map<std::string, manifest::ServerSettings> servers;
  addServersOf(*spec, servers);
  if (const auto found = servers.find(options.instance); found != servers.end())
    return found->second;
  std::vector<std::string> names;
  names.reserve(servers.size());
  for (const auto& [name, server] : servers) names.push_back(name);
  throw Error(ErrorKind::usage, "{} has no MCP server with a `url` called {}{}", options.path,
              options.instance, suggestion(options.instance, names));
}

/// `setsid` lets a browser that it starts outlive this program, which ends all its own children.
void openBrowser(const std::string& url) {
  const std::string browser = environmentVariable("BROWSER").value_or("xdg-open");
  const ProcessOptions opener{.command = {"setsid", "--fork", browser, url},
                              .environment = hostEnvironment(),
                              .errors = Joint::nothing};
  if (findProgram(opener)) Process(opener).wait(Cancellation().within(std::chrono::seconds(5)));
}

}  // namespace

int loginCommand(const Options& options, Console& console) try {
  const manifest::ServerSettings server = serverNamed(options);
  if (server.oauth.client_credentials) {
    throw Error(ErrorKind::usage, "{} uses client credentials, so it needs no login",
                options.instance);
  }
  if (server.shared && options.scope) {
    throw Error(ErrorKind::usage,
                "{} is `shared`, so one login serves all scopes; leave out --scope",
                options.instance);
  }
  const RedirectListener listener(static_cast<std::uint16_t>(server.oauth.redirect_port));
  loader::mcp::oauth::Authorization authorization(server, options.scope.value_or(""),
                                                  listener.uri());

  console.tellLine(Tone::plain,
                   "To log in, open this page. If its last step cannot reach this machine, paste "
                   "that step's address here.");
  console.printLine(options.json ? writeJson(JsonObject{{"url", authorization.url()}})
                                 : printable(authorization.url()));
  openBrowser(authorization.url());
  const auto finish = [&](std::string_view answer) { return authorization.finish(answer); };
  if (!listener.await(finish, Cancellation().within(time_to_log_in))) {
    throw Error(ErrorKind::usage, "nobody logged in within {}", formatDuration(time_to_log_in));
  }
  console.tellLine(Tone::good, fmt::format("Logged in to {}.", options.instance));
  return exit_status::done;
} catch (const net::TransferError& error) {
  throw Error(ErrorKind::outage, "{}", error.what());
}

}  // namespace mortise::cli
