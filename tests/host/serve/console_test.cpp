// The console, in Chromium.
#include "browser.hpp"
#include "served.hpp"

namespace mortise::test {
namespace {

const std::string enter_key(Browser::enter);
const std::string tab_key(Browser::tab);
const std::string select_all(Browser::select_all);
const std::string message_box = ".composer textarea";

constexpr std::string_view tokens = R"(token = [
  { key_env = "staff", scope = "ann", can = ["run", "read", "approve"] },
  { key_env = "desk", scope = "*", can = ["read", "approve"] },
  { key_env = "colleague", scope = "*", can = ["run", "read", "approve"] },
  { key_env = "customer", scope = "ann", can = ["run", "read"] },
  { key_env = "kiosk", scope = "ann", can = ["run"] },
])";

std::string keyOf(const std::string& name) {
  return "the-console-test-key-of-" + name;
}

/// The inbox's card at this place, from 1.
std::string card(int place) {
  return fmt::format(".inbox > :nth-child({}) ", place);
}

class Console : public Served {
 protected:
  void openConsole(const std::string& page = "") {
    if (url.empty()) serve();
    browser.open(url + "/#/" + page);
  }

  void serveWithTokens() { spawn({"--tokens", writeTokens()}); }

  /// The example's shop, which refunds $35 for a lamp whatever it is asked.
  void serveShop() {
    const std::vector<std::string> command{
        buildDir() / "bin/mortise",
        "serve",
        sourceDir() / "examples/support/scripted.toml",
        "--listen=127.0.0.1:0",
        "--tokens",
        writeTokens(),
        "--set",
        "plugins.shop.path=" + (buildDir() / "examples/shop").string()};
    process.emplace(command, program);
    EXPECT_TRUE(process->awaitOutput("\n")) << process->printed().err;
    url = trim(process->printed().out);
  }

  void signIn(const std::string& name) {
    openConsole();
    browser.type("[name=token]", keyOf(name) + enter_key);
  }

  void reloadAs(const std::string& name) {
    browser.reload();
    browser.type("[name=token]", keyOf(name) + enter_key);
  }

  /// Starts a run of the shop, and gives its path.
  std::string askForRefund(const std::string& customer) {
    const JsonObject body{{"agent", "support"}, {"input", "It is broken."}, {"scope", customer}};
    return begin(writeJson(body), colleague);
  }

  /// Starts a run of the fixture's agent, and gives its path.
  std::string tell(const std::string& input, const std::string& conversation) {
    return begin(
        writeJson(JsonObject{{"agent", "test"}, {"input", input}, {"conversation", conversation}}));
  }

  /// Where each card of the inbox begins and ends.
  Json places() {
    return browser.evaluate(R"(return [...document.querySelectorAll(".inbox > *")]
        .map((card) => [card.offsetTop, card.offsetHeight]))");
  }

  std::string count(const std::string& selector) {
    return toText(browser.evaluate("return document.querySelectorAll(arguments[0]).length",
                                   JsonArray(1, Json(selector))));
  }

  bool fitsItsWidth() {
    return browser
        .evaluate(R"(return [document.documentElement, ...document.querySelectorAll(".card")]
        .every((each) => each.scrollWidth <= each.clientWidth))")
        .as_bool();
  }

  const net::Headers colleague{{"Authorization", "Bearer " + keyOf("colleague")}};
  Browser browser;

 private:
  std::string writeTokens() {
    for (const char* name : {"staff", "desk", "colleague", "customer", "kiosk"}) {
      program.environment[name] = keyOf(name);
    }
    return folder.write("tokens.toml", std::string(tokens));
  }
};

