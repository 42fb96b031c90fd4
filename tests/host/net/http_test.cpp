#include "net/http.hpp"

#include <atomic>
#include <filesystem>
#include <future>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "base/concurrency/threads.hpp"
#include "base/version.hpp"
#include "host/net/failures.hpp"
#include "support/http_server.hpp"
#include "support/matchers.hpp"

namespace mortise::net {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using test::failsWith;
using test::HttpRequest;
using test::HttpResponder;
using test::HttpServer;
using test::says;

void echo(const HttpRequest& request, HttpResponder& out) {
  out.answer(200, request.body, {{"X-Method", request.method}});
}

void stallOrEcho(const HttpRequest& request, HttpResponder& out) {
  if (request.target == "/stall") {
    out.stall();
  } else {
    echo(request, out);
  }
}

HttpServer::Handler sendsRaw(const std::string& bytes) {
  return [bytes](const HttpRequest&, HttpResponder& out) { out.raw(bytes); };
}

/// Redirects "/STATUS" to the URL in the query.
void redirectOrEcho(const HttpRequest& request, HttpResponder& out) {
  const std::size_t query = request.target.find('?');
  if (query == std::string::npos) {
    echo(request, out);
    return;
  }
  out.answer(std::stoi(request.target.substr(1)), "moved",
             {{"Location", request.target.substr(query + 1)}});
}

TEST(Http, SendsARequestAndReadsItsResponse) {
  const HttpServer server(echo);
  const std::string body = "a\0b"s;
  const Response response = send({.method = "POST",
                                  .url = server.url("/v1?q=1"),
                                  .headers = {{"X-Key", "k"}, {"Content-Length", "1"}},
                                  .body = body},
                                 {});
  EXPECT_EQ(response.status, 200);
  EXPECT_EQ(response.url, server.url("/v1?q=1"));
  EXPECT_EQ(response.body, body);
  EXPECT_EQ(findHeader(response.headers, "x-METHOD"), "POST");

  const HttpRequest seen = server.requests().at(0);
  EXPECT_EQ(seen.target, "/v1?q=1");
  EXPECT_EQ(seen.header("X-Key"), "k");
  EXPECT_EQ(seen.header("User-Agent"), "mortise/" + std::string(version()));
  EXPECT_EQ(seen.header("Content-Type"), "");
}

TEST(Http, ReusesAConnectionAndNothingElseOfAnEarlierRequest) {
  const HttpServer server(echo);
  send({.method = "PUT", .url = server.url(), .headers = {{"User-Agent", "x"}}, .body = "b"}, {});
  for (const std::string method : {"GET", "HEAD", "POST", "DELETE", "PATCH"}) {
    const Response response = send({.method = method, .url = server.url()}, {});
    EXPECT_EQ(findHeader(response.headers, "X-Method"), method);
    EXPECT_EQ(response.body, "");
  }
  EXPECT_EQ(server.connections(), 1);
  EXPECT_EQ(server.requests().front().header("User-Agent"), "x");
  EXPECT_THAT(server.requests().back().header("User-Agent"), says("mortise"));
}

TEST(Http, SendsALargeBodyWithoutAskingFirst) {
  const HttpServer server(echo);
  const std::string body(5 * mebibyte, 'x');
  EXPECT_TRUE(send({.method = "POST", .url = server.url(), .body = body}, {}).body == body);
  EXPECT_EQ(server.requests().at(0).header("Expect"), "");
}

TEST(Http, KeepsOnlyTheFinalHeadersAndUnfoldsThem) {
  const HttpServer server(
      sendsRaw("HTTP/1.1 103 Hints\r\nLink: a\r\n\r\n"
               "HTTP/1.1 200 OK\r\nLong: a\r\n  b\r\n\r\nbody"));
  const Response response = send({.url = server.url()}, {});
  EXPECT_EQ(response.headers, (Headers{{"Long", "a b"}}));
  EXPECT_EQ(response.body, "body");
}

TEST(Http, RefusesWhatCannotBeSentAndDoesNotQuoteIt) {
  const HttpServer server(echo);
  const std::string url = server.url();
  const std::vector<std::pair<Request, std::string>> cases{
      {{.url = "file:///secret"}, "http://"},
      {{.url = "ftp" + url.substr(4) + "/secret"}, "http://"},
      {{.url = url.substr(7) + "/secret"}, "http://"},
      {{.url = ""}, "http://"},
      {{.url = url + "/a b?secret"}, "not valid"},
      {{.url = url + "/\r\nsecret"}, "not valid"},
      {{.url = url + "/\0secret"s}, "not valid"},
      {{.method = "GET /secret", .url = url}, "method"},
      {{.url = url, .headers = {{"X-Key", "secret\n"}}}, "X-Key has a line break"},
      {{.url = url, .headers = {{"X-Key", "secret\rB: c"}}}, "X-Key has a line break"},
      {{.url = url, .headers = {{"X-Key: secret", ""}}}, "name"},
  };
  for (const auto& [request, words] : cases) {
    const TransferError error = failureOf(request);
    EXPECT_THAT(error.what(), testing::AllOf(says(words), testing::Not(says("secret"))));
    EXPECT_FALSE(error.transient() || error.sent()) << error.what();
  }
  EXPECT_EQ(server.connections(), 0);
}

TEST(Http, NamesAServerThatIsDownButNotTheSecretsInItsUrl) {
  HttpServer server(echo);
  server.stop();
  const std::string host = server.url().substr(7);
  const TransferError error = failureOf({.url = "http://me:secret@" + host + "/?key=secret"});
  EXPECT_THAT(error.what(), testing::AllOf(says(host, "running"), testing::Not(says("secret"))));
  EXPECT_TRUE(error.transient());
  EXPECT_FALSE(error.sent());
}

TEST(Http, TellsTransientFaultsFromPermanentOnes) {
  std::string many_headers = "HTTP/1.1 200 OK\r\n";
  while (many_headers.size() < mebibyte) many_headers += "A: b\r\n";
  const std::vector<std::pair<std::string, bool>> cases{
      {"", true},
      {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut", true},
      {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\ncut\r\n", true},
      {"SSH-2.0-OpenSSH\r\n", false},
      {"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nthis is not gzip", false},
      {many_headers, false},
  };
  for (const auto& [bytes, transient] : cases) {
    const HttpServer server(sendsRaw(bytes));
    const TransferError error = failureOf({.url = server.url()});
    EXPECT_EQ(error.transient(), transient) << error.what();
    EXPECT_TRUE(error.sent());
  }
}

TEST(Http, LimitsTheBodyOnceDecompressed) {
  const std::string thousand_zeros =
      "\x78\x9c\x63\x60\x18\x05\xa3\x60\x14\x0c\x77\0\0\x03\xe8\0\x01"s;
  const HttpServer server([&](const HttpRequest&, HttpResponder& out) {
    out.answer(200, thousand_zeros, {{"Content-Encoding", "deflate"}});
  });
  EXPECT_EQ(send({.url = server.url(), .max_bytes = 1000}, {}).body, std::string(1000, '\0'));
  const TransferError error = failureOf({.url = server.url(), .max_bytes = 999});
  EXPECT_THAT(error.what(), says("too large", "999"));
  EXPECT_FALSE(error.transient());
}

TEST(Http, SendsOnlyAGetAgainWhenAKeptConnectionDies) {
  std::atomic<int> count = 0;
  const HttpServer server([&](const HttpRequest& request, HttpResponder& out) {
    if (++count % 2 == 1) echo(request, out);
  });
  send({.url = server.url()}, {});
  EXPECT_EQ(send({.url = server.url()}, {}).status, 200);
  EXPECT_EQ(count, 3);

  const TransferError error = failureOf({.method = "POST", .url = server.url(), .body = "pay"});
  EXPECT_THAT(error.what(), says("closed the connection"));
  EXPECT_TRUE(error.transient() && error.sent());
  EXPECT_EQ(count, 4);
}

TEST(Http, ConnectionsAreNotInheritedByOtherPrograms) {
  const HttpServer server(echo);
  send({.url = server.url()}, {});
  int found = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(number, reinterpret_cast<sockaddr*>(&peer), &size) != 0) continue;
    if (peer.sin_family != AF_INET || ntohs(peer.sin_port) != server.port()) continue;
    ++found;
    EXPECT_EQ(::fcntl(number, F_GETFD), FD_CLOEXEC);
  }
  EXPECT_EQ(found, 1);
}

TEST(Reader, TakesOnlyTheBodyOfASuccess) {
  const HttpServer server([](const HttpRequest& request, HttpResponder& out) {
    out.beginStream(std::stoi(request.target.substr(1)));
    out.chunk("a");
    out.chunk("b");
  });
  std::string read;
  const Reader reader = [&](const Response& head, std::string_view bytes) {
    EXPECT_EQ(findHeader(head.headers, "content-type"), "text/event-stream");
    read += bytes;
    return Flow::progress;
  };
  EXPECT_EQ(send({.url = server.url("/200")}, {}, reader).body, "");
  EXPECT_EQ(send({.url = server.url("/500")}, {}, reader).body, "ab");
  EXPECT_EQ(read, "ab");
}

TEST(Reader, HangsUpWhenItHasHadEnoughUnlessTheBodyIsOver) {
  const HttpServer server([](const HttpRequest& request, HttpResponder& out) {
    if (request.target == "/whole") {
      out.answer(200, "all");
    } else {
      out.chunk("some");
      out.stall();
    }
  });
  const Reader reader = [](const Response&, std::string_view) { return Flow::enough; };
  for (const char* const path : {"/whole", "/whole", "/endless", "/whole"}) {
    EXPECT_EQ(send({.url = server.url(path), .patience = 1h}, {}, reader).status, 200);
  }
  EXPECT_EQ(server.connections(), 2);
}

TEST(Reader, WhatItThrowsIsThrownBySend) {
  const HttpServer server(echo);
  const Reader reader = [](const Response&, std::string_view) -> Flow {
    throw Error(ErrorKind::model, "bad chunk");
  };
  EXPECT_THAT([&] { send({.method = "POST", .url = server.url(), .body = "x"}, {}, reader); },
              failsWith(ErrorKind::model, "bad chunk"));
}

TEST(Reader, MaySendARequestOfItsOwn) {
  const HttpServer server(echo);
  std::string inner;
  const Reader reader = [&](const Response&, std::string_view bytes) {
    inner = send({.method = "POST", .url = server.url(), .body = bytes}, {}).body;
    return Flow::progress;
  };
  send({.method = "POST", .url = server.url(), .body = "x"}, {}, reader);
  EXPECT_EQ(inner, "x");
}

TEST(Reader, RunsOnItsCallersThreadAndHoldsUpNobodyWhileItBlocks) {
  const HttpServer server(stallOrEcho);
  const std::jthread first([&](const std::stop_token& token) {
    EXPECT_THROW(send({.url = server.url("/stall"), .patience = 1h}, {token}), Error);
  });
  ASSERT_TRUE(server.awaitRequests(1));
  std::future<Response> other;
  const Reader reader = [&, caller = std::this_thread::get_id()](const Response&, auto) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    other = std::async(std::launch::async, [&] { return send({.url = server.url()}, {}); });
    EXPECT_EQ(other.wait_for(10s), std::future_status::ready);
    return Flow::progress;
  };
  send({.method = "POST", .url = server.url(), .body = "x"}, {}, reader);
  EXPECT_EQ(other.get().status, 200);
}

