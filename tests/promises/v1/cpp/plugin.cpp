// Names all that version 1 gave a plugin in C++. It is compiled and linked, and never run.
#include <mortise/describe.hpp>
#include <mortise/graph.hpp>
#include <mortise/language.hpp>
#include <mortise/markers.hpp>
#include <mortise/suggest.hpp>
#include <mortise/text_file.hpp>

#include "elder_cpp.gen.hpp"

using namespace mortise;
using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

template <typename... Values>
void use(const Values&... /*values*/) {}

void useJson(const Json& json, std::string& out) {
  use(parseJson(out, JsonRules::exact), tryParseJson(out, JsonRules::lenient), max_json_depth);
  use(writeJson(json), prettyJson(json), toText(json), sameJson(json, json), toJsonArray({out}));
  appendJson(out, JsonArray());
  appendJsonString(out, "text");
  use(*findField(json, "a"), field(json, "a"), textField(json, "a"), textsField(json, "a"));
  use(arrayField(json, "a"), objectField(json, "a"), *numberField(json, "a"));
  use(*integerField(json, "a"), flagField(json, "a"), flagField(json, "a", true));
  use(&JsonError::cutShort, fromJson<Verdict>(toJson(Verdict{.pass = true})));
}

void useText(std::string& text) {
  const Character first = firstCharacter(text);
  appendCharacter(text, first.code);
  use(first.size, first.valid, countCharacters(text), replacement_character, byte_order_mark);
  use(isUtf8(text), mendUtf8(text), cutUtf8(text, 1), shorten(text, 1), trim(text), toLower(text));
  const Position position = positionOf(text, 0);
  use(position.line, position.column, split(text, ','), join({text}, ","));
  use(equalsIgnoringCase(text, text), containsIgnoringCase(text, text), replaceAll(text, "a", "b"));
  use(expand(text, Lookup([](std::string_view name) { return std::optional(std::string(name)); })));
  use(nearestNames(text, {text}, 1), suggestion(text, {text}), listNames({text}));
  use(*readTextUpTo("file", 1), FileError("reason"));
  use(sentences(text), foldCase(text), words(text), isStopWord(text), terms(text));
  use(matchingSentences(text, text), relevantSentences(text, text, 1));

  const Marker marker{.spellings = {"answer"}, .kind = Marker::Kind::phrase};
  const Section section = readSections(text, {&marker}).at(0);
  use(section.marker, section.text, section.rest, section.is(marker), section.line());
  const Chain chain = readChain(text);
  use(chain.reasoning, chain.answer, chain.concluded, stopsBefore(text), comparable(text));
  use(Marker::Kind::label);
}

void useServices(const BasicContext& context) {
  use(context.runId(), context.scope(), context.agent(), context.conversation(), context.key());
  use(*context.value("name"), context.input(), context.validateText("integer", "1"));
  context.log(Severity::debug, "text");
  use(Severity::info, Severity::warning, Severity::error);
  context.progress(1);
  context.progress(1, 2, "text");
  const Validation validation = context.validate("integer", 1);
  use(validation.valid, validation.value, validation.errors);
  const Part part = context.request("operation", JsonObject())->at(0);
  use(part.kind, part.media_type, part.data);

  const Notes notes = context.notes();
  notes.set("key", *notes.get("key"));
  notes.erase("key");
  const Note note = notes.list("").at(0);
  use(note.key, note.value, note.time.time_since_epoch());
  const std::vector<NoteStep> steps{{.action = NoteStep::Action::set, .key = "key", .value = 1}};
  const Outcome<NoteResult> outcome = notes.perform(steps).at(0);
  use(static_cast<bool>(outcome), outcome.error(), outcome->value, (*outcome).notes);
  use(NoteStep::Action::get, NoteStep::Action::erase, NoteStep::Action::list);
}

void useContext(const Context& context) {
  const HttpRequest request{.url = "url",
                            .method = "PUT",
                            .query = {{"a", "b"}},
                            .headers = {{"a", "b"}},
                            .body = "body",
                            .timeout = 1s,
                            .max_bytes = 1,
                            .max_redirects = 1,
                            .interval = 1s,
                            .max_age = 1s,
                            .hosts = {"host"},
                            .public_only = true};
  const HttpResponse response = context.http(request);
  context.uncache(request);
  use(response.status, response.url, response.headers, response.body);
  const Embeddings embeddings = *context.embed({"text"}, "role");
  use(embeddings.model, embeddings.vectors, context.arguments(), context.cancelled());
  use(*context.timeLeft(), ToolError("a"), PassingError("b"), FatalError("c"), Stopped());
}

