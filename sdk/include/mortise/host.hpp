// Embedding the host in C++, over host.h. Link Mortise::host_cpp.
//
//     mortise::Host host;
//     host.addTool("function double(n: integer): integer;", [](const mortise::Json& arguments) {
//       return 2 * arguments.at("n").as_int64();
//     });
//     std::cout << host.load("agent.toml").run("Double 21.").answer;
//
// Any number of threads may use these at once. What the host refuses is thrown as a HostError; a
// run that has begun always gives a Report.
#pragma once

#include <chrono>
#include <concepts>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/context.hpp>
#include <mortise/convert.hpp>
#include <mortise/host.h>
#include <mortise/json.hpp>
#include <mortise/policy.hpp>
#include <mortise/result.hpp>

namespace mortise {

class HostError : public std::runtime_error {
 public:
  HostError(std::string kind, const std::string& message)
      : std::runtime_error(message), kind_(std::move(kind)) {}

  /// Such as "usage", "manifest", "not_found" or "conflict".
  const std::string& kind() const { return kind_; }

 private:
  std::string kind_;
};

/// A call that waits for a Decision.
struct Pending {
  std::string run;
  std::string id;
  std::string kind;  ///< "approval", "question", "external" or "unknown_outcome"
  std::string tool;
  Json arguments;
  std::string question;                  ///< of a "question"
  std::string reason;                    ///< why it waits, where the kind does not say it all
  std::vector<std::string> later_turns;  ///< what the user has said in the conversation since
  std::string expires;  ///< when an approval turns into a denial, in ISO 8601; or empty
};

/// Bytes that a tool gave. Host::read gives them.
struct RunFile {
  std::string run;
  std::string id;
  std::string name;
  std::string media_type;
  std::size_t size = 0;
};

/// A document or an image that goes with an input.
struct Attachment {
  std::string name;
  std::string bytes;
  std::string media_type;  ///< needed only if neither of those shows what it is
};

struct Report {
  std::string run;
  std::string status;  ///< such as "done", "paused", "limit", "failed" or "cancelled"
  std::string answer;
  Json output;               ///< the answer, if it is typed
  bool unconfirmed = false;  ///< the strategy's own checks did not bear the answer out
  std::string error;         ///< the message, if there is one
  std::string error_kind;    ///< such as "model", "outage" or "limit"
  std::vector<Pending> pending;
  Json json;                            ///< all of it, with `usage`
  std::vector<std::string> exposed_by;  ///< the untrusted sources whose words it has read
  std::vector<RunFile> files;
};

/// A step of a run, or the `report` that ends its work in the background.
struct Event {
  std::string run;
  std::string kind;
  std::string key;
  Json body;

  /// Nothing unless the event is of that kind. Each wait has one `pending` event.
  std::optional<Report> report() const;
  std::optional<Pending> pending() const;
};

class Decision {
 public:
  static Decision approve() { return {"approve", true}; }
  static Decision deny(std::string_view reason) { return {"deny", Json(reason)}; }
  static Decision edit(JsonObject arguments) { return {"edit", std::move(arguments)}; }
  static Decision answer(std::string_view text) { return {"answer", Json(text)}; }
  static Decision result(Json value) { return {"result", std::move(value)}; }

 private:
  friend class Host;
  Decision(std::string_view verdict, Json value) : verdict_(verdict), value_(std::move(value)) {}

  std::string_view verdict_;
  Json value_;
};

/// Who hears of a run's steps. By default nobody does, and they cost nothing.
struct Watch {
  /// Gets one event at a time, on any thread, while the run waits for it.
  std::function<void(const Event&)> listener;

  /// With no listener: whether steps go to Host::poll.
  bool poll = false;
};

struct RunOptions {
  std::string id;  ///< by default a random one; choose it to cancel a run that blocks
  std::string scope;
  std::string conversation;
  std::map<std::string, std::string> context;
  Watch watch;
  std::vector<Attachment> attachments;
  std::string user;  ///< whose notes and conversations are apart from others' in the scope
};

struct ToolOptions {
  std::string effect = "write";  ///< or "read" or "dangerous"
  bool idempotent = false;
  bool concurrent = false;  ///< otherwise it takes turns with the host's other tools
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  bool trusted = true;  ///< false if its results may hold an outsider's words
};

struct PolicyOptions {
  std::vector<std::string> sees{"input", "call", "result", "answer"};  ///< and "reply", if wanted
  bool concurrent = false;  ///< otherwise it is asked one thing at a time
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
};

struct ModelOptions {
  bool concurrent = false;  ///< otherwise it gets one request at a time
};

/// An agent that a Host has loaded. A copy is the same agent.
class Agent {
 public:
  /// Works on this thread until the run ends or pauses.
  Report run(std::string_view input, const RunOptions& options = {}) const;

  /// Works in the background, and gives the run's id. A `report` event says how it went.
  std::string start(std::string_view input, const RunOptions& options = {}) const;

  /// One call through the gate, with no model. If it is refused, the status is "failed".
  Report call(std::string_view tool, JsonObject arguments = {},
              const RunOptions& options = {}) const;

