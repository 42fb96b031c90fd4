// The only file that includes CLI11, which is slow to compile.
#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include <mortise/suggest.hpp>

#include "base/version.hpp"

namespace mortise::cli {
namespace {

constexpr const char* overview_footer = R"(Examples:
  mortise run manifests/thermostat.toml "Make it two degrees warmer."
  mortise run --help

The answer goes to stdout, and everything else to stderr.
Exit status: 0 done, 1 failed or cancelled, 2 bad usage or manifest, 3 paused, 4 limit.)";

class ArgumentParser {
 public:
  explicit ArgumentParser(Options& options) : options_(options) {
    app_.set_version_flag("--version", "mortise " + std::string(version()));
    app_.footer(overview_footer);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(28);
    addRunning();
    addResume();
    addServe();
    addSearching();
    addEval();
    addReading();
    addRemoving();
    addChecking();
    addNew();
    addShipping();
  }

  Command parse(int count, const char* const* arguments, Console& console) {
    if (count > 1 && std::string_view(arguments[1]) == "--words") {
      printWords(count > 2 ? arguments[2] : "", console);
      return nullptr;
    }
    if (count > 1 && arguments[1][0] != '-') checkCommandName(arguments[1]);
    try {
      app_.parse(count, arguments);
    } catch (const CLI::CallForHelp&) {
      console.print(app_.help());
      return nullptr;
    } catch (const CLI::CallForVersion& version) {
      console.printLine(version.what());
      return nullptr;
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      throw Error(ErrorKind::usage, "{}; see `mortise {}--help`", error.what(),
                  chosen.empty() ? "" : chosen.front()->get_name() + " ");
    }
    if (!command_) throw Error(ErrorKind::usage, "a command is needed\n\n{}", app_.help());
    return command_;
  }

 private:
  /// For shell completion: the commands, or the options of one.
  void printWords(const std::string& command, const Console& console) const {
    for (const CLI::App* app : app_.get_subcommands(nullptr)) {
      if (command.empty()) console.printLine(app->get_name());
      if (command != app->get_name()) continue;
      for (const CLI::Option* option : app->get_options()) {
        for (const std::string& name : option->get_lnames()) console.printLine("--" + name);
      }
    }
  }

  void checkCommandName(const std::string& name) const {
    if (std::ranges::count(names_, name) != 0) return;
    throw Error(ErrorKind::usage, "there is no command {}{}", name, suggestion(name, names_));
  }

  CLI::App& add(const std::string& name, Command command, const std::string& description) {
    CLI::App& app = *app_.add_subcommand(name, description);
    names_.push_back(name);
    app.group(group_)->footer("");
    app.callback([this, command] { command_ = command; });
    app.add_flag("--json", options_.json, "Print JSON, and never ask anything");
    return app;
  }

  static CLI::Option* addText(CLI::App& app, const std::string& name, std::string& text,
                              const std::string& label, const std::string& description) {
    return app.add_option(name, text, description)->type_name(label);
  }

  static CLI::Option* addText(CLI::App& app, const std::string& name,
                              std::optional<std::string>& text, const std::string& label,
                              const std::string& description) {
    const auto set = [&text](const std::string& value) { text = value; };
    return app.add_option_function<std::string>(name, set, description)->type_name(label);
  }

  /// Refuses an empty value. That would select the default, which must not happen just because a
  /// shell variable is unset.
  static CLI::Option* addNonEmptyText(CLI::App& app, const std::string& name, std::string& text,
                                      const std::string& label, const std::string& description) {
    const auto set = [&text, name](const std::string& value) {
      if (value.empty()) throw Error(ErrorKind::usage, "{} is empty; give it a value", name);
      text = value;
    };
    return app.add_option_function<std::string>(name, set, description)->type_name(label);
  }

  static CLI::Option* addCount(CLI::App& app, const std::string& name, std::integral auto& count,
                               std::pair<int, int> range, const std::string& description) {
    return app.add_option(name, count, description)
        ->check(CLI::Range(range.first, range.second).description(""))
        ->type_name("COUNT");
  }

  static void addRepeatable(CLI::App& app, const std::string& name,
                            std::vector<std::string>& values, const std::string& label,
                            const std::string& description) {
    const auto add = [&values](const std::string& value) { values.push_back(value); };
    app.add_option(name)
        ->description(description + " (repeatable)")
        ->each(add)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name(label);
  }

  void addOverrides(CLI::App& app) {
    addRepeatable(app, "--set", options_.overrides, "KEY=VALUE", "Override a key of the manifest");
  }

