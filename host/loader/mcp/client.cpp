#include "loader/mcp/client.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "loader/masking.hpp"
#include "loader/mcp/content.hpp"
#include "loader/mcp/pool.hpp"
#include "loader/mcp/protocol.hpp"
#include "types/validate/validate.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr std::size_t max_listed_tools = 100'000;
constexpr std::size_t max_pages = 10'000;
constexpr std::size_t max_instructions_bytes = 16 * kibibyte;
constexpr int max_input_rounds = 8;

/// A list of tools is cached for the server's `ttlMs`, clamped to this range.
constexpr Duration min_ttl = std::chrono::seconds(30);
constexpr Duration max_ttl = std::chrono::days(1);

struct Listing {
  JsonArray tools;
  Duration ttl = max_ttl;
};

Listing listTools(Connection& connection) {
  const WaitLimit limit{Clock::now() + time_to_start};
  Listing listing;
  JsonObject params;
  for (std::size_t page = 0; page < max_pages; ++page) {
    const Json result = connection.request("tools/list", params, limit);
    const JsonArray& tools = arrayField(result, "tools");
    if (listing.tools.size() + tools.size() > max_listed_tools) break;
    listing.tools.insert(listing.tools.end(), tools.begin(), tools.end());
    if (const auto ttl = integerField(result, "ttlMs")) {
      listing.ttl = std::clamp(Duration(*ttl), min_ttl, listing.ttl);
    }
    const Json* cursor = findField(result, "nextCursor");
    if (!cursor) return listing;
    params["cursor"] = *cursor;
  }
  throw McpClientError(Status::failed, fmt::format("its list goes on past {} tools or {} pages",
                                                   max_listed_tools, max_pages));
}

/// Sets `params` for the next round of a call whose `result` asks for input. There is nobody to
/// ask, so each form is cancelled, and the server decides what becomes of the call.
void addInput(const Json& result, JsonObject& params) {
  JsonObject responses;
  for (const auto& [key, request] : objectField(result, "inputRequests")) {
    const std::string_view method = textField(request, "method");
    if (method != "elicitation/create") {
      throw McpClientError(Status::failed,
                           fmt::format("it needs {}, which is not supported", method));
    }
    responses[key] = JsonObject{{"action", "cancel"}};
  }
  params.erase("inputResponses");
  params.erase("requestState");
  if (!responses.empty()) params["inputResponses"] = std::move(responses);
  if (const Json* state = findField(result, "requestState")) params["requestState"] = *state;
}

