#include "serve/service.hpp"

#include "serve/maintenance.hpp"
#include "serve/routes/routes.hpp"
#include "serve/telemetry/json_log.hpp"
#include "serve/webhook.hpp"

namespace mortise::serve {
namespace {

constexpr Metric last_reload{"last_reload_successful", "Whether the files were sound when read."};

}  // namespace

struct Service::Parts {
  Backend backend;
  HttpServer server{backend.settings().listen,
                    {.connections = connectionLimit(backend.settings()),
                     .body_bytes = backend.settings().max_body,
                     .patience = backend.settings().client_timeout}};
  std::optional<Maintenance> maintenance;
  std::optional<Webhook> webhook;
};

Service::Service(const Settings& settings, std::shared_ptr<store::Store> store)
    : parts_(new Parts{{settings, std::move(store)}}) {
  Backend& backend = parts_->backend;
  if (!settings.tokens && !parts_->server.isLoopbackOnly()) {
    throw Error(ErrorKind::usage,
                "anyone who can reach {} could run the agents and approve their calls; give "
                "--tokens, or listen on a loopback address such as 127.0.0.1",
                settings.listen);
  }
  if (settings.webhook) parts_->webhook.emplace(backend, *settings.webhook);
  JsonArray agents;
  const auto config = backend.config();
  for (const auto& [name, agent] : config->agents) agents.emplace_back(name);
  logWith(LogLevel::info, "serving", {{"url", url()}, {"agents", std::move(agents)}});
  backend.metrics().set(last_reload, {}, 1);
  parts_->server.start([&backend](Exchange& exchange) { respond(backend, exchange); });
  parts_->maintenance.emplace(backend);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory, with no way to go on
Service::~Service() {
  parts_->server.close();
  parts_->backend.supervisor().drain({.deadline = Clock::now()});
}

const std::string& Service::url() const {
  return parts_->server.url();
}

void Service::reload() {
  Backend& backend = parts_->backend;
  try {
    backend.load();
    backend.metrics().set(last_reload, {}, 1);
    logText(LogLevel::info, "reloaded");
  } catch (const std::exception& error) {
    backend.metrics().set(last_reload, {}, 0);
    logWith(LogLevel::error, "not reloaded; the old manifests and tokens stay in service",
            {{"error", error.what()}});
  }
}

void Service::drain(const std::stop_token& hurry) {
  Backend& backend = parts_->backend;
  logWith(LogLevel::info, "draining", {{"runs", backend.supervisor().active().count()}});
  parts_->server.close();
  backend.supervisor().drain(Cancellation{hurry}.within(backend.settings().drain));
  parts_->maintenance.reset();
}

}  // namespace mortise::serve
