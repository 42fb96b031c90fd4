#include "support/office_files.hpp"
#include "support/site_fixture.hpp"

namespace mortise::test {
namespace {

class Fetch : public SiteFixture {
 public:
  Fetch() {
    useShipped("fetch.toml");
    set(fmt::format("plugins.fetch.config.hosts=['127.0.0.1:{}']", site.port()));
  }

  void allowPrivate() { set("plugins.fetch.config.allow_private=true"); }

  std::string page(std::string_view path, int part = 1) const {
    return writeJson(JsonObject{{"url", site.url(path)}, {"part", part}});
  }

  const HttpHeaders html = {{"Content-Type", "text/html; charset=windows-1252"}};
};

TEST_F(Fetch, TheShippedAgentReadsAPageThatHasMoved) {
  allowPrivate();
  serve("", 301, {{"Location", "/new"}});
  serve("<title>Menu</title><script>track()</script><p>Caf\xE9 &amp; tea</p>", 200, html);
  server.script({call("fetchPage", page("/old one#top")), say("Tea.")});
  EXPECT_EQ(run().answer, "Tea.");
  EXPECT_EQ(server.last().results().at(0), "Menu (" + site.url("/new") + ")\n\nCafé & tea");
  EXPECT_EQ(site.requests().at(0).target, "/old%20one");
}

TEST_F(Fetch, NumbersThatAPageSetsApartStayApart) {
  allowPrivate();
  serve(
      "<math><title><mi>x</mi></title></math><p>10<sup>6</sup> on the 1<sup>st</sup><s></s>: "
      "<del>10</del><ins>8</ins>",
      200, html);
  EXPECT_EQ(resultOf("fetchPage", page("/")), site.url("/") + "\n\n10^6 on the 1st: ~~10~~8");
}

TEST_F(Fetch, ATangledPageIsReadAsFarAsItGoes) {
  allowPrivate();
  for (int number = 0;
       const std::string tangle :
       {"<table><math><th><mi><select></table>", "<table><svg><select><title><select></table>",
        "<table><svg><title><![CDATA[x]]>y</title></svg></table>"}) {
    serve("Before" + tangle + "After", 200, html);
    EXPECT_THAT(resultOf("fetchPage", page(fmt::format("/{}", ++number))), says("Before", "After"));
  }
}

TEST_F(Fetch, APageThatTakesTooLongToParseIsOnlyAnError) {
  allowPrivate();
  std::string deep;
  for (const char* tag : {"<b>", "</i>"}) {
    for (int count = 0; count < 200'000; ++count) deep += tag;
  }
  serve(deep, 200, html);
  EXPECT_THAT(errorOf("fetchPage", page("/")), says("nested too deeply"));
}

TEST_F(Fetch, ModernMarkupIsRead) {
  allowPrivate();
  serve(
      "<!doctype html><title>T</title><nav><div><nav>Home</nav>Menu</nav><main><b>a</b> <i>b</i> < "
      "c"
      "<script>s = '</div>';</script><table><tr><td><p>1</p></td><td><p>2</p></td></table>"
      "<pre>\n x</pre></main></html>End",
      200, html);
  EXPECT_EQ(resultOf("fetchPage", page("/")),
            "T (" + site.url("/") +
                ")\n\na b < c\n\n|  |  |\n|---|---|\n| 1 | 2 |\n\n```\n x\n```\n\nEnd");
}

TEST_F(Fetch, APrivateAddressIsRefusedUnlessAllowed) {
  EXPECT_THAT(errorOf("fetchPage", page("/")), says("not public"));
  EXPECT_EQ(site.connections(), 0);
}

TEST_F(Fetch, AnotherHostIsRefusedEvenAfterARedirect) {
  allowPrivate();
  const HttpServer other([](const HttpRequest&, HttpResponder& out) { out.answer(200, "other"); });
  EXPECT_THAT(errorOf("fetchPage", writeJson(JsonObject{{"url", other.url()}})),
              says("not an allowed host", std::to_string(site.port())));
  serve("", 302, {{"Location", other.url()}});
  EXPECT_THAT(errorOf("fetchPage", page("/")), says("not an allowed host"));
  EXPECT_EQ(other.connections(), 0);
}

TEST_F(Fetch, ThePartsOfALongPageMakeUpTheWholeFromOneRequest) {
  allowPrivate();
  set("plugins.fetch.config.part_bytes=500");
  const std::string text =
      std::string(400, 'a') + "\n\n" + join(std::vector<std::string>(300, "字"), "");
  serve(text, 200, {{"Content-Type", "text/plain"}});
  std::string whole;
  for (int part = 1; part <= 3; ++part) {
    const std::string result = resultOf("fetchPage", page("/", part));
    EXPECT_THAT(result, says(fmt::format("Part {} of 3.", part)));
    EXPECT_EQ(result.find("ask for part") != std::string::npos, part < 3);
    whole += result.substr(result.find("\n\n") + 2);
  }
  EXPECT_EQ(whole, text);
  EXPECT_THAT(errorOf("fetchPage", page("/", 4)), says("ends with part 3"));
  EXPECT_EQ(site.requests().size(), 1);
}

TEST_F(Fetch, WhatCannotBeReadSaysWhatToDo) {
  allowPrivate();
  serve("Gone", 404);
  EXPECT_THAT(errorOf("fetchPage", page("/gone")), says("404", "check the URL"));
  serve("%PDF-1.7", 200, {{"Content-Type", "application/pdf"}});
  EXPECT_THAT(errorOf("fetchPage", page("/pdf")), says("application/pdf", "it is damaged"));
  serve("<script>draw()</script>", 200, html);
  EXPECT_THAT(errorOf("fetchPage", page("/app")), says("no text"));
  serve(std::string(8 * mebibyte + 1, 'x'));
  EXPECT_THAT(errorOf("fetchPage", page("/huge")), says("too large"));
  for (int count = 0; count < 6; ++count) serve("", 302, {{"Location", "/loop"}});
  EXPECT_THAT(errorOf("fetchPage", page("/loop")), says("too many redirects"));
  const JsonObject no_scheme{{"url", fmt::format("127.0.0.1:{}", site.port())}};
  EXPECT_THAT(errorOf("fetchPage", writeJson(no_scheme)), says("https://"));
}

TEST_F(Fetch, AHostThatCouldNeverFitIsAFault) {
  for (const std::string hosts : {"['https://example.org']", "['*example.org']", "['']"}) {
    set("plugins.fetch.config.hosts=" + hosts);
    EXPECT_THAT(loadingFault(), says("no scheme or path")) << hosts;
  }
  set("plugins.fetch.config.hosts=[]");
  EXPECT_THAT(loadingFault(), says("at least 1"));
}

TEST_F(Fetch, APdfOrAnOfficeFileIsToldByItsContents) {
  allowPrivate();
  serve(pdfOf({"Oil the chain."}), 200, {{"Content-Type", "application/octet-stream"}});
  EXPECT_THAT(resultOf("fetchPage", page("/a")), testing::EndsWith("[page 1]\n\nOil the chain."));
  serve(readFile(sourceDir() / "tests/files/library.xlsx"), 200, html);
  EXPECT_THAT(resultOf("fetchPage", page("/b")), says("| North | Otter | 112 |"));
}

}  // namespace
}  // namespace mortise::test