Json callTool(Connection& connection, const RemoteTool& tool, const Json& arguments,
              Services& call) {
  JsonObject params{{"name", tool.name}, {"arguments", arguments}};
  for (int round = 0; round < max_input_rounds; ++round) {
    Json result =
        connection.request("tools/call", params, {.call = &call}, mirroredHeaders(tool, arguments));
    const std::string_view type = textField(result, "resultType");
    if (type.empty() || type == "complete") return result;
    if (type != "input_required") {
      throw McpClientError(Status::lost, fmt::format("got a result of the unknown type {}", type));
    }
    addInput(result, params);
  }
  throw McpClientError(Status::failed,
                       "it keeps asking for a person's input, which is not supported");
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
      : name_(settings.name), pool_(settings, folder) {
    try {
      refresh();
    } catch (const McpClientError& fault) {
      throw Error(ErrorKind::manifest, "cannot list the tools of this MCP server: {}",
                  pool_.redact(fault.what(), pool_.commonHeaders()));
    }
  }

  const std::string& name() const { return name_; }

  /// Refreshes the list if that is due. It returns the same pointer while the list is unchanged or
  /// cannot be fetched, so callers compare pointers to detect a change.
  std::shared_ptr<const ToolList> toolList() {
    const std::scoped_lock lock(mutex_);
    try {
      if (pool_.takeToolsChanged() || Clock::now() >= expiry_) refresh();
    } catch (const McpClientError& fault) {
      expiry_ = Clock::now() + min_ttl;
      logAt(LogLevel::warning, "{}: keeping the last list of tools: {}", name_,
            pool_.redact(fault.what(), pool_.commonHeaders()));
    }
    return list_;
  }

  Outcome call(const RemoteTool& known, const Json& arguments, Services& services) {
    NamedValues headers;
    try {
      headers = pool_.headersFor(services);
      Outcome outcome = send(headers, known, arguments, services);
      if (outcome.ok()) return masked(std::move(outcome), secretsOfCaller(headers));
      return Outcome::failure(outcome.status, pool_.redact(outcome.text(), headers));
    } catch (const McpClientError& fault) {
      return Outcome::failure(fault.status(), pool_.redact(fault.what(), headers));
    }
  }

 private:
  /// The secrets in those `headers` that were filled from a run's context. The run masks the common
  /// headers itself, since it knows which of them are only data.
  manifest::Secrets secretsOfCaller(NamedValues headers) const {
    for (const auto& common : pool_.commonHeaders()) headers.erase(common.first);
    return manifest::secretsAmong(headers);
  }

  /// Calls `work` with a connection. It tries once more, on a new one, only if the first had closed
  /// before the server took the request, so nothing is ever done twice.
  template <typename Work>
  auto withConnection(const NamedValues& headers, Work work) {
    const auto connection = pool_.connect(headers);
    try {
      return work(*connection);
    } catch (const McpClientError& fault) {
      if (fault.status() != Status::transient || !connection->closed()) throw;
    }
    return work(*pool_.connect(headers));
  }

  void refresh() {
    std::string instructions;
    Listing listing = withConnection(pool_.commonHeaders(), [&](Connection& connection) {
      instructions = trim(textField(connection.greeting(), "instructions"));
      // Cleared before listing, so that a change announced meanwhile causes another refresh.
      pool_.takeToolsChanged();
      return listTools(connection);
    });
    expiry_ = Clock::now() + listing.ttl;
    if (list_ && listing.tools == listed_) return;
    listed_ = std::move(listing.tools);
    ToolList fresh = readToolList(listed_);
    fresh.instructions = shorten(instructions, max_instructions_bytes);
    list_ = std::make_shared<const ToolList>(std::move(fresh));
  }

  Outcome send(const NamedValues& headers, const RemoteTool& known, const Json& arguments,
               Services& services) {
    return withConnection(headers, [&](Connection& connection) {
      // After connecting, since a server that has restarted may have other tools.
      const auto now = toolList();
      const RemoteTool& tool = stillOffered(*now, known, arguments);
      return outcomeOf(tool, callTool(connection, tool, arguments, services));
    });
  }

  std::string name_;
  Pool pool_;

  std::mutex mutex_;  // guards all below
  JsonArray listed_;
  std::shared_ptr<const ToolList> list_;
  Clock::time_point expiry_;
};

namespace {

class ServerPlugin final : public Plugin {
 public:
  ServerPlugin(std::shared_ptr<Client> client, std::shared_ptr<const ToolList> list)
      : client_(std::move(client)), list_(std::move(list)) {}

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    if (operation != "call") return {.status = Status::unsupported};
    const Json input = parseJson(json, JsonRules::lenient);
    for (const RemoteTool& tool : list_->tools) {
      if (tool.declared.signature.name != textField(input, "tool")) continue;
      return client_->call(tool, field(input, "arguments"), services);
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
    : ServerTools(std::make_shared<Client>(settings, folder)) {}

ServerTools::ServerTools(std::shared_ptr<Client> client)
    : client_(std::move(client)),
      list_(client_->toolList()),
      instance_(std::make_shared<Instance>(client_->name(),
                                           std::make_unique<ServerPlugin>(client_, list_), true)) {}

bool ServerTools::outdated() const {
  return client_->toolList() != list_;
}

}  // namespace mortise::loader::mcp