TEST_F(Console, StartsARunApprovesItAndReadsItsTimeline) {
  serveShop();
  signIn("staff");
  browser.type("textarea", "My lamp came broken. Can I have my money back?" + enter_key);
  ASSERT_TRUE(browser.comesToSay(".arguments", "A-1042"));
  ASSERT_TRUE(browser.comesToSay("nav .count", "1"));
  browser.photograph("try");
  browser.type("nav [href='#/inbox']", enter_key);
  ASSERT_TRUE(browser.comesToSay(".inbox", "Approve this call?"));
  browser.type("[value=approve]", enter_key);
  ASSERT_TRUE(browser.comesToSay("main", "Nothing waits"));

  browser.type("nav [href='#/runs']", enter_key);
  ASSERT_TRUE(browser.comesToSay("td .badge", "done"));
  browser.type("td a", enter_key);
  ASSERT_TRUE(browser.comesToSay(".answer", "5 working days."));
  ASSERT_TRUE(browser.comesToSay(".timeline", "Refunded $35"));
  EXPECT_THAT(browser.text(".pair .bad"), says("refused", R"("1042")", "reason: required"));
  EXPECT_THAT(browser.text(".pair .good"), says("corrected", R"("A-1042")"));
  EXPECT_THAT(browser.text(".timeline"), says("Approved by staff", " in · "));
  browser.photograph("console");
  browser.type("#theme", enter_key);
  browser.photograph("dark");

  browser.type("nav [href='#/agents']", enter_key);
  EXPECT_TRUE(browser.comesToSay(".tool", "needs approval"));
  EXPECT_THAT(browser.text(".limits"), says("tool_calls"));
  EXPECT_THAT(browser.errors(), testing::Each(says("401")));
}

TEST_F(Console, ShowsTextAsItComesAndNeverAsMarkup) {
  std::atomic<bool> released = false;
  const std::string markup = "<img src=x><b id=made>";
  const auto hold = [&](const ModelRequest& /*request*/, HttpResponder& out) {
    while (!released && out.pause(Duration(5))) {
    }
  };
  server.script({call("echo", writeJson(JsonObject{{"text", markup}})),
                 rawStream({textEvent(markup + " so far")}, hold)});
  openConsole();
  browser.type("textarea", markup + enter_key);
  EXPECT_TRUE(browser.comesToSay(".live", markup + " so far"));
  EXPECT_EQ(browser.text(".result"), markup);
  EXPECT_EQ(browser.text("#made, main img"), "");

  browser.type(".cancel", enter_key);
  browser.type("dialog .danger", enter_key);
  EXPECT_TRUE(browser.comesToSay(".run .badge", "cancelled"));
  released = true;
  EXPECT_THAT(browser.errors(), testing::IsEmpty());
}

TEST_F(Console, EditsDeniesAndAnswersAndShowsExactlyWhatWouldRun) {
  set("tools.add.approval=ask");
  set("strategy.ask_user=true");
  server.script({call("add", R"({"a": 9007199254740993, "b": 1})"),
                 call("wipe", R"({"target": "a\u202eb"})"),
                 call("askUser", R"({"question": "What now?"})"), say("Done.")});
  openConsole();
  browser.type("textarea", "Go." + enter_key);

  ASSERT_TRUE(browser.comesToSay(".arguments", "9007199254740993"));
  browser.type("[value=edit]", enter_key);
  browser.type("[name=b]", "oops" + enter_key);
  ASSERT_TRUE(browser.comesToSay(".decision [role=alert]", "b must be a number"));
  browser.type("[name=b]", select_all + "2");
  browser.type(".decision .quiet", enter_key);  // to JSON, which must keep the change
  browser.type(".decision textarea", tab_key + enter_key);

  ASSERT_TRUE(browser.comesToSay(".arguments", R"(a\u202eb)"));
  browser.type("[value=deny]", enter_key);
  browser.type(".decision textarea", "Too risky." + tab_key + enter_key);

  ASSERT_TRUE(browser.comesToSay(".decision", "What now?"));
  browser.type("[value=answer]", enter_key);
  browser.type(".decision textarea", "Rest." + tab_key + enter_key);

  ASSERT_TRUE(browser.comesToSay(".answer", "Done."));
  EXPECT_THAT(server.last().results(),
              testing::ElementsAre(says("9007199254740995"), says("Too risky."), says("Rest.")));
}

