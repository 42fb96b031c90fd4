// Addresses other than those of this file's own servers are only ever given to pure functions.
#include "net/web_client.hpp"

#include <cstdlib>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "host/net/failures.hpp"
#include "net/address.hpp"
#include "support/http_server.hpp"
#include "support/matchers.hpp"

namespace mortise::net {
namespace {

using namespace std::chrono_literals;
using test::HttpRequest;
using test::HttpResponder;
using test::HttpServer;
using test::says;

auto isRefused(const auto&... words) {
  return testing::Throws<TransferError>(
      testing::AllOf(testing::Property(&TransferError::transient, false),
                     testing::Property(&TransferError::what, says(words...))));
}

TEST(Address, SpecialOnesAreNotPublic) {
  for (const std::string_view address : split(
           "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 "
           "127.255.255.255 168.63.129.16 169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 "
           "192.0.0.8 192.0.2.1 192.88.99.1 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255 "
           "198.51.100.1 203.0.113.1 224.0.0.1 239.255.255.255 240.0.0.0 255.255.255.255 "
           ":: ::1 ::8.8.8.8 ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:0:8.8.8.8 64:ff9b::10.0.0.1 "
           "64:ff9b:1::8.8.8.8 100::1 2001::1 2001:1ff::1 2001:db8::1 2002:7f00:1::1 2002:c0a8:1:: "
           "3fff:fff::1 5f00::1 fc00::1 fdff::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 "
           "example.org 8.8.8 010.0.0.1 134744072 [2606:4700::1] ",
           ' ')) {
    EXPECT_FALSE(isPublicAddress(address)) << address;
  }
}

TEST(Address, TheirNeighboursArePublic) {
  for (const std::string_view address :
       split("1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 "
             "168.63.129.17 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 "
             "192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255 ::ffff:8.8.8.8 "
             "64:ff9b::8.8.8.8 2002:808:808::1 2001:200::1 2001:db9::1 2606:4700::1 3fff:1000::1",
             ' ')) {
    EXPECT_TRUE(isPublicAddress(address)) << address;
  }
}

TEST(Address, HostPatternsFitWholeLabels) {
  const std::vector<std::tuple<const char*, const char*, bool>> cases = {
      {"example.org", "Example.ORG.", true},
      {"example.org", "www.example.org", false},
      {"example.org", "example.org.test", false},
      {"*.example.org", "a.b.example.org", true},
      {"*.example.org", "example.org", false},
      {"*.example.org", "badexample.org", false},
      {"example.org:443", "example.org", true},
      {"example.org:44", "example.org", false},
      {"[::1]", "[::1]", true},
      {"[::1]:80", "[::1]", false},
      {"*", "example.org", true},
      {"*:80", "example.org", false},
      {"*.", "example.org", false},
      {"", "example.org", false}};
  for (const auto& [pattern, host, fits] : cases) {
    EXPECT_EQ(fitsHostPattern(pattern, host, "443"), fits) << pattern << " " << host;
  }
}

TEST(Pacer, TurnsAreTheLongerIntervalApartForEachOrigin) {
  Pacer pacer;
  const auto now = Clock::now();
  const auto never = Clock::time_point::max();
  EXPECT_EQ(pacer.reserve("a", 1s, now, never), now);
  EXPECT_EQ(pacer.reserve("b", 1s, now, never), now);
  EXPECT_EQ(pacer.reserve("a", 0s, now, never), now + 1s);
  EXPECT_EQ(pacer.reserve("a", 3s, now, never), now + 4s);
  EXPECT_THAT([&] { pacer.reserve("a", 1s, now, now + 5s); }, isRefused("rate limit", "7s"));
  for (int other = 0; other < 5000; ++other) pacer.reserve(std::to_string(other), 0s, now, never);
  EXPECT_EQ(pacer.reserve("a", 1s, now, never), now + 7s);
  EXPECT_EQ(pacer.reserve("a", 1s, now + 1min, never), now + 1min);
}

TEST(ResponseCache, AResponseExpires) {
  ResponseCache cache(mebibyte);
  const auto now = Clock::now();
  cache.put("key", {.body = "old"}, now);
  EXPECT_TRUE(cache.find("key", 1min, now + 60s));
  EXPECT_FALSE(cache.find("key", 1min, now + 61s));
  cache.put("key", {.body = "new"}, now + 61s);
  EXPECT_EQ(cache.find("key", 1min, now + 62s)->body, "new");
}

TEST(ResponseCache, TheOneUnusedForLongestMakesRoom) {
  ResponseCache cache(100'000);
  for (const char* key : {"a", "b", "c", "d", "e"}) {
    cache.put(key, {.body = std::string(24'000, 'x')});
    EXPECT_TRUE(cache.find("a", 1h));
  }
  cache.put("huge", {.body = std::string(25'000, 'x')});
  EXPECT_FALSE(cache.find("b", 1h) || cache.find("huge", 1h));
  EXPECT_TRUE(cache.find("c", 1h) && cache.find("e", 1h));
}

class Web : public testing::Test {
 public:
  Response get(const WebRequest& request) { return client.send(request, {}); }
  std::string host() const { return fmt::format("127.0.0.1:{}", server.port()); }

  WebClient client;
  HttpServer other{[](const HttpRequest&, HttpResponder& out) { out.answer(200, "other"); }};
  HttpServer server{[this](const HttpRequest& request, HttpResponder& out) {
    if (request.target == "/away") {
      out.answer(302, "", {{"Location", other.url()}});
    } else if (request.target == "/busy") {
      out.answer(429, "", {{"Retry-After", "600"}});
    } else if (request.target == "/curt") {
      out.answer(429, "");
    } else {
      out.answer(request.target == "/missing" ? 404 : 200, request.header("User-Agent"));
    }
  }};
};

TEST_F(Web, TheContactIsInTheUserAgent) {
  ::setenv("MORTISE_CONTACT", "ops@example.org", 1);
  EXPECT_THAT(get({.http = {.url = server.url()}}).body, says("mortise/", " (ops@example.org)"));
  EXPECT_EQ(get({.http = {.url = server.url(), .headers = {{"user-agent", "own"}}}}).body, "own");
  ::unsetenv("MORTISE_CONTACT");
}

TEST_F(Web, OnlyTheSameRequestIsAnsweredFromTheCache) {
  std::vector<WebRequest> requests(7, {.http = {.url = server.url()}, .max_age = 1h});
  requests[1].scope = "other";
  requests[2].http.method = "POST";
  requests[3].http.url += "/page";
  requests[4].http.headers = {{"Accept", "text/plain"}};
  requests[5].http.body = "body";
  requests[6].hosts = {host()};
  for (int round = 0; round < 2; ++round) {
    for (const WebRequest& request : requests) EXPECT_EQ(get(request).status, 200);
    EXPECT_EQ(server.requests().size(), requests.size());
  }
  client.uncache(requests[0]);
  get(requests[0]);
  get({.http = {.url = server.url()}});
  EXPECT_EQ(server.requests().size(), requests.size() + 2);
}

TEST_F(Web, AFailureIsNotCached) {
  for (int round = 0; round < 2; ++round)
    get({.http = {.url = server.url("/missing")}, .max_age = 1h});
  EXPECT_EQ(server.requests().size(), 2);
}

TEST_F(Web, ThreadsShareOneLimit) {
  const auto start = Clock::now();
  runTogether(4, [&](std::size_t) { get({.http = {.url = server.url()}, .interval = 20ms}); });
  EXPECT_GE(since(start), 60ms);
}

TEST_F(Web, AWaitPastTheDeadlineIsRefusedEvenAfterARedirect) {
  get({.http = {.url = other.url()}, .interval = 1min});
  const WebRequest request{.http = {.url = server.url("/away"), .max_redirects = 1}};
  EXPECT_THAT([&] { client.send(request, Cancellation().within(30s)); }, isRefused("rate limit"));
  EXPECT_EQ(other.requests().size(), 1);
}

TEST_F(Web, RetryAfterHoldsTheOriginAndNoOther) {
  EXPECT_EQ(get({.http = {.url = server.url("/busy")}}).status, 429);
  EXPECT_THAT([&] { get({.http = {.url = server.url()}}); },
              isRefused(host(), "asked for a pause"));
  EXPECT_EQ(get({.http = {.url = other.url()}}).status, 200);
}

TEST_F(Web, A429ThatNamesNoWaitHoldsForTenIntervals) {
  get({.http = {.url = server.url("/curt")}, .interval = 30s});
  EXPECT_THAT([&] { get({.http = {.url = server.url()}}); }, isRefused("asked for a pause"));
}

TEST_F(Web, HostsHoldAfterARedirect) {
  WebRequest request{.http = {.url = server.url("/away"), .max_redirects = 1}, .hosts = {host()}};
  EXPECT_THAT([&] { get(request); }, isRefused("not an allowed host", host()));
  request.http.url = fmt::format("http://{}@127.0.0.1:{}", host(), other.port());
  EXPECT_THAT([&] { get(request); }, isRefused("not an allowed host"));
  EXPECT_EQ(other.connections(), 0);
}

TEST_F(Web, LoopbackIsRefusedHoweverItIsSpelt) {
  for (const char* spelling : {"127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1"}) {
    const std::string url = fmt::format("http://{}:{}", spelling, server.port());
    EXPECT_THAT([&] { get({.http = {.url = url}, .public_only = true}); }, isRefused("not public"));
  }
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(Web, NeitherAKeptConnectionNorTheCacheGetsPastTheGuard) {
  WebRequest request{.http = {.url = server.url()}, .max_age = 1h};
  get(request);
  request.public_only = true;
  EXPECT_THAT([&] { get(request); }, isRefused("not public"));
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(Web, AnAdmittedAddressKeepsItsConnection) {
  const Request request{.url = server.url(),
                        .admits = [](std::string_view address) { return address == "127.0.0.1"; }};
  for (int round = 0; round < 3; ++round) EXPECT_EQ(send(request, {}).status, 200);
  EXPECT_EQ(server.connections(), 1);
}

TEST_F(Web, TheGuardIsAskedAgainAfterARedirect) {
  const Request request{.url = server.url("/away"),
                        .max_redirects = 1,
                        .admits = [&](std::string_view) { return server.requests().empty(); }};
  EXPECT_THAT(failureOf(request).what(), says(std::to_string(other.port()), "not public"));
  EXPECT_EQ(other.connections(), 0);
}

}  // namespace
}  // namespace mortise::net
