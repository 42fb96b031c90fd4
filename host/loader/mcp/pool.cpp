#include "loader/mcp/pool.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "loader/per_scope.hpp"
#include "manifest/secrets/masking.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr std::size_t max_sessions = 256;

}  // namespace

Pool::Pool(const manifest::InstanceSettings& settings, std::filesystem::path folder)
    : name_(settings.name),
      server_(*settings.server),
      environment_(settings.env),
      folder_(std::move(folder)),
      others_(startsProcesses() ? max_scopes_with_processes : max_sessions) {
  for (const auto& [name, value] : server_.headers) {
    if (!manifest::variesByRun(value))
      nobody_.headers[name] = manifest::RunValues().fill(value, name_);
  }
}

bool Pool::hasLoginsOfScopes() const {
  if (startsProcesses() || server_.shared || server_.oauth.client_credentials) return false;
  return server_.oauth.is_written || oauth::hasLogins(server_);
}

Tenant Pool::tenantOf(const manifest::RunValues& run) const try {
  return {server_.shared ? "" : run.scope, run.fill(server_.headers, "a header")};
} catch (const Error& error) {
  throw McpClientError(Status::fatal, error.what());
}

std::shared_ptr<Connection> Pool::connect(const Tenant& tenant, const Cancellation& patience) {
  const std::shared_ptr<Slot> slot = tenant == nobody_ ? common_ : others_.get(tenant);
  const std::scoped_lock lock(slot->mutex);
  if (slot->connection && !slot->connection->closed()) return slot->connection;

  const bool reconnecting = std::exchange(slot->connection, nullptr) != nullptr;
  if (reconnecting) logAt(LogLevel::info, "{}: connecting to the MCP server again", name_);
  slot->connection = open(tenant, patience);
  if (slot == common_) slot->connection->watchTools();
  // A restarted server may have other tools, and changes were not watched until now.
  if (reconnecting || slot == common_) ++*changes_;
  return slot->connection;
}

std::shared_ptr<Connection> Pool::open(const Tenant& tenant, const Cancellation& patience) {
  const auto make_transport = [&](std::shared_ptr<Inbox> inbox) {
    if (!startsProcesses())
      return overHttp(server_.url, tenant.headers, {name_, server_, tenant.scope},
                      std::move(inbox));
    const NamedValues granted = manifest::RunValues{tenant.scope}.fill(environment_, name_);
    return overStdio(
        name_,
        {.command = server_.command, .environment = plainEnvironment(granted), .folder = folder_},
        std::move(inbox));
  };
  try {
    auto connection = std::make_shared<Connection>(make_transport, changes_, era_,
                                                   patience.within(time_to_start));
    era_ = connection->era();
    return connection;
  } catch (const McpClientError& fault) {
    // No tool ran during the handshake, so a lost answer is safe to try again.
    if (fault.status() == Status::lost) throw McpClientError(Status::transient, fault.what());
    throw;
  } catch (const Error& error) {
    throw McpClientError(Status::failed, error.what());
  }
}

std::string Pool::redact(std::string words, const NamedValues& headers) const {
  words = manifest::withoutSecrets(std::move(words), manifest::secretsInQuery(server_.url));
  words = manifest::withoutSecrets(std::move(words), manifest::secretsAmong(headers));
  return manifest::withoutSecrets(std::move(words), manifest::secretsAmong(environment_));
}

}  // namespace mortise::loader::mcp
