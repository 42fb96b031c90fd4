#include "loader/mcp/pool.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "manifest/context.hpp"
#include "manifest/secrets/masking.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr std::size_t max_sessions = 256;

}  // namespace

Pool::Pool(const manifest::InstanceSettings& settings, const std::filesystem::path& folder)
    : name_(settings.name),
      server_(*settings.server),
      process_{.command = server_.command,
               .environment = plainEnvironment(settings.env),
               .folder = folder},
      common_headers_(server_.headers) {
  std::erase_if(common_headers_,
                [](const auto& header) { return manifest::usesContext(header.second); });
}

NamedValues Pool::headersFor(Services& call) const {
  NamedValues headers = server_.headers;
  if (headers.size() == common_headers_.size()) return headers;
  const Json context = call.request("context", JsonObject()).json();
  const Lookup lookup = [&](std::string_view name) -> std::optional<std::string> {
    const auto key = manifest::contextKey(name);
    if (!key) return std::nullopt;
    if (const Json* value = findField(field(context, "values"), *key)) return toText(*value);
    throw McpClientError(Status::fatal, manifest::lacksContext("a header", *key));
  };
  for (auto& [name, value] : headers) value = expand(value, lookup);
  return headers;
}

std::shared_ptr<Connection> Pool::connect(const NamedValues& headers) {
  const std::shared_ptr<Slot> slot = slotFor(headers);
  const std::scoped_lock lock(slot->mutex);
  if (slot->connection && !slot->connection->closed()) return slot->connection;

  const bool reconnecting = std::exchange(slot->connection, nullptr) != nullptr;
  if (reconnecting) logAt(LogLevel::info, "{}: connecting to the MCP server again", name_);
  slot->connection = open(headers);
  if (slot == common_) slot->connection->watchTools();
  // A restarted server may have other tools, and changes were not watched until now.
  if (reconnecting || slot == common_) *tools_changed_ = true;
  return slot->connection;
}

std::shared_ptr<Connection> Pool::open(const NamedValues& headers) {
  const auto make_transport = [&](std::shared_ptr<Inbox> inbox) {
    if (server_.url.empty()) return overStdio(name_, process_, std::move(inbox));
    return overHttp(server_.url, headers, std::move(inbox));
  };
  try {
    auto connection = std::make_shared<Connection>(make_transport, tools_changed_, era_,
                                                   Clock::now() + time_to_start);
    era_ = connection->era();
    return connection;
  } catch (const McpClientError& fault) {
    // No tool ran during the handshake, so a lost answer is safe to try again.
    throw McpClientError(fault.status() == Status::lost ? Status::transient : fault.status(),
                         fault.what());
  } catch (const Error& error) {
    throw McpClientError(Status::failed, error.what());
  }
}

std::shared_ptr<Pool::Slot> Pool::slotFor(const NamedValues& headers) {
  if (headers == common_headers_) return common_;
  // Declared before the lock, and so destroyed after it: ending a session takes a request.
  std::shared_ptr<Slot> oldest;
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(others_, headers, &Slot::headers);
  if (known != others_.end()) {
    others_.splice(others_.begin(), others_, known);
  } else {
    others_.emplace_front(std::make_shared<Slot>())->headers = headers;
  }
  if (others_.size() > max_sessions) {
    oldest = std::move(others_.back());
    others_.pop_back();
  }
  return others_.front();
}

std::string Pool::redact(std::string words, const NamedValues& headers) const {
  words = manifest::withoutSecrets(std::move(words), manifest::secretsInQuery(server_.url));
  words = manifest::withoutSecrets(std::move(words), manifest::secretsAmong(headers));
  return manifest::withoutSecrets(std::move(words), manifest::secretsAmong(process_.environment));
}

}  // namespace mortise::loader::mcp