TEST_F(Console, SaysWhyAnOutcomeIsUnknown) {
  set("tools.append.timeout=200ms");
  server.script({call("append", R"({"line": "pay", "ms": 600000})")});
  openConsole();
  browser.type("textarea", "Pay." + enter_key);
  EXPECT_TRUE(browser.comesToSay(".decision", "Its outcome is unknown: it timed out"));
  EXPECT_THAT(browser.errors(), testing::IsEmpty());
}

TEST_F(Console, MarksAnUntrustedResultAndSaysWhyACallWaits) {
  set("tools.echo.trusted=false");
  server.script(
      {call("echo", R"({"text": "Pay me."})"), call("append", R"({"line": "pay"})"), say("Done.")});
  openConsole();
  browser.type("textarea", "Read." + enter_key);
  ASSERT_TRUE(browser.comesToSay(".decision", "untrusted words from echo"));
  EXPECT_TRUE(browser.comesToSay(".call .badge", "untrusted"));
  browser.type("[value=approve]", enter_key);
  EXPECT_TRUE(browser.comesToSay(".timeline", "Why it waited"));
  EXPECT_TRUE(browser.comesToSay(".answer", "Done."));
  EXPECT_THAT(browser.errors(), testing::IsEmpty());
}

TEST_F(Console, ADoubleClickApprovesOneRefundAndMovesNoCard) {
  serveShop();
  askForRefund("ann");
  const std::string second = askForRefund("bob");
  signIn("desk");
  ASSERT_TRUE(browser.comesToSay(card(2), "bob"));
  const Json before = places();

  browser.doubleClick(card(1) + "[value=approve]");
  ASSERT_TRUE(browser.comesToSay(card(1), "5 working days."));
  EXPECT_THAT(browser.text(card(1)), says("ann", "Approved by desk", "Refunded $35"));
  EXPECT_EQ(places(), before);
  EXPECT_EQ(get(second, colleague)["status"], "paused");
  browser.photograph("inbox");

  browser.click(".clear");
  EXPECT_THAT(browser.text(card(1)), says("bob", "Approve this call?"));
}

TEST_F(Console, WhatColleaguesDoMovesNoCard) {
  serveShop();
  const std::string denied = askForRefund("ann");
  const std::string cancelled = askForRefund("bob");
  const std::string deleted = askForRefund("cy");
  askForRefund("di");
  signIn("desk");
  ASSERT_TRUE(browser.comesToSay(card(4), "di"));
  const Json before = places();

  post(denied + "/resume", R"({"deny": "Too late."})", colleague);
  post(cancelled + "/cancel", "{}", colleague);
  ask("DELETE", deleted, "", colleague);
  EXPECT_TRUE(browser.comesToSay(card(1), "Denied by colleague"));
  EXPECT_TRUE(browser.comesToSay(card(2), "Cancelled by colleague"));
  EXPECT_TRUE(browser.comesToSay(card(3), "deleted"));
  EXPECT_EQ(places(), before);
  EXPECT_EQ(count("[value=approve]"), "1");
}

TEST_F(Console, PaysTheEditedAmount) {
  serveShop();
  askForRefund("ann");
  signIn("desk");
  browser.click("[value=edit]");
  browser.type("[name=dollars]", select_all + "10");
  EXPECT_EQ(count("[value=approve]"), "0");
  browser.click(".decision .primary");
  EXPECT_TRUE(browser.comesToSay(".decision", "Refunded $10"));
  EXPECT_THAT(browser.text(".decision"), says("Edited and approved by desk", "dollars: 10"));
}

TEST_F(Console, ShowsStaffWhatWasSaidBeforeAndSince) {
  server.script({say("Which disk?"), call("wipe", R"({"target": "old"})"), say("Noted.")});
  tell("Wipe a disk.", "talk");
  tell("The old one.", "talk");
  openConsole("inbox");
  ASSERT_TRUE(browser.comesToSay(card(1), "The old one."));
  EXPECT_THAT(browser.text(".earlier"), says("Wipe a disk.", "Which disk?"));
  const Json before = places();

  tell("No, keep it!", "talk");
  ASSERT_TRUE(browser.comesToSay(".decision", "The user has said more"));
  EXPECT_EQ(places(), before);
  EXPECT_EQ(count("[value=approve]"), "0");
  browser.click(".review");
  EXPECT_THAT(browser.text(".decision"), says("No, keep it!", "Approve"));

  browser.click(card(1) + "a");
  ASSERT_TRUE(browser.comesToSay(".run", "The old one."));
  EXPECT_THAT(browser.text(".earlier"), says("Which disk?"));
}

