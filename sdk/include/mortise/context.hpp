// The host's services. Where the host refuses one, its reason is thrown as a ToolError, a
// PassingError or a FatalError, which a plugin may simply let go.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/json.hpp>
#include <mortise/plugin.h>
#include <mortise/result.hpp>

namespace mortise {

struct Note {
  std::string key;
  Json value;
  std::chrono::sys_time<std::chrono::milliseconds> time;  ///< when it was last set
};

struct NoteStep {
  enum class Action { get, set, erase, list };

  Action action = Action::get;
  std::string key;  ///< for `list`, the start of the keys
  Json value;       ///< for `set`
};

struct NoteResult {
  std::optional<Json> value;  ///< of `get`
  std::vector<Note> notes;    ///< of `list`
};

/// Values that outlast the process. They belong to the run's scope, and all its runs see them.
class Notes {
 public:
  explicit Notes(mortise_context* host) : host_(host) {}

  std::optional<Json> get(std::string key) const;
  void set(std::string key, Json value) const;
  void erase(std::string key) const;
  std::vector<Note> list(std::string prefix) const;

  std::vector<Outcome<NoteResult>> perform(std::span<const NoteStep> steps) const;

 private:
  NoteResult performOne(const NoteStep& step) const;

  mortise_context* host_;
};

struct Validation {
  bool valid = false;
  Json value;  ///< as it was read
  std::vector<std::string> errors;
  std::vector<std::string> paths;  ///< of the parts at fault, such as "items[0].price"
};

enum class Severity { debug, info, warning, error };

/// What tools and strategies both have. It is valid until the call that got it returns.
class BasicContext {
 public:
  BasicContext(mortise_context* host, const Json& input) : host_(host), input_(input) {}

  const std::string& runId() const { return facts().run; }
  const std::string& scope() const { return facts().scope; }
  const std::string& agent() const { return facts().agent; }

  /// Empty if the run names none.
  const std::string& user() const { return facts().user; }

  /// Empty if the run is part of none.
  const std::string& conversation() const { return facts().conversation; }

  /// The same on every retry and resume of this call. No other call has it.
  const std::string& key() const { return facts().key; }

  /// One of the run's context values, as text.
  std::optional<std::string> value(std::string_view name) const;

  /// The operation's own JSON, as it came.
  const Json& input() const { return input_; }

  void log(Severity severity, std::string_view message) const;
  void progress(double done, std::optional<double> total = {}, std::string_view message = {}) const;

  /// `type` is a type as text, or a JSON Schema.
  Validation validate(const Json& type, const Json& value) const;

  /// The same for text, which is read and repaired as a model's would be.
  Validation validateText(const Json& type, std::string_view text) const;

  Notes notes() const { return Notes(host_); }

  /// Any operation, such as one that is newer than this SDK. Gives nothing if the host lacks it.
  std::optional<std::vector<Part>> request(std::string_view operation, const Json& input) const;

 protected:
  mortise_context* host() const { return host_; }

 private:
  struct Facts {
    std::string run;
    std::string scope;
    std::string user;
    std::string agent;
    std::string conversation;
    std::string key;
    Json values;
  };

  /// Asks the host the first time.
  const Facts& facts() const;

  mortise_context* host_;
  const Json& input_;
  mutable std::mutex mutex_;
  mutable std::optional<Facts> facts_;  ///< guarded by mutex_, and never changed once set
};

struct HttpRequest {
  std::string url;
  std::string method = "GET";
  std::map<std::string, std::string> query;  ///< the host escapes these
  std::map<std::string, std::string> headers;
  std::string body;
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<std::size_t> max_bytes;
  int max_redirects = 0;  ///< with none, a redirect is the response

  /// The least time between requests to the origin, from all runs of the process together.
  std::optional<std::chrono::milliseconds> interval;

  /// With one, a 2xx response is cached, and one that is no older may be given with nothing sent.
  std::optional<std::chrono::milliseconds> max_age;

  // For a URL that a model chose. Both hold after each redirect too.
  std::vector<std::string> hosts;  ///< if any, only these: `example.org`, `*.example.org:8080`
  bool public_only = false;        ///< no loopback, private or other special address
};

struct HttpResponse {
  int status = 0;
  std::string url;  ///< after any redirects
  std::map<std::string, std::string> headers;
  std::string body;
};

struct Embeddings {
  std::string model;
  std::vector<std::vector<float>> vectors;  ///< one for each text
};

/// The host, as a tool or a retriever sees it. Any thread may use it.
class Context : public BasicContext {
 public:
  using BasicContext::BasicContext;

  /// A tool's arguments, as they came.
  const Json& arguments() const { return field(input(), "arguments"); }

  /// Whether nobody waits for the result any more. Long work should ask often; asking is cheap.
  bool cancelled() const { return host()->cancelled(host()) != 0; }

  /// Nothing if the call has no deadline.
  std::optional<std::chrono::milliseconds> timeLeft() const;

  /// Any HTTP status is a response, not a failure.
  HttpResponse http(const HttpRequest& request) const;

  /// Drops the cached response to `request`: for a 200 that turned out to hold an error.
  void uncache(const HttpRequest& request) const;

  /// Gives nothing if the agent has no model in that role.
  std::optional<Embeddings> embed(const std::vector<std::string>& texts,
                                  std::string_view role = "embeddings") const;
};

}  // namespace mortise