void useReplies(const Run& run) {
  use(run.task(), run.sources(), run.hasRole("critic"));
  const ToolSummary summary = run.toolSummaries().at(0);
  const ToolDetails details = run.toolDetails(summary.name);
  use(summary.description, summary.effect, details.signature, details.parameters);

  const Transcript chat = run.transcript(
      {.instructions = "text", .task = "text", .hints = "user", .typed = false, .blank = true});
  chat.fork().append(Role::user, "text");
  chat.append(Role::assistant, "text");
  Tools tools(Texts{"name"});
  tools.add("name");
  tools.add(askUser);
  const Reply reply = run.complete(chat, {.tools = run.tools(),
                                          .model = "role",
                                          .type = type_text<Verdict>,
                                          .temperature = 0,
                                          .stop = {"text"},
                                          .keep = false});
  use(reply.text, reply.value, reply.answer());
  use(run.complete(std::vector<Completion>{{.transcript = chat, .options = {.tools = tools}}}));

  const Call call{.id = "id", .name = "name", .arguments = JsonObject()};
  const CallResult result = run.call(call);
  chat.append(call, result);
  use(result.text, result.value, result.failed, result.ran);
  use(run.call(reply.calls), run.call(chat, call), run.call(chat, reply.calls));
}

void useEffects(const Run& run) {
  const Search search{.query = "text", .top = 1, .sources = Texts()};
  const Retrieval found = run.retrieve(search);
  use(found.failures, run.retrieve(std::vector{search}), run.ask("text"), run.ask(Texts()));
  const SubRun sub_run{.strategy = {{"name", "tools"}},
                       .task = "text",
                       .instructions = "text",
                       .hints = "user",
                       .model = "role",
                       .tools = Texts(),
                       .sources = Texts(),
                       .final = true};
  const SubRunResult result = run.run(sub_run);
  const Evidence& seen = result.evidence.at(0);
  use(result.answer, result.wrote, seen.origin, seen.text, seen.failed, seen.ran);
  use(run.run(std::vector{sub_run}));
  const BatchOutcomes all =
      run.together({.calls = {}, .searches = {search}, .questions = {}, .sub_runs = {sub_run}});
  use(all.calls, all.searches, all.questions, all.sub_runs);
  run.step("kind", "text");
  run.step(std::vector<Step>{{.kind = "kind", .text = "text", .data = 1}});
  use(describeTools(run), describeHits(found.hits, "focus", 1));
  use(describeEvidence(result.evidence, "focus"));
}

void useGraph(const Run& run) {
  const std::vector<GraphStep> steps = readGraph(JsonArray());
  const auto brief = [](const GraphStep& step, const std::string& task, const std::string& needed) {
    use(step.id, step.needs, step.when, step.task, step.strategy, step.tool, step.arguments);
    use(step.retrieve, step.ask, task, needed);
    return SubRun();
  };
  Graph graph(run, Graph::Briefing(brief));
  use(checkGraph(run, steps, {}, {}), graph.check(steps), graph.run(steps), graph.describe());
  const StepResult& result = graph.results().at(0);
  use(result.step, result.value, result.unconfirmed, graph.find("id"), max_graph_steps);
  using enum StepResult::Status;
  use(result.status == done, skipped, failed);
}

Answer usePrompts(Run& run, const Options& options, const Prompts& prompts) {
  use(options.steps, prompts.fill("name", {{"a", "b"}}), prompts.examples("name", 1));
  use(prompts.transcript(), prompts.subRun({}), prompts.judge<Verdict>("name", {}));
  return {.text = std::string(run.task()), .unconfirmed = true};
}

class Elder {
 public:
  Elder(const Config& config, const Setup& setup, Context& context) : files_(setup) {
    use(*config.start, setup.instance, setup.folder, setup.plugin_folder, context);
  }

  OrderResult order(const Order& given, Context& context) {
    use(given.colour == Colour::dark_green, to_string(Colour::red), *given.content_type);
    use(*given.count, std::get<OrderDeliveryPost>(given.delivery).street);
    const OrderItemsItem& item = given.items.at(0);
    const Box<Tree>& next = *given.tree.next;
    use(item.name, std::get<0>(given.pair), given.bag.size(), given.anything.is_null(), next->next);
    useServices(context);
    useContext(context);
    return {.total = given.scores.at("a")};
  }

  Result delete_() { return Result().text("text").json(1).bytes("image/png", "bytes"); }

  std::vector<Hit> retrieve(const Query& query) {
    use(query.top, Result().parts(), Hit().source);
    return {{.id = "id", .title = "title", .text = query.text, .url = "url", .score = 1}};
  }

  std::string index() { return "text"; }
  void ended(const EndedRun& ended) { use(ended.run, ended.status); }

  Answer run(Run& run, const Options& options) const {
    use(files_.text("name", JsonObject()), max_prompt_bytes);
    return usePrompts(run, options, Prompts(files_, run));
  }

  static void check(const Config& /*config*/, Check& check) {
    check.faults.push_back(Finding{.message = "text", .path = {"start"}});
    check.warnings.push_back({"text"});
    use(check.context, check.setup);
  }

  static void check(const Options& options, Check& check) {
    checkCommonOptions(check);
    checkPatterns(options.tools, check.tools, {"tools"}, check);
    use(check.sources, check.strategies.emplace_back());
  }

 private:
  PromptFiles files_;
};

MORTISE_PLUGIN(Elder)