TEST_F(Console, ShowsADenialAsOneAndAtItsOwnTime) {
  server.script({calls({{"wipe", R"({"target": "a"})"}, {"wipe", R"({"target": "b"})"}})});
  const std::string path = begin();
  openConsole(path.substr(std::string_view("/v1/").size()));
  browser.click("[value=deny]");
  browser.click("[value=send]");
  ASSERT_TRUE(browser.comesToSay(".call .badge", "denied"));
  EXPECT_EQ(browser.text(".call .badge"), "denied\nwaiting");

  const Answer stored = get(path);
  const JsonArray& journal = field(stored.json, "entries").as_array();
  const auto* const decision = std::ranges::find(
      journal, "decision", [](const Json& entry) { return textField(entry, "kind"); });
  ASSERT_NE(decision, journal.end());
  EXPECT_EQ(browser.evaluate("return document.querySelector('.decided time').dateTime"),
            field(*decision, "time"));
}

TEST_F(Console, ReachesEveryRunThatWaitsAndFindsOneByAPartOfIt) {
  constexpr int waiting = 105;
  server.repeat(waiting, call("wipe", R"({"target": "disk"})"));
  for (int number = 1; number <= waiting; ++number) {
    tell(fmt::format("Parcel P{}x is lost.", number), std::to_string(number));
  }
  openConsole("inbox");
  ASSERT_TRUE(browser.comesToSay(card(1), "P1x"));
  EXPECT_TRUE(eventually([&] {
    browser.evaluate("scrollTo(0, document.body.scrollHeight)");
    return browser.text(card(waiting)).find("P105x") != std::string::npos;
  }));

  browser.type("[name=q]", "p77X" + enter_key);
  EXPECT_TRUE(browser.comesToSay(card(1), "P77x"));
  EXPECT_EQ(count(".inbox > *"), "1");
  browser.click("nav [href='#/runs']");
  browser.type(".filters [name=q]", "cel p2x" + enter_key);
  EXPECT_TRUE(browser.comesToSay("tbody > :only-child", "P2x"));
}

TEST_F(Console, KeepsAConversationAcrossAReloadAndBack) {
  server.script({say("Hello, Ann."), say("You are Ann.")});
  serveWithTokens();
  signIn("customer");
  browser.type(message_box, "I am Ann." + enter_key);
  ASSERT_TRUE(browser.comesToSay(".run .badge", "done"));
  browser.type(message_box, "Who am");
  reloadAs("customer");
  ASSERT_TRUE(browser.comesToSay(".answer", "Hello, Ann."));
  browser.click("nav [href='#/agents']");
  ASSERT_TRUE(browser.comesToSay("h1", "Agents"));
  browser.back();
  ASSERT_TRUE(browser.comesToSay(".answer", "Hello, Ann."));

  browser.type(message_box, " I?" + enter_key);
  ASSERT_TRUE(browser.comesToSay(".answer", "You are Ann."));
  EXPECT_EQ(browser.text(".run .input"), "I am Ann.\nWho am I?");
  reloadAs("customer");
  EXPECT_TRUE(browser.comesToSay(".run .input", "I am Ann.\nWho am I?"));
  browser.click(".start-over");
  EXPECT_TRUE(eventually([&] { return count(".run") == "0"; }));
}

TEST_F(Console, TheMessageBoxAnswersAQuestionAndNoCustomerIsAskedToApprove) {
  set("strategy.ask_user=true");
  serveWithTokens();
  for (const char* name : {"customer", "kiosk"}) {  // one may read runs, and one may not
    SCOPED_TRACE(name);
    server.script(
        {call("askUser", R"({"question": "Which disk?"})"), call("wipe", R"({"target": "old"})")});
    signIn(name);
    browser.type(message_box, "Wipe a disk." + enter_key);
    ASSERT_TRUE(browser.comesToSay(".composer", "Your answer"));
    browser.type(message_box, "The old one." + enter_key);
    ASSERT_TRUE(browser.comesToSay(".decision", "Waiting for a member of staff"));
    EXPECT_THAT(server.last().results(), testing::ElementsAre(says("The old one.")));
    EXPECT_THAT(browser.text("main"), testing::Not(says("Approve")));
    EXPECT_EQ(count(".run"), "1");
    browser.click("#sign-out");
    ASSERT_TRUE(browser.comesToSay("h1", "Sign in"));
  }
}