TEST(Patience, RunsOutOnSilence) {
  const HttpServer server(stallOrEcho);
  const TransferError error = failureOf({.url = server.url("/stall"), .patience = 50ms});
  EXPECT_THAT(error.what(), says("timed out", "127.0.0.1", "50ms"));
  EXPECT_TRUE(error.transient());
}

TEST(Patience, IsRenewedByProgressButNotByKeepAlives) {
  const HttpServer server([](const HttpRequest&, HttpResponder& out) {
    while (out.chunk(".")) out.pause(5ms);
  });
  const Request request{.url = server.url(), .patience = 500ms};
  const auto start = Clock::now();
  const Reader busy = [&](const Response&, std::string_view) {
    return since(start) > 600ms ? Flow::enough : Flow::progress;
  };
  EXPECT_EQ(send(request, {}, busy).status, 200);

  const Reader idle = [](const Response&, std::string_view) { return Flow::waiting; };
  EXPECT_THAT(failureOf({.url = server.url(), .patience = 50ms}, idle).what(), says("timed out"));
}

TEST(Cancelling, EndsARequestAtItsDeadlineAndSendsNoneAfterIt) {
  const HttpServer server(stallOrEcho);
  const Cancellation cancellation = Cancellation().within(50ms);
  const Request stalled{.url = server.url("/stall"), .patience = Duration::max()};
  EXPECT_THAT([&] { send(stalled, cancellation); }, failsWith(ErrorKind::cancelled, "cancelled"));
  EXPECT_THAT([&] { send({.url = server.url()}, cancellation); },
              failsWith(ErrorKind::cancelled, "cancelled"));
}

