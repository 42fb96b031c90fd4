// How files are read, cut into passages and ranked.
#include <sys/stat.h>

#include "plugins/retrievers/documents_fixture.hpp"
#include "support/office_files.hpp"

namespace mortise::test {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

using DocumentReading = DocumentsFixture;
using DocumentRanking = DocumentsFixture;

TEST_F(DocumentReading, MarkdownIsCutAtHeadingsButNotInCode) {
  write("guide.md",
        "---\ntitle: 'Guide'\n---\nWelcome.\n\nSetup\n-----\nRun the script.\n\n"
        "```\n# fenced\n```\n\n    # indented\n\n### Linux ###\nUse apt.\n## Glossary\n");
  EXPECT_EQ(best("welcome", "title"), "Guide");
  EXPECT_THAT(found("fenced indented", "title"), ElementsAre("Guide > Setup"));
  EXPECT_EQ(best("apt", "title"), "Guide > Setup > Linux");
  EXPECT_EQ(best("glossary", "title"), "Guide > Glossary");
}

TEST_F(DocumentReading, ALongTextIsCutBetweenSentencesAndLosesNone) {
  std::string text;
  for (int number = 0; number < 150; ++number) text += fmt::format("Crate {} holds figs. ", number);
  write("stock.txt", text);
  std::size_t size = 0;
  for (const std::string& passage : found("figs")) {
    EXPECT_THAT(passage, testing::AllOf(testing::StartsWith("Crate"), testing::EndsWith("figs.")));
    EXPECT_LE(passage.size(), 1500);
    size += passage.size() + 1;
  }
  EXPECT_EQ(size, text.size());
}

TEST_F(DocumentReading, APageGivesOnlyWhatAReaderSees) {
  write("menu.html",
        "<title>Menu</title><script>secret()</script><nav>secret</nav><p hidden>secret</p>"
        "<h2>Tea</h2><p>Scones &amp; jam at <b>four</b>.");
  EXPECT_THAT(found("secret"), IsEmpty());
  EXPECT_EQ(best("scones"), "Scones & jam at four.");
  EXPECT_EQ(best("scones", "title"), "Menu > Tea");
}

TEST_F(DocumentReading, ATablesRowStaysOneLine) {
  write("sizes.html", "<table><tr><th>Size<th>Price<tr><td> <p>Small</p> <td><div>5</div></table>");
  EXPECT_EQ(best("small"), "| Size | Price |\n|---|---|\n| Small | 5 |");
}

TEST_F(DocumentReading, AHitInAPdfNamesItsPage) {
  write("manual.pdf", pdfOf({"Oil the chain.", "Tighten the spokes."}));
  EXPECT_THAT(found("spoke"), ElementsAre("Tighten the spokes."));
  EXPECT_EQ(best("spoke", "url"), "docs/manual.pdf#page=2");
}

TEST_F(DocumentReading, ARowIsTheSameHoweverASpreadsheetSavedIt) {
  for (const std::string_view table : {
           "name,note\nBell,\"Loud, and \"\"brass\"\"\"\nPump,Steel\n",
           "\xEF\xBB\xBFname;note\r\nBell;\"Loud, and \"\"brass\"\"\"\r\nPump;Steel",
           "sep=|\nname|note\nBell|Loud, and \"brass\"\nPump|Steel\n",
           "Stock list\t\n\nname\tnote\nBell\tLoud, and \"brass\"\n\t\nPump\tSteel\n",
       }) {
    write("stock.csv", table);
    EXPECT_THAT(found("brass"), ElementsAre("name: Bell\nnote: Loud, and \"brass\"")) << table;
  }
  EXPECT_EQ(best("brass", "url"), "docs/stock.csv#row=4");
}

TEST_F(DocumentReading, AHitNamesItsSlideOrItsSheetAndRow) {
  write("deck.pptm", readFile(sourceDir() / "tests/files/library.pptx"));
  write("book.xlsx", readFile(sourceDir() / "tests/files/library.xlsx"));
  write("~$book.xlsx", "a lock");
  EXPECT_EQ(best("dolphins", "url"), "docs/deck.pptm#slide=2");
  EXPECT_EQ(best("00073", "url"), "docs/book.xlsx#sheet=Trips&row=2");
  EXPECT_EQ(best("00073", "title"), "book > Trips");
  EXPECT_THAT(found("otter"), testing::Contains("Pier: North\nBoat: Otter\nSeats: 112"));
  EXPECT_THAT(warnings, testing::AllOf(says("Wages is hidden"), testing::Not(says("~$"))));
}

TEST_F(DocumentReading, EachPassageOfATableHasItsHeaderAndWholeRows) {
  std::string table = "Our bolts:\n\n| Part | Shelf |\n| --- | --- |\n";
  for (int number = 0; number < 200; ++number)
    table += fmt::format("| Bolt {0} | A{0} |\n", number);
  write("parts.md", table + "\nThat is all.");
  std::size_t rows = 0;
  for (const std::string& passage : found("shelf")) {
    EXPECT_THAT(passage, says("| Part | Shelf |\n|---|---|\n| Bolt"));
    EXPECT_LE(passage.size(), 1500);
    rows += split(passage, 'A').size() - 1;
  }
  EXPECT_EQ(rows, 200);
  EXPECT_THAT(best("A0"), testing::StartsWith("Our bolts:"));
}

TEST_F(DocumentReading, EachPassageOfALongRowHasItsLabel) {
  std::string log;
  for (int day = 0; day < 200; ++day) log += "All was well. ";
  write("a.csv", fmt::format("Boat,Log,Fault\nHeron,{},leak\n", log));
  write("b.md", fmt::format("Boat|Log|Fault\n-|-|-\nOtter|{}|rust\n", log));
  EXPECT_THAT(best("leak"),
              testing::AllOf(testing::StartsWith("Boat: Heron\n"), says("Fault: leak")));
  EXPECT_THAT(best("rust"),
              testing::AllOf(testing::StartsWith("Boat: Otter\n"), says("Fault: rust")));
}

TEST_F(DocumentReading, APluginInASandboxCanStartItsReader) {
  write("a.docx", readFile(sourceDir() / "tests/files/library.docx"));
  create_directory(folder.path() / "index");
  set("plugins.documents.config.index=index");
  configure("isolation = 'process'\nsandbox = { read = ['docs'], write = ['index'] }");
  EXPECT_THAT(best("puffin"), says("| South | Puffin | 36 |"));
}

TEST_F(DocumentReading, ALineOfJsonIsADocumentAndABadOneIsNamed) {
  write("faq.jsonl", R"({"id": 7, "title": "Hours", "text": "We open at nine."}
{"id": "cut", "te
{"question": "Dogs?", "answer": "Welcome."})");
  EXPECT_THAT(found("nine", "id"), ElementsAre("7"));
  EXPECT_THAT(warnings, says("docs/faq.jsonl: skipped line 2"));
  EXPECT_EQ(best("dogs"), "question: Dogs?\nanswer: Welcome.");
  EXPECT_EQ(best("dogs", "url"), "docs/faq.jsonl#line=3");

  write("faq.jsonl", "[\n {\"id\": 8,\n \"text\": \"We open at nine.\"}\n]");
  EXPECT_THAT(found("nine", "id"), ElementsAre("8"));
}

TEST_F(DocumentReading, PaddingAndNoBreakSpacesAreSpaces) {
  write("export.md", "#\u00A0Stock\r\nBells\0\0\r\n"sv);
  EXPECT_THAT(found("bell"), ElementsAre("Bells"));
  EXPECT_EQ(best("bell", "title"), "Stock");
}

TEST_F(DocumentReading, EncodingsAreToldApartInOneFolder) {
  write("utf16.txt", "\xFF\xFEn\0a\0\xEF\0v\0e\0"sv);
  write("western.txt", "Un caf\xE9 cr\xE8me");
  write("gb.txt", "\xD5\xE2\xCA\xC7\xCA\xC0\xBD\xE7\xC9\xCF\xD7\xEE\xB8\xDF\xB5\xC4\xC9\xBD");
  write("sjis.txt", "\x93\x8C\x8B\x9E\x82\xCC\x82\xB7\x82\xB5");
  write("euc.txt", "\xC2\xE7\xBA\xE5\xA4\xCE\xA4\xA6\xA4\xC9\xA4\xF3");
  write("declared.html", "<meta charset=windows-1251><p>\xEC\xE8\xF0");
  EXPECT_THAT(found("naive"), ElementsAre("naïve"));
  EXPECT_THAT(found("cafe"), ElementsAre("Un café crème"));
  EXPECT_THAT(found("山"), ElementsAre("这是世界上最高的山"));
  EXPECT_THAT(found("東京"), ElementsAre("東京のすし"));
  EXPECT_THAT(found("うどん"), ElementsAre("大阪のうどん"));
  EXPECT_THAT(found("МИР"), ElementsAre("мир"));
}

TEST_F(DocumentReading, CyrillicIsNotReadAsWesternText) {
  // "Магазин открыт с девяти утра до шести вечера." in Windows-1251.
  write("hours.txt",
        "\xCC\xE0\xE3\xE0\xE7\xE8\xED \xEE\xF2\xEA\xF0\xFB\xF2 \xF1 \xE4\xE5\xE2\xFF\xF2\xE8 "
        "\xF3\xF2\xF0\xE0 \xE4\xEE \xF8\xE5\xF1\xF2\xE8 \xE2\xE5\xF7\xE5\xF0\xE0.");
  EXPECT_THAT(found("магазин"), ElementsAre("Магазин открыт с девяти утра до шести вечера."));
}

TEST_F(DocumentReading, AWesternNameAloneIsNotTakenForARareEncoding) {
  write("staff.txt",
        "id,name\n1,Pe\xF1"
        "a\n2,Smith\n");
  EXPECT_THAT(found("smith"), ElementsAre(says("Peña")));
}

TEST_F(DocumentReading, AFileWhoseEncodingCannotBeToldIsNamed) {
  write("short.txt", "\xD7\xEE\xB8\xDF\xB5\xC4\xC9\xBD");
  const Finished indexed = mortise({"index", "AGENT"});
  EXPECT_THAT(indexed.out + indexed.err, says("short.txt", "encoding cannot be told"));
}

TEST_F(DocumentReading, ANamedEncodingIsForFilesThatDoNotSayTheirOwn) {
  write("old.txt", "\xEC\xE8\xF0 1");
  write("new.txt", "мир 2");
  write("page.html", "<meta charset=koi8-r><p>\xCD\xC9\xD2 3");
  EXPECT_THAT(found("2 3"), UnorderedElementsAre("мир 2", "мир 3"));
  set("plugins.documents.config.encoding=windows-1251");
  EXPECT_THAT(found("мир"), UnorderedElementsAre("мир 1", "мир 2", "мир 3"));
}

TEST_F(DocumentReading, WhatCannotBeReadIsNamedAtEverySearchAndSkipped) {
  write("good.md", "The key is under the gnome.");
  write("cut.pdf", "%PDF-1.4 cut short");
  write("scan.pdf", pdfOf({""}));
  write("image.txt", "\x89PNG\0\0\0\x01 key"sv);
  write("letter.docx", "key");
  write(".hidden.md", "key");
  resize_file(write("huge.txt", "key"), std::uintmax_t{257} << 20U);
  ::mkfifo((folder.path() / "docs/pipe.txt").c_str(), S_IRWXU);
  create_symlink(folder.write("outside.md", "key"), folder.path() / "docs/link.md");
  for (int search = 0; search < 2; ++search) {
    EXPECT_THAT(found("key", "id"), ElementsAre("docs/good.md"));
    EXPECT_THAT(warnings, says("cut.pdf: skipped: it is damaged", "scan.pdf: skipped: it holds no",
                               "image.txt: skipped: it is not text", "letter.docx: skipped",
                               "huge.txt: skipped: it is larger than 256 MiB", "pipe.txt: skipped",
                               "link.md: skipped: its link leads out"));
  }
}

TEST_F(DocumentReading, FaultySettingsAreReportedBeforeAnythingRuns) {
  set("plugins.documents.config={ paths = ['dcos', 'docs', 'docs/${scope}'], language = 'elvish', "
      "encoding = 'runes' }");
  const Finished check = mortise({"check", "AGENT"});
  EXPECT_EQ(check.status, 2);
  EXPECT_THAT(check.err, says("dcos", "every scope would find", "french", "such as big5"));
}

TEST_F(DocumentRanking, EndingsAccentsAndWidthsAreFolded) {
  write("a.txt", "We refunded Søren at the Straße.");
  write("b.txt", "Les chevaux mangent.");
  write("c.txt", "ｶﾒﾗの電池を交換する");
  for (const char* query : {"refunding", "SOREN", "strasse"}) {
    EXPECT_THAT(found(query, "id"), ElementsAre("docs/a.txt")) << query;
  }
  EXPECT_THAT(found("カメラ", "id"), ElementsAre("docs/c.txt"));
  EXPECT_THAT(found("cheval"), IsEmpty());
  set("plugins.documents.config.language=french");
  EXPECT_THAT(found("cheval", "id"), ElementsAre("docs/b.txt"));
}

TEST_F(DocumentRanking, AQueryIsOnlyWords) {
  write("a.txt", "Gates: NOT and NEAR.");
  EXPECT_THAT(found("title:\"gates* NEAR( -"), ElementsAre("Gates: NOT and NEAR."));
  EXPECT_THAT(found("?!"), IsEmpty());
  EXPECT_THAT(found(""), IsEmpty());
}

TEST_F(DocumentRanking, ATitleCountsForMoreAndAMentionIsFollowed) {
  write("all.jsonl", R"json({"id": "aside", "title": "Films", "text": "Some like Red Harbour."}
{"id": "film", "title": "Red Harbour (film)", "text": "A drama by Ada Quill."}
{"id": "director", "title": "Ada Quill", "text": "She grew up in Leeds."}
{"id": "stranger", "title": "Bo Finch", "text": "He grew up in York."})json");
  EXPECT_EQ(best("Red Harbour", "id"), "film");
  EXPECT_THAT(found("Red Harbour", "id"), UnorderedElementsAre("film", "aside", "director"));
}

TEST_F(DocumentRanking, TheSameWordsUnderAnotherTitleAreAnotherHit) {
  write("bell.md", "# Bell\nGuaranteed for a year.");
  write("bell copy.md", "# Bell\nGuaranteed for a year.");
  write("pump.md", "# Pump\nGuaranteed for a year.");
  EXPECT_THAT(found("guarantee", "title"), UnorderedElementsAre("Bell", "Pump"));
}

TEST_F(DocumentRanking, ItStillAnswersWhenAnotherRetrieverFails) {
  const HttpServer site([](const HttpRequest&, HttpResponder& out) { out.answer(403, ""); });
  configure(
      fmt::format("[plugins.web]\nconfig = {{ engine = 'searxng', url = '{}' }}", site.url()));
  write("a.txt", "Walrus.");
  EXPECT_THAT(found("walrus", "source"), ElementsAre("documents"));
  EXPECT_THAT(warnings, says("web: ", "403"));
  EXPECT_EQ(mortise({"search", "AGENT", "walrus", "--source=web"}).status, 1);
  EXPECT_THAT(mortise({"search", "AGENT", "walrus", "--source=wbe"}).err, says("documents, web"));
}

TEST_F(DocumentRanking, TheShippedAgentIsToldEachHitsFile) {
  useShipped("documents.toml");
  server.script({call("searchDocuments", R"({"query": "return a helmet"})"), say("No.")});
  EXPECT_EQ(run().answer, "No.");
  EXPECT_THAT(server.last().results().at(0), says("(handbook/returns.md)\nHelmets cannot be"));
}

}  // namespace
}  // namespace mortise::test
