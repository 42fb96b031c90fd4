// What is asked of many runs at once: a list, a search, and erasing a scope.
#include <mortise/language.hpp>

#include "run/record_json.hpp"
#include "serve/routes/routes.hpp"

namespace mortise::serve {
namespace {

constexpr std::size_t max_listed_text = 1000;

/// A search reads no more for one request, and its client goes on from the cursor.
constexpr std::size_t max_runs_searched = 2000;

JsonObject listedRun(store::Store& store, const store::RunRecord& record) {
  JsonObject json = run::runToJson(store, record);
  json.stable_erase("history");
  for (const std::string_view name : {"input", "answer"}) {
    if (Json* text = json.if_contains(name)) *text = shorten(text->as_string(), max_listed_text);
  }
  return json;
}

std::optional<std::string> onlyAgentOf(const manifest::Token& token) {
  if (!token.agents || token.agents->size() != 1) return std::nullopt;
  return *token.agents->begin();
}

store::RunFilter filterFor(const Call& call) {
  const auto given = [&](std::string_view name) -> std::optional<std::string> {
    if (!findField(call.query, name)) return std::nullopt;
    return std::string(textField(call.query, name));
  };
  store::RunFilter filter{.scope = call.scopeFor(call.query),
                          .agent = given("agent") ? given("agent") : onlyAgentOf(call.caller),
                          .conversation = given("conversation"),
                          .of_any_user = true,
                          .status = enumNamed<store::Status>(textField(call.query, "status")),
                          .waiting_for = given("waiting_for")};
  const auto cursor = integerField(call.query, "cursor");
  if (given("order") == "oldest") {
    filter.number_above = cursor.value_or(0);
  } else {
    filter.number_below = cursor;
  }
  return filter;
}

void addValues(const Json& value, std::vector<std::string>& texts) {
  if (value.is_array()) {
    for (const Json& item : value.get_array()) addValues(item, texts);
  } else if (value.is_object()) {
    for (const auto& member : value.get_object()) addValues(member.value(), texts);
  } else {
    texts.push_back(toText(value));
  }
}

bool mentions(const store::RunRecord& record, const std::string& folded) {
  const run::Request request = run::requestOf(record);
  const run::Report report = run::reportOf(record);
  std::vector<std::string> texts{record.id,     record.scope,
                                 request.user,  request.conversation,
                                 request.input, report.answer.value_or("")};
  for (const run::Pending& pending : report.pending) {
    texts.insert(texts.end(), {pending.tool, pending.question});
    addValues(pending.arguments, texts);
  }
  return foldCase(join(texts, "\n")).find(folded) != std::string::npos;
}

void listRuns(Call& call) {
  store::Store& store = call.backend.store();
  const auto limit = static_cast<std::size_t>(*integerField(call.query, "limit"));
  const std::string wanted = foldCase(trim(textField(call.query, "q")));
  const std::size_t most = wanted.empty() ? limit : max_runs_searched;
  const std::vector<store::RunRecord> records =
      store.list(filterFor(call), most + 1, store::Detail::brief);
  JsonArray runs;
  std::size_t read = 0;
  for (; read < std::min(records.size(), most) && runs.size() < limit; ++read) {
    const store::RunRecord& record = records[read];
    if (call.caller.mayUse(record.agent) && (wanted.empty() || mentions(record, wanted))) {
      runs.push_back(listedRun(store, record));
    }
  }
  const Json next = read < records.size() ? Json(records[read - 1].number) : Json();
  call.exchange.answerJson(JsonObject{{"runs", std::move(runs)}, {"next", next}});
}

void eraseScope(Call& call) {
  // A tenant who erased their own scope would refill its quotas.
  if (!call.caller.hasEveryScope() || call.caller.agents) {
    throw HttpError(403, "forbidden", "to erase a scope, a token must cover all scopes and agents");
  }
  store::Store& store = call.backend.store();
  const store::RunFilter running{.scope = call.id, .status = store::Status::running};
  store::forEachRun(store, running, store::Detail::none, [&](const store::RunRecord& record) {
    try {
      call.backend.supervisor().cancel(record.id, call.caller.name);
    } catch (const Error& error) {
      // It has ended by itself, or else it is counted below.
      if (error.kind() != ErrorKind::conflict && error.kind() != ErrorKind::not_found) throw;
    }
  });
  const store::Forgotten gone = call.backend.supervisor().forget({.scope = call.id});
  if (gone.still_running > 0) {
    throw Error(ErrorKind::conflict,
                "{} of its runs are still under way; stop its clients, and send this again",
                gone.still_running);
  }
  call.exchange.answerJson(
      JsonObject{{"scope", call.id}, {"runs", gone.runs}, {"notes", gone.notes}});
}

}  // namespace

std::vector<Route> listRoutes() {
  return {
      {"GET",
       "/v1/runs",
       listRuns,
       "listRuns",
       "List or search runs. The paused ones wait for a person.",
       {.rights = {Right::read}},
       {.query = "ListQuery", .answer = "RunList"}},
      {"DELETE",
       "/v1/scopes/{id}",
       eraseScope,
       "eraseScope",
       "Cancel a scope's runs, and delete them with its notes and quotas.",
       {.rights = {Right::erase}},
       {.answer = "ErasedScope"}},
  };
}

}  // namespace mortise::serve
