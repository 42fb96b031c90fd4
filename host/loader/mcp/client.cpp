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

/// A list is kept for its `ttlMs`, within these.
constexpr Duration shortest_life = std::chrono::seconds(30);
constexpr Duration longest_life = std::chrono::days(1);

struct Listing {
  JsonArray tools;
  Duration life = longest_life;
};

Listing listTools(Connection& connection) {
  const Patience patience{Clock::now() + time_to_start};
  Listing listing;
  JsonObject params;
  for (std::size_t page = 0; page < max_pages; ++page) {
    const Json result = connection.request("tools/list", params, patience);
    const JsonArray& tools = arrayField(result, "tools");
    if (listing.tools.size() + tools.size() > max_listed_tools) break;
    listing.tools.insert(listing.tools.end(), tools.begin(), tools.end());
    if (const auto life = integerField(result, "ttlMs")) {
      listing.life = std::clamp(Duration(*life), shortest_life, listing.life);
    }
    const Json* cursor = findField(result, "nextCursor");
    if (!cursor) return listing;
    params["cursor"] = *cursor;
  }
  throw McpClientError(Status::failed, fmt::format("its list goes on past {} tools or {} pages",
                                                   max_listed_tools, max_pages));
}

/// Goes on with a call whose `result` asks for input. There is nobody to ask, so each form is
/// cancelled, and the server decides what becomes of the call.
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

/// The gate judged the call by what was `known` of the tool, which must still hold.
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

/// One server, through all its restarts and all its lists.
class Client {
 public:
  Client(const manifest::InstanceSettings& settings, const std::filesystem::path& folder)
      : name_(settings.name), pool_(settings, folder) {
    try {
      refresh();
    } catch (const McpClientError& fault) {
      throw Error(ErrorKind::manifest, "cannot list the tools of this MCP server: {}",
                  pool_.quote(fault.what(), pool_.commonHeaders()));
    }
  }

  const std::string& name() const { return name_; }

  /// The same object for as long as the list is the same, or cannot be had.
  std::shared_ptr<const ToolList> toolList() {
    const std::scoped_lock lock(mutex_);
    try {
      if (pool_.takeChange() || Clock::now() >= expiry_) refresh();
    } catch (const McpClientError& fault) {
      expiry_ = Clock::now() + shortest_life;
      logAt(LogLevel::warning, "{}: keeping the last list of tools: {}", name_,
            pool_.quote(fault.what(), pool_.commonHeaders()));
    }
    return list_;
  }

  Outcome call(const RemoteTool& known, const Json& arguments, Services& services) {
    NamedValues headers;
    try {
      headers = pool_.headersFor(services);
      Outcome outcome = send(headers, known, arguments, services);
      if (outcome.ok()) return masked(std::move(outcome), secretsOfCaller(headers));
      return Outcome::failure(outcome.status, pool_.quote(outcome.text(), headers));
    } catch (const McpClientError& fault) {
      return Outcome::failure(fault.status(), pool_.quote(fault.what(), headers));
    }
  }

 private:
  /// Those that came from a run's context. The run masks the others, and knows which are only data.
  manifest::Secrets secretsOfCaller(NamedValues headers) const {
    for (const auto& common : pool_.commonHeaders()) headers.erase(common.first);
    return manifest::secretsAmong(headers);
  }

  /// Does `work` again on a new connection only if the old one was over before it took the request.
  template <typename Work>
  auto withConnection(const NamedValues& headers, Work work) {
    const auto connection = pool_.connect(headers);
    try {
      return work(*connection);
    } catch (const McpClientError& fault) {
      if (fault.status() != Status::transient || !connection->over()) throw;
    }
    return work(*pool_.connect(headers));
  }

  void refresh() {
    std::string instructions;
    Listing listing = withConnection(pool_.commonHeaders(), [&](Connection& connection) {
      instructions = trim(textField(connection.greeting(), "instructions"));
      pool_.takeChange();
      return listTools(connection);
    });
    expiry_ = Clock::now() + listing.life;
    if (list_ && listing.tools == listed_) return;
    listed_ = std::move(listing.tools);
    ToolList fresh = readToolList(listed_);
    fresh.instructions = shorten(instructions, max_instructions_bytes);
    list_ = std::make_shared<const ToolList>(std::move(fresh));
  }

  Outcome send(const NamedValues& headers, const RemoteTool& known, const Json& arguments,
               Services& services) {
    return withConnection(headers, [&](Connection& connection) {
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