  void addAgent(CLI::App& app) {
    addText(app, "AGENT", options_.path, "", "The agent's manifest, a TOML file")->required();
    addOverrides(app);
  }

  void addStore(CLI::App& app) {
    addNonEmptyText(app, "--store", options_.store, "PLACE",
                    "A SQLite file, a postgresql:// URL or `memory` (default: MORTISE_STORE)");
  }

  void addRunId(CLI::App& app) {
    addText(app, "RUN", options_.run, "", "The run's id")->required();
    addStore(app);
  }

  void addVerbosity(CLI::App& app) {
    app.add_flag("-v,--verbose", options_.verbose, "Show each step even with no terminal, and log");
    app.add_flag("-q,--quiet", options_.quiet, "Show no steps");
  }

  void addSave(CLI::App& app) {
    addNonEmptyText(app, "--save", options_.save, "FOLDER", "Put the files that tools gave there");
  }

  void addCaller(CLI::App& app) {
    addAgent(app);
    addRepeatable(app, "--context", options_.context, "KEY=VALUE",
                  "A value for ${context.KEY} and for tools");
    addText(app, "--scope", options_.scope, "NAME", "The tenant or user that this is for");
  }

  void addStart(CLI::App& app) {
    addCaller(app);
    addStore(app);
    addVerbosity(app);
  }

  void addRunning() {
    group_ = "Running";
    CLI::App& run = add("run", runCommand, "Give an agent a task, and print its answer");
    addStart(run);
    addText(run, "TEXT", options_.text, "", "The task, or - to read it from stdin")->required();
    addText(run, "--conversation", options_.conversation, "ID",
            "Remember earlier runs of this name");
    addRepeatable(run, "--attach", options_.attachments, "FILE",
                  "Show the agent a document or an image");
    addSave(run);

    CLI::App& chat = add("chat", chatCommand, "Talk with an agent");
    addStart(chat);
    addText(chat, "--conversation", options_.conversation, "ID", "Go on with this conversation");
    addSave(chat);

    CLI::App& call = add("call", callCommand, "Make one tool call through the gate, with no model");
    addStart(call);
    addNonEmptyText(call, "TOOL", options_.tool, "", "The tool's name")->required();
    addText(call, "JSON", options_.text, "", "Its arguments (default: none), or - for stdin");

    CLI::App& mcp =
        add("mcp", mcpCommand, "Offer an agent and its tools to an MCP client on stdio");
    addStart(mcp);
    mcp.remove_option(mcp.get_option("--quiet"));
    mcp.get_option("--verbose")->description("Log to stderr");
  }

  void addResume() {
    CLI::App& resume = add("resume", resumeCommand, "Go on with a paused or interrupted run");
    addRunId(resume);
    resume.add_flag_callback(
        "--approve", [this] { decide(run::Verdict::approve, ""); },
        "Run the call; after an unknown outcome, run it again");
    addVerdict(resume, run::Verdict::deny, "REASON", "Refuse it, and tell the model why");
    addVerdict(resume, run::Verdict::edit, "JSON", "Run it with these arguments instead");
    addVerdict(resume, run::Verdict::answer, "TEXT", "Answer the model's question");
    addVerdict(resume, run::Verdict::result, "JSON", "Say what the call gave");
    addText(resume, "--id", options_.pending_id, "ID", "Which call, if several wait");
    addSave(resume);
    addVerbosity(resume);
  }

  /// An option whose value is a duration or a size, above zero.
  template <typename Value, typename Parser>
  static void addAmount(CLI::App& app, const std::string& name, Value& value, Parser parser,
                        const std::string& example, const std::string& description) {
    const auto set = [&value, name, parser, example](const std::string& text) {
      const auto amount = parser(text);
      if (!amount || *amount == decltype(amount)(std::in_place)) {
        throw Error(ErrorKind::usage, "{} takes an amount above zero, such as {}", name, example);
      }
      value = *amount;
    };
    app.add_option_function<std::string>(name, set, description)->type_name(example);
  }

