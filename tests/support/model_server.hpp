// A scripted Chat Completions server that is strict about the history that it is sent.
//
//   ModelServer server({call("add", R"({"a": 1, "b": 2})"), say("It is 3.")});
//   ... run something against server.url() ...
//   EXPECT_THAT(server.last().results(), ElementsAre("3"));
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/json.hpp>

#include "support/http_server.hpp"

namespace mortise::test {

struct ModelRequest {
  HttpRequest http;
  Json body;
  std::size_t number = 0;  ///< counted from 0

  /// What the server counts: one for every four bytes.
  std::size_t tokens() const { return http.body.size() / 4; }

  const JsonArray& messages() const { return arrayField(body, "messages"); }
  std::vector<std::string> roles() const;

  /// All that the messages say, and what the last one says.
  std::string text() const;
  std::string lastText() const;

  /// Of tools, in order.
  std::vector<std::string> results() const;

  /// The names of the tools that the model may call.
  std::vector<std::string> tools() const;
};

using ModelReply = std::function<void(const ModelRequest&, HttpResponder&)>;

/// Answers each request with the next reply of its script. It fails the test if a strict server
/// would refuse a request, if the script runs out, or if replies are left at the end.
class ModelServer {
 public:
  explicit ModelServer(const std::vector<ModelReply>& replies = {});
  ~ModelServer();

  /// With /v1, as a manifest wants it.
  std::string url() const { return http_.url("/v1"); }

  /// Adds to the script.
  void script(const std::vector<ModelReply>& replies);
  void repeat(std::size_t times, const ModelReply& reply);

  /// Answers a question about the server, such as "/props", with this JSON and not with 404.
  void describe(const std::string& path, std::string json);

  /// The paths of such questions so far. They are not counted among the requests.
  std::vector<std::string> probes() const;

  /// Requests for summaries get this, and are not counted among the others.
  void summarise(ModelReply reply);
  std::vector<ModelRequest> summaries() const;

  /// For a test that cannot know how much of the script will be used.
  void allowUnusedReplies();

  /// Waits for the replies under way, and takes no more requests.
  void stop() { http_.stop(); }

  /// Of requests so far.
  std::size_t count() const;

  // These throw if there is no such request. What they give lives as long as the server.
  const ModelRequest& request(std::size_t number) const;
  const ModelRequest& last() const { return request(count() - 1); }

  /// Returns false if that many have not come within ten seconds.
  bool awaitRequests(std::size_t count) const;

 private:
  void answer(const HttpRequest& http, HttpResponder& responder);

  mutable std::mutex mutex_;
  mutable std::condition_variable requested_;
  std::deque<ModelReply> replies_;
  std::deque<ModelRequest> requests_;
  std::map<std::string, std::string> descriptions_;
  ModelReply summariser_;
  std::vector<ModelRequest> summaries_;
  bool unused_allowed_ = false;
  HttpServer http_;  // last, so that it stops first
};

/// Whether the host is only asking what kind of server this is.
bool isProbe(const HttpRequest& request);

/// Why a strict server would refuse this body; empty if it would not.
std::string faultInRequest(const Json& body);

// Replies that come as a stream or whole, as the request asks, each with ten output tokens.

struct ScriptedCall {
  std::string name;
  std::string arguments = "{}";  ///< sent as they are, so they need not be JSON
};

struct ScriptedReply {
  std::string text;
  std::vector<ScriptedCall> calls;          ///< their ids are call_REQUEST_INDEX
  std::string finish;                       ///< by default "stop" or "tool_calls"
  std::optional<std::size_t> input_tokens;  ///< by default ModelRequest::tokens
};

ModelReply reply(ScriptedReply scripted);
ModelReply say(std::string text);
ModelReply call(std::string name, std::string arguments = "{}");
ModelReply calls(std::vector<ScriptedCall> made);

/// For requests that may come in any order: gives the reply whose marker is in the request's text.
/// Script it once for each request.
ModelReply byMarker(std::map<std::string, ModelReply> choices);

// Failures, and replies byte by byte.

/// An error in OpenAI's form. It asks for no wait before a retry, unless `headers` say otherwise.
ModelReply refuse(int status, std::string_view message, std::string_view code = "",
                  const HttpHeaders& headers = {{"Retry-After", "0"}});

ModelReply rawBody(std::string body, int status = 200, HttpHeaders headers = {});

/// Each piece is one HTTP chunk. Then it ends properly, or does what `then` does.
ModelReply rawStream(std::vector<std::string> pieces, ModelReply then = {});

/// Says nothing until the client goes.
ModelReply silence();
ModelReply hangUp();

/// A stream's event whose one choice has this delta, given as JSON.
std::string deltaEvent(std::string_view delta, std::string_view finish = "");
std::string textEvent(std::string_view text);

/// A piece of a call, such as `{"index": 0, "function": {"name": "add"}}`.
std::string callEvent(std::string_view fragment);

/// The finish reason, then [DONE].
std::string endEvents(std::string_view finish = "stop");

}  // namespace mortise::test
