// The client and the process around it: proxies, certificates, signals and exit.
#include <csignal>
#include <cstdlib>
#include <map>

#include <curl/curl.h>

#include "base/system/file.hpp"
#include "host/net/failures.hpp"
#include "host/net/tls_server.hpp"
#include "net/http.hpp"
#include "support/http_server.hpp"
#include "support/matchers.hpp"

namespace mortise::net {
namespace {

using test::HttpRequest;
using test::HttpResponder;
using test::HttpServer;
using test::says;
using test::TlsServer;

/// Starts with none of the variables that the client reads, and restores them afterwards.
class Environment : public testing::Test {
 public:
  Environment() {
    for (const char* const name :
         {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
          "no_proxy", "NO_PROXY", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"}) {
      before_[name] = environmentVariable(name);
      ::unsetenv(name);
    }
  }

  ~Environment() override {
    for (const auto& [name, value] : before_) {
      ::unsetenv(name.c_str());
      if (value) set(name.c_str(), *value);
    }
  }

  static void set(const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); }

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

void actAsProxy(const HttpRequest& request, HttpResponder& out) {
  out.answer(request.method == "CONNECT" ? 407 : 200, request.target);
}

TEST_F(Environment, AProxyIsUsed) {
  const HttpServer proxy(actAsProxy);
  for (const char* const name : {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"}) {
    set(name, proxy.url());
    EXPECT_EQ(send({.url = "http://model.invalid/v1"}, {}).body, "http://model.invalid/v1") << name;
    ::unsetenv(name);
  }
}

TEST_F(Environment, AProxyIsAskedForATunnelAndNeverSeesTheKey) {
  const HttpServer proxy(actAsProxy);
  set("HTTPS_PROXY", proxy.url());
  const TransferError error =
      failureOf({.url = "https://model.invalid/v1", .headers = {{"x-api-key", "secret"}}});
  EXPECT_THAT(error.what(), says("407", "https_proxy"));
  EXPECT_FALSE(error.transient() || error.sent());
  EXPECT_EQ(proxy.requests().at(0).target, "model.invalid:443");
  EXPECT_EQ(proxy.requests().at(0).header("x-api-key"), "");
}

TEST_F(Environment, LoopbackNeverGoesThroughAProxy) {
  const HttpServer proxy(actAsProxy);
  const HttpServer server(actAsProxy);
  set("http_proxy", proxy.url());
  for (const char* const host : {"127.0.0.1", "127.1", "LocalHost", "model.localhost"}) {
    EXPECT_EQ(send({.url = fmt::format("http://{}:{}/v1", host, server.port())}, {}).body, "/v1");
  }
  EXPECT_EQ(proxy.connections(), 0);
}

TEST_F(Environment, AGuardedRequestNeverGoesThroughAProxy) {
  const HttpServer proxy(actAsProxy);
  const HttpServer server(actAsProxy);
  set("http_proxy", proxy.url());
  // The server's own address, spelt so that it is not taken for loopback.
  Request request{.url = fmt::format("http://[::ffff:127.0.0.1]:{}/v1", server.port())};
  EXPECT_EQ(send(request, {}).status, 200);
  request.admits = [](std::string_view address) { return address == "127.0.0.1"; };
  EXPECT_THAT(failureOf(request).what(), says("not public"));
  EXPECT_EQ(proxy.requests().size(), 1);
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(Environment, AProxysPasswordIsNotShown) {
  set("http_proxy", "http://me:secret@127.0.0.1:port");
  EXPECT_THAT(failureOf({.url = "http://model.invalid"}).what(),
              testing::AllOf(says("http_proxy"), testing::Not(says("secret"))));
}

TEST_F(Environment, AnUnknownCertificateIsALastingFault) {
  const TlsServer server;
  const TransferError error = failureOf({.url = server.url()});
  EXPECT_THAT(error.what(), says("certificate", "SSL_CERT_FILE"));
  EXPECT_FALSE(error.transient() || error.sent());
}

TEST_F(Environment, EachVariableForCertificatesIsHeeded) {
  for (const std::string name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "SSL_CERT_DIR"}) {
    const TlsServer server;
    const std::filesystem::path& file = server.certificate();
    set(name.c_str(), name == "SSL_CERT_DIR" ? file.parent_path() : file);
    EXPECT_EQ(send({.url = server.url()}, {}).body, "secure") << name;
    ::unsetenv(name.c_str());
  }
}

TEST_F(Environment, AVariableThatOnlyNamesTheSystemsBundleYieldsToTheOther) {
  const char* const system_bundle = curl_version_info(CURLVERSION_NOW)->cainfo;
  if (!system_bundle || !std::filesystem::exists(system_bundle)) GTEST_SKIP();
  const TlsServer server;
  set("CURL_CA_BUNDLE", system_bundle);
  set("SSL_CERT_FILE", server.certificate());
  EXPECT_EQ(send({.url = server.url()}, {}).body, "secure");
}

TEST_F(Environment, ACertificateMustNameTheHost) {
  const TlsServer server;
  set("SSL_CERT_FILE", server.certificate());
  EXPECT_THAT(failureOf({.url = fmt::format("https://localhost:{}", server.port())}).what(),
              says("does not match"));
}

TEST_F(Environment, AMissingBundleIsNamed) {
  const TlsServer server;
  set("SSL_CERT_FILE", server.certificate().string() + ".missing");
  EXPECT_THAT(failureOf({.url = server.url()}).what(), says(".missing", "SSL_CERT_FILE"));
}

TEST_F(Environment, AServerThatHangsUpOnAnUploadRaisesNoSignal) {
  const TlsServer server;
  set("SSL_CERT_FILE", server.certificate());
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  const std::string body(8 * mebibyte, 'x');
  try {
    EXPECT_EQ(send({.method = "POST", .url = server.url(), .body = body}, {}).body, "secure");
  } catch (const TransferError& error) {
    EXPECT_TRUE(error.sent());  // the reset overtook the answer
  }
  EXPECT_EQ(std::signal(SIGPIPE, before), SIG_DFL);
}

/// Exits while threads are sending. Like a static object of a program's, it then waits for them.
[[noreturn]] void exitWhileSending() {
  static const HttpServer server([](const HttpRequest&, HttpResponder& out) {
    while (out.chunk("more")) continue;
  });
  static std::vector<std::jthread> senders(8);
  for (std::jthread& sender : senders) {
    sender = std::jthread([] {
      const Reader reader = [](const Response&, std::string_view) { return Flow::progress; };
      const TransferError error = failureOf({.url = server.url(), .max_bytes = SIZE_MAX}, reader);
      fmt::print(stderr, "{}\n", error.what());
    });
  }
  std::exit(server.awaitRequests(senders.size()) ? 0 : 1);
}

TEST(ExitDeathTest, TransfersUnderWayAreDropped) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // OpenSSL leaks the error queue of each thread that outlives its own clean-up.
  ::setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
  EXPECT_EXIT(exitWhileSending(), testing::ExitedWithCode(0), "the process is exiting");
}

}  // namespace
}  // namespace mortise::net
