#include "loader/mcp/client.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/masking.hpp"
#include "loader/mcp/catalog.hpp"
#include "loader/mcp/content.hpp"
#include "loader/mcp/interview.hpp"
#include "loader/mcp/protocol.hpp"
#include "types/validate/validate.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr int max_input_rounds = 8;
constexpr std::size_t max_personal_catalogs = 256;

Json callTool(Connection& connection, const RemoteTool& tool, const Json& arguments, Services& call,
              Interview& interview) {
  const Waiting waiting{call.limits().cancellation, &call,
                        std::bind_front(&Interview::fill, &interview)};
  JsonObject params{{"name", tool.name}, {"arguments", arguments}};
  for (int round = 0; round < max_input_rounds; ++round) {
    interview.addInput(params);
    Json result =
        connection.request("tools/call", params, waiting, mirroredHeaders(tool, arguments));
    const std::string_view type = textField(result, "resultType");
    if (type.empty() || type == "complete") return result;
    if (type != "input_required") {
      throw McpClientError(Status::lost, fmt::format("got a result of the unknown type {}", type));
    }
    interview.require(result);
  }
  throw McpClientError(Status::failed, "it keeps requiring input that no person can give");
}

/// The tool as the server lists it `now`. The gate checked the call against the `known`
/// declaration, so this throws if the tool has gone, become more dangerous, or no longer takes the
/// arguments.
const RemoteTool& stillOffered(const ToolList& now, const RemoteTool& known,
                               const Json& arguments) {
  const auto tool = std::ranges::find(now.tools, known.name, &RemoteTool::name);
  std::string change;
  if (tool == now.tools.end()) {
    change = "has withdrawn it";
  } else if (tool->declared.effect > known.declared.effect) {
    change = fmt::format("now calls it `{}`", manifest::nameOf(tool->declared.effect));
  } else if (&*tool != &known && !types::fits(*tool->declared.signature.parameters, arguments)) {
    change = "has changed its parameters";
  } else {
    return *tool;
  }
  throw McpClientError(Status::failed,
                       fmt::format("nothing was sent, since its server {}.", change));
}

}  // namespace

/// One MCP server, across reconnections and changes to its list of tools.
class Client {
 public:
  Client(const manifest::InstanceSettings& settings, const std::filesystem::path& folder)
      : pool_(settings, folder) {
    const auto [list, fault] = common_->current();
    const bool keeps_them_back = list ? list->tools.empty() : fault && fault->isRefusal();
    personal_ = (keeps_them_back && pool_.hasHeadersOfRuns()) ||
                (fault && fault->isRefusal() && pool_.hasLoginsOfScopes());
    if (fault && !personal_) {
      throw Error(ErrorKind::manifest, "cannot list the tools of this MCP server: {}",
                  pool_.redact(fault->what(), pool_.nobody().headers));
    }
  }

  const Pool& pool() const { return pool_; }
  bool isPersonal() const { return personal_; }

  std::shared_ptr<Catalog> catalogFor(const Tenant& tenant) {
    return personal_ ? personal_catalogs_.get(tenant, pool_, tenant) : common_;
  }

  Outcome call(const RemoteTool& known, const Json& input, Services& services) {
    Tenant tenant;
    try {
      tenant = pool_.tenantOf(services.runValues());
      Outcome outcome = send(tenant, known, input, services);
      if (outcome.ok()) return masked(std::move(outcome), secretsOfCaller(tenant.headers));
      return Outcome::failure(outcome.status, pool_.redact(outcome.text(), tenant.headers));
    } catch (const Question& question) {
      return masked(question.outcome, secretsOfCaller(tenant.headers));
    } catch (const McpClientError& fault) {
      return Outcome::failure(fault.status(), pool_.redact(fault.what(), tenant.headers));
    }
  }

 private:
  /// The secrets in those `headers` that were filled from a run's context. The run masks the common
  /// headers itself, since it knows which of them are only data.
  manifest::Secrets secretsOfCaller(NamedValues headers) const {
    for (const auto& common : pool_.nobody().headers) headers.erase(common.first);
    return manifest::secretsAmong(headers);
  }

  Outcome send(const Tenant& tenant, const RemoteTool& known, const Json& input,
               Services& services) {
    Interview interview(pool_.name(), field(input, "reply"));
    if (interview.declinedRestart() && !services.limits().safe_to_repeat) {
      return Outcome::failure(Status::failed,
                              "it stopped at a question that the user would not answer. What it "
                              "did before that stands.");
    }

    const Json& arguments = field(input, "arguments");
    return pool_.use(tenant, [&](Connection& connection) {
      // After connecting, since a server that has restarted may have other tools.
      const auto now = catalogFor(tenant)->current().list;
      const RemoteTool& tool = now ? stillOffered(*now, known, arguments) : known;
      return outcomeOf(callTool(connection, tool, arguments, services, interview));
    });
  }

  Pool pool_;
  std::shared_ptr<Catalog> common_ = std::make_shared<Catalog>(pool_, pool_.nobody());
  LruCache<Tenant, Catalog> personal_catalogs_{max_personal_catalogs};
  bool personal_ = false;
};

namespace {

class ServerPlugin final : public Plugin {
 public:
  ServerPlugin(std::shared_ptr<Client> client, std::shared_ptr<const ToolList> list)
      : client_(std::move(client)), list_(std::move(list)) {}

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    if (operation != "call" || !list_) return {.status = Status::unsupported};
    const Json input = parseJson(json, JsonRules::lenient);
    for (const RemoteTool& tool : list_->tools) {
      if (tool.declared.signature.name != textField(input, "tool")) continue;
      return client_->call(tool, input, services);
    }
    return {.status = Status::unsupported};
  }

 private:
  std::shared_ptr<Client> client_;
  std::shared_ptr<const ToolList> list_;
};

}  // namespace

ServerTools::ServerTools(const manifest::InstanceSettings& settings,
                         const std::filesystem::path& folder)
    : ServerTools(std::make_shared<Client>(settings, folder), std::nullopt) {}

ServerTools::ServerTools(std::shared_ptr<Client> client,
                         const std::optional<manifest::RunValues>& run)
    : client_(std::move(client)) {
  const Pool& pool = client_->pool();
  Tenant tenant;
  try {
    if (run && isPersonal()) tenant = pool.tenantOf(*run);
    if (run || !isPersonal()) catalog_ = client_->catalogFor(tenant);
    const Catalog::State state = catalog_ ? catalog_->current() : Catalog::State();
    if (state.fault && isPersonal()) throw McpClientError(*state.fault);
    list_ = state.list;
  } catch (const McpClientError& fault) {
    const bool may_pass = fault.status() == Status::transient || fault.status() == Status::lost;
    throw Error(may_pass ? ErrorKind::outage : ErrorKind::usage,
                "{}: cannot list this MCP server's tools for this run: {}", pool.name(),
                pool.redact(fault.what(), tenant.headers));
  }
  instance_ =
      std::make_shared<Instance>(pool.name(), std::make_unique<ServerPlugin>(client_, list_), true);
}

const ToolList& ServerTools::toolList() const {
  static const ToolList none;
  return list_ ? *list_ : none;
}

bool ServerTools::isPersonal() const {
  return client_->isPersonal();
}

bool ServerTools::needsLogin() const {
  return isPersonal() && client_->pool().hasLoginsOfScopes();
}

bool ServerTools::outdated() const {
  return catalog_ && catalog_->current().list != list_;
}

}  // namespace mortise::loader::mcp