  void addServe() {
    serve::Settings& settings = options_.serving;
    CLI::App& app = add("serve", serveCommand, "Serve agents over HTTP");
    app.add_option("AGENT", settings.agents, "The agents' manifests")->type_name("")->required();
    addOverrides(app);
    addText(app, "--listen", settings.listen, "HOST:PORT",
            "Port 0 picks one (default: 127.0.0.1:8080)");
    addText(app, "--tokens", settings.tokens, "FILE", "Who may do what; needed beyond loopback");
    addStore(app);
    addCount(app, "--max-runs", settings.max_runs, {1, 1'000'000},
             "Runs in flight at once (default: 1000)");
    addAmount(app, "--max-body", settings.max_body, parseSize, "8MiB", "The largest request");
    addAmount(app, "--client-timeout", settings.client_timeout, parseDuration, "30s",
              "How long a client may take to send or to read");
    addAmount(app, "--drain", settings.drain, parseDuration, "20s",
              "How long runs may go on after SIGTERM");
    addAmount(app, "--keep", settings.keep, parseDuration, "30d",
              "Delete runs that ended this long ago (default: never)");
    addAmount(app, "--outage-patience", settings.outage_patience, parseDuration, "1h",
              "How long a run that nobody waits for outlasts an outage");
    addText(app, "--webhook", settings.webhook, "URL",
            "Where to say that a run waits or has ended");
    app.add_flag("-v,--verbose", options_.verbose, "Log every request, and debugging details");
    app.add_flag("-q,--quiet", options_.quiet, "Log only warnings and errors");
  }

  void addVerdict(CLI::App& app, run::Verdict verdict, const std::string& label,
                  const std::string& description) {
    const auto set = [this, verdict](const std::string& text) { decide(verdict, text); };
    app.add_option_function<std::string>("--" + std::string(nameOf(verdict)), set, description)
        ->type_name(label);
  }

  void decide(run::Verdict verdict, const std::string& text) {
    if (options_.verdict) {
      throw Error(ErrorKind::usage, "give one decision, not both --{} and --{}",
                  nameOf(*options_.verdict), nameOf(verdict));
    }
    options_.verdict = verdict;
    options_.decision_text = text;
  }

  void addSources(CLI::App& app) {
    addAgent(app);
    addRepeatable(app, "--source", options_.sources, "NAME", "Only this retriever");
    addText(app, "--scope", options_.scope, "NAME", "The tenant or user that this is for");
    addStore(app);
  }

  void addSearching() {
    group_ = "Searching";
    CLI::App& search = add("search", searchCommand, "Query an agent's retrievers, with no model");
    addSources(search);
    addText(search, "TEXT", options_.text, "", "The query, or - for one a line from stdin")
        ->required();
    addCount(search, "--top", options_.top, {1, 1000}, "How many hits to print (default: 5)");

    addSources(add("index", indexCommand, "Bring the retrievers' indexes up to date"));
  }