TEST(Cancelling, EndsOnlyItsOwnRequestWhetherThatLeadsOrFollows) {
  const HttpServer server(stallOrEcho);
  const Request stalled{.url = server.url("/stall"), .patience = 1h};
  std::vector<std::jthread> senders;
  for (std::size_t count = 1; count <= 4; ++count) {
    senders.emplace_back([&](const std::stop_token& token) {
      EXPECT_THAT([&] { send(stalled, {token}); }, failsWith(ErrorKind::cancelled, "cancelled"));
    });
    EXPECT_TRUE(server.awaitRequests(count));
  }
  for (const std::size_t index : {1, 0, 3, 2}) {
    senders[index].request_stop();
    senders[index].join();
    EXPECT_EQ(send({.url = server.url()}, {}).status, 200);
  }
}

TEST(Threads, EachOfManyGetsItsOwnResponses) {
  constexpr std::size_t senders = 200;
  const HttpServer server([&](const HttpRequest& request, HttpResponder& out) {
    if (request.body.starts_with("0/")) server.awaitRequests(senders);  // so all are under way
    echo(request, out);
  });
  runTogether(senders, [&](std::size_t sender) {
    for (int round = 0; round < 5; ++round) {
      const std::string body = fmt::format("{}/{}", round, sender);
      EXPECT_EQ(send({.method = "POST", .url = server.url(), .body = body}, {}).body, body);
    }
  });
  EXPECT_EQ(server.connections(), senders);
}

