// Word processors, workbooks, slides and mail.
#include "reading.hpp"
#include "support/office_files.hpp"

namespace mortise::test {
namespace {

using namespace std::string_literals;

constexpr std::string_view ferries =
    "| Pier | Boat | Seats |\n|---|---|---|\n| North | Heron | 48 |\n| North | Otter | 112 |\n"
    "| South | Puffin | 36 |";
constexpr std::string_view opening =
    "# Ferries\n\nBoats leave on the hour, in all weathers but fog.\n\n";

std::string sampleText(const std::string& name) {
  return textOf(name, sample(name));
}

std::string run(std::string_view text) {
  return fmt::format("<r><t>{}</t></r>", text);
}

TEST(RealWriters, GiveTheSameText) {
  const std::string start = std::string(opening).append(ferries);
  for (const char* name : {"library.docx", "library.odt"})
    EXPECT_EQ(sampleText(name), start) << name;
  for (const char* name : {"libreoffice.docx", "libreoffice.odt"}) {
    EXPECT_EQ(sampleText(name), start +
                                    "\n\nA crossing costs nine crowns.[1]\n[1] Dogs go free.\n\nWe "
                                    "carry 10^5 people a year."
                                    "\n\nMind the gangway.\n\n1. Buy a ticket.\n\n2. Find a "
                                    "seat.\n\nPrinted by the harbour office")
        << name;
  }
}

TEST(RealWriters, GiveTheSameSlides) {
  for (const char* name : {"library.pptx", "libreoffice.pptx", "libreoffice.odp"}) {
    EXPECT_THAT(
        sampleText(name),
        says(fmt::format("[slide 1]\n\n# Welcome aboard\n\n[slide 2]\n\n{}{}", opening, ferries),
             "Mention the dolphins."))
        << name;
  }
}

TEST(RealWriters, GiveTheSameSheets) {
  const std::string fleet = fmt::format("[sheet Fleet]\n\n## Fleet\n\nOur boats\n\n{}", ferries);
  EXPECT_EQ(sampleText("library.ods"), fleet);
  for (const char* name : {"library.xlsx", "libreoffice.xlsx", "libreoffice.ods"}) {
    EXPECT_THAT(
        sampleText(name),
        says(fleet, "Note on row 6: In dry dock", "Lifejackets are", "the sheet Wages is hidden",
             "| 00073 | 2032-02-29 | 07:05 | 1", "204.50 | 25% | 3.5 days | 2409 |"))
        << name;
    EXPECT_THAT(sampleText(name), testing::Not(says("skipper"))) << name;
  }
}

TEST(Docx, GivesOnlyWhatItsReaderSees) {
  const std::string body = fmt::format(
      "<p>{}<del>{}</del><ins>{}</ins><moveFrom>{}</moveFrom><r><instrText>PAGE</instrText></r>"
      "<hyperlink>{}</hyperlink><r><rPr><rStyle val='Secret'/></rPr><t>hidden</t></r>"
      "<r><AlternateContent><Choice><txbxContent><p>{}</p></txbxContent></Choice>"
      "<Fallback><txbxContent><p>{}</p></txbxContent></Fallback></AlternateContent></r></p>",
      run("Se"), run("x"), run("ven"), run("y"), run("ty"), run("Box"), run("Box"));
  EXPECT_EQ(textOf("a.docm", docxOf(body, "<style styleId='Secret'><rPr><vanish/></rPr></style>")),
            "Seventy\n\nBox");
}

TEST(Docx, KeepsTheMeaningOfSymbolsStruckTextAndEquations) {
  const std::string body = fmt::format(
      "<p><r><rPr><strike/></rPr><t>100</t></r>{}<r><sym font='Symbol' "
      "char='F06D'/></r>{}<f><num>{}</num><den>{}</den></f></p>",
      run("80 "), run("g "), run("1"), run("2"));
  EXPECT_EQ(textOf("a.docx", docxOf(body)), "~~100~~80 μg (1)/(2)");
}

TEST(Docx, NumbersClausesAndFindsHeadingsInAnyLanguage) {
  const auto item = [](int level) {
    return fmt::format("<p><pPr><numPr><ilvl val='{}'/><numId val='1'/></numPr></pPr>{}</p>", level,
                       run("x"));
  };
  const std::string more =
      "<style styleId='berschrift2'><name val='heading 2'/></style>"
      "<style styleId='Own'><basedOn val='berschrift2'/></style>"
      "<abstractNum abstractNumId='7'><lvl ilvl='0'><start val='3'/><lvlText val='%1.'/></lvl>"
      "<lvl ilvl='1'><numFmt val='lowerRoman'/><lvlText val='%1(%2)'/></lvl></abstractNum>"
      "<num numId='1'><abstractNumId val='7'/></num>";
  const std::string body = "<p><pPr><pStyle val='Own'/></pPr>" + run("Terms") + "</p>" + item(0) +
                           item(1) + item(1) + item(0) + item(1);
  EXPECT_EQ(textOf("a.docx", docxOf(body, more)),
            "## Terms\n\n3. x\n\n3(i) x\n\n3(ii) x\n\n4. x\n\n4(i) x");
}

TEST(Xlsx, ShowsANumberByItsFormat) {
  const auto shown = [](std::string_view code, std::string_view value, bool from_1904 = false) {
    const std::string text = textOf(
        "a.xlsm",
        xlsxOf(fmt::format("<row><c t='str'><v>A</v></c></row><row><c s='0'><v>{}</v></c></row>",
                           value),
               fmt::format("<numFmts><numFmt numFmtId='164' formatCode='{}'/></numFmts>"
                           "<cellXfs><xf numFmtId='164'/></cellXfs>",
                           code),
               from_1904));
    return text.substr(text.rfind('\n') + 1);
  };
  for (const auto& [code, value, expected] : std::vector<std::array<std::string, 3>>{
           {"General", "0.30000000000000004", "0.3"},
           {"0.00", "1.005", "1.01"},
           {"#,##0.0#;[Red](0)", "-1234.5", "-1234.5"},
           {"[$€-407]0.00", "3", "€3.00"},
           {"0 \"days\"", "3", "3 days"},
           {"0\\h", "3", "3h"},
           {"000-0000", "120034", "012-0034"},
           {"0.00E+00", "1500", "1500"},
           {"#,##0,\"k\"", "1500", "1500"},
           {"0.0%", "0.125", "12.5%"},
           {"[$-409]mmm\\ d, yyyy", "47924", "2031-03-17"},
           {"d/m/yy", "1", "1900-01-01"},
           {"yyyy-mm-dd hh:mm", "47924.75", "2031-03-17 18:00"},
           {"[h]:mm", "1.5", "36:00"},
           {"mm:ss", "0.0006944444", "00:01"},
           {"mm:ss.00", "0.0000711806", "00:00:06.150"},
           {"0\" CR\";0\" DR\"", "-5", "5 DR"},
           {"\"Yes\";\"Yes\";\"No\"", "0", "No"},
           {"[&lt;=9999999]###-####;(###) ###-####", "5551234567", "(555) 123-4567"}}) {
    EXPECT_EQ(shown(code, value), "| " + expected + " |") << code;
  }
  EXPECT_EQ(shown("d/m/yy", "0", true), "| 1904-01-01 |");
}

TEST(Xlsx, GoesByAddressesAndNamesFormulasWithNoValue) {
  const std::string sheet =
      "<row r='2'><c t='s'><v>0</v></c><c r='C2' t='inlineStr'><is><t>B_x000D_</t></is></c></row>"
      "<row><c><f>1+1</f></c><c r='C3' t='b'><v>1</v></c></row><row r='1048576'><c "
      "r='XFD1048576'/></row>";
  EXPECT_EQ(textOf("a.xlsx",
                   xlsxOf(sheet, "<si><r><t>横</t></r><r><t>浜</t></r><rPh><t>ヨ</t></rPh></si>")),
            "[Warning: 1 of the formulas on the sheet One were saved with no value, and are read "
            "as empty; "
            "open the file in a spreadsheet and save it.]\n\n[sheet One]\n\n## One\n\n"
            "| 横浜 |  | B |\n|---|---|---|\n|  |  | TRUE |");
}

TEST(Ods, CountsRepeatsWithoutMakingThem) {
  EXPECT_THAT(
      textOf(
          "a.ods",
          odfOf("spreadsheet",
                "<table name='One'><table-row><table-cell "
                "number-columns-repeated='2'><p>A</p></table-cell><table-cell><p>B</p></"
                "table-cell></table-row>"
                "<table-row number-rows-repeated='2'><table-cell "
                "number-columns-repeated='3'><p>1</p></table-cell>"
                "<table-cell number-columns-repeated='99999999999'/></table-row>"
                "<table-row number-rows-repeated='99999999999'><table-cell/></table-row></table>")),
      testing::EndsWith("| A | A | B |\n|---|---|---|\n| 1 | 1 | 1 |\n| 1 | 1 | 1 |"));
}

TEST(OfficeFiles, ThatCannotBeReadSayWhy) {
  const std::string good = docxOf("<p>" + run("Words") + "</p>");
  std::string lying = good;  // the directory says that the main part has 1 GiB
  lying.replace(lying.rfind("w/main.xml") - 22, 4, "\0\0\0\x40"s);
  std::string tangle;
  for (int depth = 0; depth < 300; ++depth) tangle = fmt::format("<p>{}</p>", tangle);
  for (const auto& [bytes, reason] : std::vector<std::pair<std::string, std::string>>{
           {good.substr(0, 200), "cut short"},
           {replaceAll(good, "Words", "Wards"), "damaged"},
           {lying, "unpacks to over 512"},
           {docxOf("<p>"), "w/main.xml is damaged"},
           {docxOf(tangle), "too tangled"},
           {docxOf("<p/>"), "no text"},
           {"", "empty"},
           {"\xD0\xCF\x11\xE0 old", "save it as DOCX"},
           {zipOf({{"a", "b"}}), "save it as DOCX"},
           {"\xD0\xCF\x11\xE0 E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e"s, "password"}}) {
    EXPECT_THAT(textOf("a.docx", bytes), says("unreadable", reason));
  }
}

TEST(OfficeFiles, LoadNoEntity) {
  const TempFolder folder;
  const std::string content = fmt::format(
      "<!DOCTYPE d [<!ENTITY e SYSTEM '{}'>]><d><body><text><p>a&e;b</p></text></body></d>",
      folder.write("key", "secret").string());
  EXPECT_EQ(textOf("a.odt", zipOf({{"mimetype", "application/vnd.oasis.opendocument.text"},
                                   {"content.xml", content}})),
            "ab");
}

TEST(Mail, IsDecodedWithItsAttachments) {
  EXPECT_EQ(textOf("a.eml",
                   "From: shop@example.com\r\nSubject: =?koi8-r?B?zcnS?=\r\nContent-Type: "
                   "multipart/mixed; boundary=m\r\n\r\n"
                   "--m\r\nContent-Type: multipart/alternative; "
                   "boundary=a\r\n\r\n--a\r\n\r\nPlain.\r\n--a\r\n"
                   "Content-Type: text/html; charset=iso-8859-1\r\nContent-Transfer-Encoding: "
                   "quoted-printable\r\n\r\n"
                   "<p>Cr=E8=\r\nme</p>\r\n--a--\r\n"
                   "--m\r\nContent-Disposition: attachment; "
                   "filename=a.csv\r\nContent-Transfer-Encoding: base64\r\n\r\nQSxCCngsMQo=\r\n"
                   "--m\r\nContent-Type: image/png; name=logo.png\r\n\r\npixels\r\n"
                   "--m\r\nContent-Type: application/pdf; name=b.pdf\r\n\r\nbroken\r\n--m--\r\n"),
            "[Warning: its attachment logo.png: pictures are not read. its attachment b.pdf: it is "
            "damaged, or is no PDF.]\n\n"
            "From: shop@example.com\nSubject: мир\n\nCrème\n\nAttached: a.csv, logo.png, "
            "b.pdf\n\n[attachment a.csv]\n\n"
            "| A | B |\n|---|---|\n| x | 1 |\n\n[attachment logo.png]\n\n[attachment b.pdf]");
}

TEST(Mail, MayBeInAnEncodingOfSevenBits) {
  EXPECT_EQ(textOf("a.eml", "Content-Type: text/plain; charset=iso-2022-jp\n\n\x1B$B$3$s\x1B(B"),
            "こん");
}

TEST(Mail, FromARealWriterIsRead) {
  EXPECT_THAT(sampleText("library.eml"),
              says("Subject: Färjor", "Båtarna går varje timme.", ferries));
}

}  // namespace
}  // namespace mortise::test