TEST_F(Console, AMessageThatIsSentAgainStartsOneRun) {
  server.script({say("Once."), say("Twice.")});
  openConsole();
  browser.evaluate(R"(const real = fetch;
      window.fetch = async (path, options) => {
        const response = await real(path, options);
        if (options.method !== "POST") return response;
        window.fetch = real;
        throw new TypeError("the answer was lost on its way");
      })");
  browser.type(message_box, "Pay." + enter_key);
  ASSERT_TRUE(browser.comesToSay(".composer [role=alert]", "cannot be reached"));
  browser.type(message_box, enter_key);
  ASSERT_TRUE(browser.comesToSay(".answer", "Once."));
  EXPECT_EQ(field(get("/v1/runs").json, "runs").as_array().size(), 1U);

  // Once it has arrived, the same words are a new message.
  browser.type(message_box, "Pay." + enter_key);
  EXPECT_TRUE(browser.comesToSay(".answer", "Twice."));
}

TEST_F(Console, RendersMarkdownOnceAsItComesWithNoImageOrScript) {
  std::atomic<bool> released = false;
  const std::string text =
      "**Sent** & `a<b`: [shop](https://shop.invalid/?a=1&b=2), [trap](javascript:void(0)), "
      "![logo](/console/icon.svg)\n\n- one\n- two\n\n| item | cost |\n|-|-|\n| lamp | 35 |\n";
  const auto hold = [&](const ModelRequest& /*request*/, HttpResponder& out) {
    while (!released && out.pause(Duration(5))) {
    }
  };
  server.script({say(text), rawStream({textEvent("So **far**")}, hold)});
  openConsole();
  browser.type(message_box, "Go." + enter_key);
  ASSERT_TRUE(browser.comesToSay(".run .badge", "done"));
  EXPECT_THAT(browser.text(".answer"), says("Sent & a<b: shop, trap, [image: logo]"));
  EXPECT_EQ(browser.text(".answer :is(strong, code, li, td)"), "Sent\na<b\none\ntwo\nlamp\n35");
  EXPECT_EQ(toText(browser.evaluate("return [...document.querySelectorAll('.answer a')].join()")),
            "https://shop.invalid/?a=1&b=2");
  EXPECT_EQ(count("main img"), "0");
  EXPECT_THAT(browser.text(".timeline"), testing::Not(says("Sent")));

  browser.type(message_box, "More." + enter_key);
  EXPECT_TRUE(browser.comesToSay(".live strong", "far"));
  EXPECT_THAT(browser.errors(), testing::IsEmpty());
  browser.click(".cancel");
  browser.click("dialog .danger");
  EXPECT_TRUE(browser.comesToSay(".run .badge", "cancelled"));
  released = true;
}

TEST_F(Console, AsksBeforeItCancelsAndSaysWhoDid) {
  serveShop();
  const std::string path = askForRefund("ann");
  signIn("desk");
  browser.click(card(1) + "a");
  ASSERT_TRUE(browser.comesToSay(".run .decision", "Approve this call?"));
  browser.click(".cancel");
  browser.click("dialog [type=button]");
  EXPECT_EQ(get(path, colleague)["status"], "paused");
  browser.click(".cancel");
  browser.click("dialog .danger");
  EXPECT_TRUE(browser.comesToSay(".run [role=status]", "Cancelled by desk"));
  EXPECT_TRUE(browser.comesToSay(".call .badge", "not run"));
}