TEST(Redirects, AreResponsesUnlessAskedForAndAreLimited) {
  const HttpServer server(redirectOrEcho);
  const std::string twice = server.url("/302?/301?/end");
  EXPECT_EQ(send({.url = twice}, {}).status, 302);
  EXPECT_EQ(send({.url = twice, .max_redirects = 2}, {}).url, server.url("/end"));
  EXPECT_THAT(failureOf({.url = twice, .max_redirects = 1}).what(), says("too many redirects"));
  EXPECT_THAT(failureOf({.url = server.url("/302?file:///x"), .max_redirects = 1}).what(),
              says("bad redirect"));
}

TEST(Redirects, ChangeTheMethodAsABrowserWould) {
  const HttpServer server(redirectOrEcho);
  for (const int status : {301, 302, 303, 307, 308}) {
    const std::string url = server.url(fmt::format("/{}?/end", status));
    const Response response =
        send({.method = "POST", .url = url, .body = "b", .max_redirects = 1}, {});
    EXPECT_EQ(findHeader(response.headers, "X-Method"), status < 307 ? "GET" : "POST");
    EXPECT_EQ(response.body, status < 307 ? "" : "b");
  }
}

TEST(Redirects, TakeCredentialsOnlyToTheSameServer) {
  const HttpServer first(redirectOrEcho);
  const HttpServer second(echo);
  for (const std::string& target : {second.url("/end"), second.url("/end").substr(5)}) {
    send({.url = "http://me:secret@" + first.url("/307?/307?").substr(7) + target,
          .headers = {{"x-api-key", "secret"}, {"Accept", "text/plain"}},
          .max_redirects = 2},
         {});
    EXPECT_EQ(first.requests().back().header("x-api-key"), "secret");
    EXPECT_THAT(first.requests().back().header("Authorization"), says("Basic"));
    const HttpRequest elsewhere = second.requests().at(second.requests().size() - 1);
    EXPECT_EQ(elsewhere.header("x-api-key") + elsewhere.header("Authorization"), "");
    EXPECT_EQ(elsewhere.header("Accept"), "text/plain");
  }
}

TEST(Urls, EscapeAllThatIsNotPlain) {
  EXPECT_EQ(escapeUrl("aZ0-._~ /?&=%\né"), "aZ0-._~%20%2F%3F%26%3D%25%0A%C3%A9");
}

TEST(Urls, GrowBeforeTheirQuery) {
  EXPECT_EQ(appendPath("http://h/v1", "/chat"), "http://h/v1/chat");
  EXPECT_EQ(appendPath("http://h/v1/", "chat"), "http://h/v1/chat");
  EXPECT_EQ(appendPath("http://h/v1/?v=a/", "/chat"), "http://h/v1/chat?v=a/");
  EXPECT_EQ(appendPath("http://h", ""), "http://h");
}

}  // namespace
}  // namespace mortise::net