  const std::vector<std::string>& tools() const { return tools_; }

  /// Runs that are under way go on.
  void unload() const;

 private:
  friend class Host;
  Agent(mortise_host host, const Json& loaded);
  Json begin(JsonObject input, const RunOptions& options) const;

  mortise_host host_;
  std::string handle_;
  std::vector<std::string> tools_;
};

class Host {
 public:
  /// Takes a Chat Completions request, and gives a string, `{text?, calls?}` or a whole response.
  using Model = std::function<Json(const Json& request, Context& context)>;

  using Policy = std::function<policy::Verdict(const policy::Subject& subject, Context& context)>;

  /// `store` is "memory", or where runs are kept, as for --store.
  explicit Host(std::string_view store = "memory");
  Host(Host&& other) noexcept : host_(std::exchange(other.host_, 0)) {}
  Host& operator=(Host other) noexcept;
  ~Host() { close(); }

  /// Agents that are loaded later have the tool. `signature` is text, or `{name, description,
  /// parameters}` with a JSON Schema. `function` takes `const Json& arguments`, which fit, and may
  /// take a `Context&`. It returns nothing, a Result or what toJson takes, and throws as a plugin's
  /// tool does.
  template <typename Function>
  void addTool(const Json& signature, Function function, const ToolOptions& options = {}) const;

  /// A call of it pauses the run, until the program gives a Decision::result.
  void addExternalTool(const Json& signature, const ToolOptions& options = {}) const;

  /// A manifest chooses it with `url = "program"` and this `name`.
  void addModel(std::string_view name, Model model, const ModelOptions& options = {}) const;

  /// Agents that are loaded later are held to it.
  void addPolicy(std::string_view name, Policy policy, const PolicyOptions& options = {}) const;

  /// Each of `overrides` is KEY=VALUE, as for --set.
  Agent load(const std::filesystem::path& path,
             const std::vector<std::string>& overrides = {}) const;

  /// The manifest's paths are relative to `folder`.
  Agent loadText(std::string_view toml, const std::filesystem::path& folder = ".",
                 const std::vector<std::string>& overrides = {}) const;

  /// Decides a call, and works on this thread until the run ends or pauses again.
  Report resume(const Pending& pending, const Decision& decision, const Watch& watch = {}) const;

  /// Recovers a run that was interrupted, or that failed on an outage.
  Report resume(std::string_view run, const Watch& watch = {}) const;

  /// Decides a call, and lets the run go on in the background. It waits its turn if the run is
  /// busy.
  void submit(const Pending& pending, const Decision& decision, const Watch& watch = {}) const;

  /// The events so far that had no listener. It waits up to `timeout` for the first.
  std::vector<Event> poll(std::chrono::milliseconds timeout = {}) const;

  /// Readable while `poll` has events. Only wait on it.
  int descriptor() const { return mortise_descriptor(host_); }

  /// Says something to a run that has not ended, from any thread or process. Returns false if
  /// nobody is working on the run: it then hears when it is resumed, which needs no decision.
  bool send(std::string_view run, std::string_view text) const;

  std::string read(const RunFile& file) const;

  void cancel(std::string_view run) const;
  Report report(std::string_view run) const;
  void forget(std::string_view run) const;

  /// Any operation that takes no callback.
  Json request(std::string_view operation, const JsonObject& input = {}) const;

  /// Interrupts every run. Returns false if a callback was still running after `timeout`, and so
  /// may still be using what it refers to.
  bool close(std::chrono::milliseconds timeout = std::chrono::seconds(5)) const;

 private:
  void declareTool(const Json& signature, const ToolOptions& options,
                   std::function<Result(Context&)> function) const;
  Json decide(const Pending& pending, const Decision& decision, const Watch& watch,
              bool wait) const;

  mortise_host host_ = 0;
};

/// Sends the log of the whole process to `receiver`, which must not call the host. Until then, and
/// with an empty receiver, nothing is logged.
void setHostLog(std::function<void(Severity, std::string_view)> receiver,
                Severity least = Severity::warning);

namespace detail {

template <typename Function>
auto callTool(Function& function, Context& context) {
  if constexpr (std::invocable<Function&, const Json&, Context&>) {
    return function(context.arguments(), context);
  } else {
    return function(context.arguments());
  }
}

template <typename Value>
Result toolResult(Value value) {  // NOLINT(performance-unnecessary-value-param): some are moved
  Result result;
  if constexpr (std::same_as<Value, Result>) {
    result = std::move(value);
  } else if constexpr (std::convertible_to<Value, std::string_view>) {
    result.json(Json(std::string_view(value)));
  } else {
    result.json(mortise::toJson(value));
  }
  return result;
}

}  // namespace detail

template <typename Function>
void Host::addTool(const Json& signature, Function function, const ToolOptions& options) const {
  declareTool(signature, options, [function = std::move(function)](Context& context) mutable {
    if constexpr (std::is_void_v<decltype(detail::callTool(function, context))>) {
      detail::callTool(function, context);
      return Result();
    } else {
      return detail::toolResult(detail::callTool(function, context));
    }
  });
}

}  // namespace mortise
