#include "floor.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <list>
#include <memory>
#include <stdexcept>
#include <string_view>

#include <curl/curl.h>

namespace mortise::bench {
namespace {

/// A connection's worth of work: one run after another.
struct Lane {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  long run = 0;
  long calls = 0;
  std::string request;
  std::string reply;
};

constexpr std::string_view request_end = "]}";

std::string firstRequest(const FloorFlags& flags) {
  const char* file = std::getenv("BENCH_TOOLS");  // NOLINT(concurrency-mt-unsafe): one thread
  std::string tools;
  if (!file || !std::getline(std::ifstream(file), tools, '\0')) {
    throw std::runtime_error("set BENCH_TOOLS to the path of tools.json");
  }
  return R"({"model":"bench","tools":)" + tools + R"(,"stream":)" +
         (flags.at("--stream") == "1" ? "true" : "false") +
         R"(,"messages":[{"role":"user","content":"steps=)" + flags.at("--steps") +
         " delay=" + flags.at("--delay") + "\"}" + std::string(request_end);
}

/// The call's arguments, from all of their pieces, still escaped. Empty if there is no call.
std::string argumentsIn(std::string_view reply) {
  constexpr std::string_view key = R"("arguments":")";
  std::string arguments;
  for (auto at = reply.find(key); at != std::string_view::npos; at = reply.find(key)) {
    reply.remove_prefix(at + key.size());
    arguments += reply.substr(0, reply.find("\"}"));
  }
  return arguments;
}

long sumOf(const std::string& arguments) {
  const auto after = [&](std::size_t colon) { return std::stol(arguments.substr(colon + 1)); };
  return after(arguments.find(':')) + after(arguments.rfind(':'));
}

std::size_t keepReply(char* bytes, std::size_t /*size*/, std::size_t count, void* lane) {
  static_cast<Lane*>(lane)->reply.append(bytes, count);
  return count;
}

class Floor {
 public:
  Floor(const FloorFlags& flags, Journal journal)
      : journal_(std::move(journal)),
        url_(flags.at("--url") + "/chat/completions"),
        first_request_(firstRequest(flags)),
        runs_(std::stol(flags.at("--runs"))) {
    const long at_once = std::stol(flags.at("--concurrency"));
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, at_once);
    while (begun_ < at_once && begun_ < runs_) beginRun(addLane());
  }

  void work() {
    while (ended_ < runs_) {
      if (!advance()) curl_multi_poll(multi_.get(), nullptr, 0, 1000, nullptr);
    }
  }

 private:
  /// Returns whether any reply came to its end.
  bool advance() {
    bool any = false;
    int count = 0;
    curl_multi_perform(multi_.get(), &count);
    while (const CURLMsg* news = curl_multi_info_read(multi_.get(), &count)) {
      const CURLcode outcome = news->data.result;
      if (outcome != CURLE_OK) throw std::runtime_error(curl_easy_strerror(outcome));
      Lane* lane = nullptr;
      curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &lane);
      curl_multi_remove_handle(multi_.get(), lane->easy.get());
      takeReply(*lane);
      any = true;
    }
    return any;
  }

  Lane& addLane() {
    Lane& lane = lanes_.emplace_back();
    CURL* easy = lane.easy.get();
    curl_easy_setopt(easy, CURLOPT_PRIVATE, &lane);
    curl_easy_setopt(easy, CURLOPT_URL, url_.c_str());
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &lane);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keepReply);
    return lane;
  }

  void beginRun(Lane& lane) {
    lane.run = begun_++;
    lane.calls = 0;
    lane.request = first_request_;
    send(lane);
  }

  void send(Lane& lane) {
    lane.reply.clear();
    curl_easy_setopt(lane.easy.get(), CURLOPT_POSTFIELDS, lane.request.c_str());
    curl_easy_setopt(lane.easy.get(), CURLOPT_POSTFIELDSIZE, std::ssize(lane.request));
    curl_multi_add_handle(multi_.get(), lane.easy.get());
  }

  void takeReply(Lane& lane) {
    const std::string arguments = argumentsIn(lane.reply);
    if (!arguments.empty()) {
      answerCall(lane, arguments);
      return;
    }
    journal_(lane.run, 2 * lane.calls, "done");
    ++ended_;
    if (begun_ < runs_) beginRun(lane);
  }

  void answerCall(Lane& lane, const std::string& arguments) {
    const std::string id = "\"call_" + std::to_string(lane.calls) + '"';
    const std::string call = R"({"role":"assistant","tool_calls":[{"type":"function","id":)" + id +
                             R"(,"function":{"name":"add","arguments":")" + arguments + "\"}}]}";
    journal_(lane.run, 2 * lane.calls, call);
    const std::string result = R"({"role":"tool","tool_call_id":)" + id + R"(,"content":")" +
                               std::to_string(sumOf(arguments)) + "\"}";
    journal_(lane.run, 2 * lane.calls + 1, result);
    ++lane.calls;
    lane.request.insert(lane.request.size() - request_end.size(), ',' + call + ',' + result);
    send(lane);
  }

  Journal journal_;
  std::string url_;
  std::string first_request_;
  long runs_;
  long begun_ = 0;
  long ended_ = 0;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{
      curl_slist_append(curl_slist_append(nullptr, "Expect:"), "Content-Type: application/json"),
      curl_slist_free_all};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(),
                                                               curl_multi_cleanup};
  std::list<Lane> lanes_;
};

}  // namespace

int runFloor(int count, char** arguments,
             const std::function<Journal(const FloorFlags&)>& open_journal) {
  FloorFlags flags;
  for (int index = 2; index < count; index += 2) flags[arguments[index - 1]] = arguments[index];
  try {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Floor(flags, open_journal(flags)).work();
    return 0;
  } catch (const std::out_of_range&) {
    std::fputs("a flag is missing; tests/bench/compare gives them all\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}

}  // namespace mortise::bench