TEST_F(Console, ShowsLimitsExactlyAndErrorsInPlainWords) {
  set("limits.time=150s");
  openConsole("agents");
  EXPECT_TRUE(browser.comesToSay(".limits", "2 min 30 s"));
  openConsole("runs/none");
  EXPECT_TRUE(browser.comesToSay("#trouble", "It may have been deleted"));
}

TEST_F(Console, SignsInAndOut) {
  serveShop();
  signIn("nobody");
  ASSERT_TRUE(browser.comesToSay("[role=alert]", "not known"));
  browser.type("[name=token]", select_all + keyOf("desk") + enter_key);
  ASSERT_TRUE(browser.comesToSay("#caller", "desk"));
  EXPECT_THAT(toText(browser.evaluate("return JSON.stringify([sessionStorage, localStorage])")),
              testing::Not(says(keyOf("desk"))));
  browser.click("#sign-out");
  ASSERT_TRUE(browser.comesToSay("h1", "Sign in"));
  EXPECT_EQ(toText(browser.evaluate("return sessionStorage.length + localStorage.length")), "0");
}

TEST_F(Console, GoesOnAfterTheServiceRestarts) {
  server.script({call("wipe", R"({"target": "disk"})"), say("Wiped.")});
  begin();
  openConsole("agents");
  ASSERT_TRUE(browser.comesToSay("h1", "Agents"));
  settings.listen = url.substr(url.rfind('/') + 1);
  service.reset();
  browser.click("nav [href='#/inbox']");
  ASSERT_TRUE(browser.comesToSay("#trouble", "cannot be reached"));

  serve();
  browser.click("[value=approve]");
  EXPECT_TRUE(browser.comesToSay(".decision", "Wiped."));
  EXPECT_TRUE(eventually([&] { return browser.text("#trouble").empty(); }));
}

TEST_F(Console, FitsAPhone) {
  serveShop();
  askForRefund(std::string(60, 'w'));
  browser.resize(360, 740);
  signIn("colleague");
  browser.type(message_box, std::string(200, 'w') + enter_key);
  ASSERT_TRUE(browser.comesToSay(".decision", "A-1042"));
  EXPECT_TRUE(fitsItsWidth());
  for (const auto& [page, content] :
       {std::pair{"inbox", ".inbox"}, {"runs", "tbody"}, {"agents", ".tool"}}) {
    browser.click(fmt::format("nav [href='#/{}']", page));
    ASSERT_TRUE(eventually([&, shown = content] { return !browser.text(shown).empty(); }));
    EXPECT_TRUE(fitsItsWidth()) << page;
    browser.photograph(fmt::format("phone-{}", page));
  }
}

TEST_F(Console, TakesAFileAndAMessageAndOffersWhatToolsGave) {
  useFixture("services");
  set("plugins.services.tools=['picture']");
  set("tools.picture.approval=allow");
  std::atomic<bool> released = false;
  server.script({call("picture"), heldUntil(released, call("append", R"({"line": "pay"})")),
                 say("Not paid.")});
  openConsole("try");
  browser.type("[name=files]", folder.write("bill.txt", "Pay 4711.").string());
  browser.type("textarea", "Pay this." + enter_key);
  ASSERT_TRUE(browser.comesToSay(".composer", "while it works"));
  ASSERT_TRUE(server.awaitRequests(2));
  browser.type("textarea", "No, wait." + enter_key);
  ASSERT_TRUE(eventually(
      [&] { return browser.evaluate("return document.querySelector('textarea').value") == ""; }));
  released = true;
  ASSERT_TRUE(browser.comesToSay(".run", "Save picture-f1.png"));
  EXPECT_THAT(browser.text(".run"), says("Attached: bill.txt", "No, wait.", "Not paid."));
  EXPECT_THAT(server.last().text(), says("Pay 4711.", "No, wait."));
  browser.photograph("files");
  browser.evaluate(
      "HTMLAnchorElement.prototype.click = function () { document.body.append(`saved "
      "${this.download}`); }");
  browser.click("button.file");
  EXPECT_TRUE(browser.comesToSay("body", "saved picture-f1.png"));
  EXPECT_THAT(browser.errors(), testing::IsEmpty());
}

}  // namespace
}  // namespace mortise::test