  void addEval() {
    group_ = "Measuring";
    EvalOptions& eval = options_.eval;
    CLI::App& app = add("eval", evalCommand, "Compare agents or strategies on a file of questions");
    app.add_option("FILES", eval.paths, "AGENT... DATA: manifests, then JSON Lines or CSV")
        ->type_name("")
        ->required();
    addRepeatable(app, "--strategy", eval.strategies, "NAME", "Compare this; a name or a table");
    addRepeatable(app, "--vary", eval.variants, "KEY=VALUE", "Compare this override");
    addOverrides(app);
    addRepeatable(app, "--context", options_.context, "KEY=VALUE", "A value for ${context.KEY}");
    addText(app, "--scope", options_.scope, "NAME", "Run in this scope, not in empty ones");
    addCount(app, "--sample", eval.sample, {1, 1'000'000},
             "Only so many questions, always the same");
    addCount(app, "--repeat", eval.repeats, {1, 100}, "Ask each so many times, and report pass^k");
    addCount(app, "-j,--jobs", eval.jobs, {1, 256}, "How many runs at once (default: 4)");
    addText(app, "--score", eval.score, "METHOD",
            "exact, contains, f1, number, pattern, calls or judge");
    app.add_flag("--exact-calls", eval.exact_calls, "Allow no call or argument beyond `calls`");
    addText(app, "--judge", eval.judge, "AGENT", "Score by this manifest's model");
    addText(app, "--fail-under", eval.fail_under, "PERCENT", "Exit with 1 if an accuracy is lower");
    addText(app, "--html", eval.html, "FILE", "Write a report, with each question's steps");
    addText(app, "--export", eval.training_data, "FILE",
            "Write the right runs as fine-tuning data");
    CLI::Option* id = addText(app, "--id", eval.id, "ID", "Reuse the runs of this evaluation");
    app.add_flag("--fresh", eval.fresh, "Do not go on with one that was interrupted")->excludes(id);
    CLI::Option* generate = addCount(app, "--generate", eval.generate, {1, 10'000},
                                     "Write DATA: so many questions from the agent's documents");
    addCount(app, "--hops", eval.hops, {2, 4}, "Of each such question (default: 2)")
        ->needs(generate);
    addRepeatable(app, "--topic", eval.topics, "TEXT", "Start --generate from this search");
    addStore(app);
  }

  void addReading() {
    group_ = "Stored runs";
    CLI::App& runs = add("runs", runsCommand, "List runs, the newest first");
    addText(runs, "--status", options_.status, "STATUS",
            "Only those with this status, such as paused");
    addText(runs, "--agent", options_.agent, "NAME", "Only those of this agent");
    addText(runs, "--scope", options_.scope, "NAME", "Only those of this scope");
    addText(runs, "--conversation", options_.conversation, "ID", "Only those of this conversation");
    addCount(runs, "--limit", options_.limit, {1, 1'000'000}, "How many to list (default: 100)");
    addStore(runs);

    CLI::App& show =
        add("show", showCommand, "Show a run's steps, calls, errors, tokens and times");
    addRunId(show);
    addSave(show);
    CLI::App& replay =
        add("replay", replayCommand, "Check a strategy against a run; calls nothing");
    addRunId(replay);
    addOverrides(replay);
  }

  void addRemoving() {
    addRunId(add("cancel", cancelCommand, "End a run for good"));
    CLI::App& forget = add("forget", forgetCommand, "Delete runs, leaving no trace on disk");
    addNonEmptyText(forget, "RUN", options_.run, "", "The run's id");
    addText(forget, "--scope", options_.scope, "NAME",
            "All runs of this scope; alone, its notes too, but no plugin's files");
    addText(forget, "--older-than", options_.older_than, "AGE",
            "All runs idle for this long, as in 30d");
    addStore(forget);
  }

  void addChecking() {
    group_ = "Checking";
    CLI::App& check = add("check", checkCommand, "Report every fault in an agent or a plugin");
    addText(check, "PATH", options_.path, "",
            "An agent's manifest, or a plugin's folder or package")
        ->required();
    addOverrides(check);
    addText(check, "--against", options_.against, "OLD",
            "Fail if callers of this earlier plugin.toml, or its folder, would break");
    check.add_flag("--strict", options_.strict, "Fail if there is any warning");

    CLI::App& tools = add("tools", toolsCommand, "Print the tools that the model is offered");
    addAgent(tools);
    addText(tools, "--format", options_.format, "ts|json|policy",
            "TypeScript (the default), JSON Schema, or a table of rules")
        ->check(CLI::IsMember({"ts", "json", "policy"}).description(""));
    addText(tools, "--for", options_.text, "TEXT",
            "Only those selected for this task; - reads one a line from stdin");

    add("validate", validateCommand, "Judge lines of JSON from stdin, with no repair")
        .footer(
            R"(In:  {"signature": "type f = ...", "arguments": {...}}, or with "schema" for "signature"
Out: {"valid": false, "errors": ["..."]}, or {"error": "..."} for a faulty line)");
  }

  void addNew() {
    group_ = "Writing";
    CLI::App& app = add("new", newCommand, "Write a project that builds, with a test");
    addText(app, "KIND", options_.kind, "", "tool, retriever, strategy, policy or agent")
        ->required()
        ->check(
            CLI::IsMember({"tool", "retriever", "strategy", "policy", "agent"}).description(""));
    addText(app, "NAME", options_.text, "", "Its name, which is also its folder's")->required();
    addText(app, "--lang", options_.language, "cpp|c|python", "A plugin's language (default: cpp)")
        ->check(CLI::IsMember({"cpp", "c", "python"}).description(""));
  }

  void addShipping() {
    group_ = "Shipping";
    CLI::App& pack = add("pack", packCommand, "Check a plugin, and write it as one archive");
    addText(pack, "FOLDER", options_.path, "", "The plugin's folder")->required();
    addNonEmptyText(pack, "--out", options_.out, "FILE", "Where to (default: NAME-VERSION.tar.gz)");

    CLI::App& lock =
        add("lock", lockCommand, "Pin an agent's plugins and remote tools as they are now");
    addCaller(lock);

    CLI::App& login = add("login", loginCommand, "Log in to an MCP server, in a browser");
    addAgent(login);
    addText(login, "INSTANCE", options_.instance, "", "The server's name under [plugins]")
        ->required();
    addText(login, "--scope", options_.scope, "NAME", "The tenant or user that this is for");
  }

  Options& options_;
  CLI::App app_{"Mortise runs LLM agents, and checks every call that they make.", "mortise"};
  std::string group_;
  std::vector<std::string> names_;
  Command command_ = nullptr;
};

}  // namespace

Command parseArguments(int count, const char* const* arguments, Options& options,
                       Console& console) {
  return ArgumentParser(options).parse(count, arguments, console);
}

}  // namespace mortise::cli
