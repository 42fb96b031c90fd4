#include "browser.hpp"

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "net/http.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

JsonObject capabilities() {
  JsonArray flags{"--headless",     "--disable-gpu",
                  "--disable-quic", "--disable-background-networking",
                  "--disable-sync", "--disable-component-update",
                  "--no-first-run", "--window-size=1180,1230"};
  if (::geteuid() == 0) flags.emplace_back("--no-sandbox");  // or else it will not start
  const JsonObject wanted{{"timeouts", JsonObject{{"implicit", 30'000}}},
                          {"goog:loggingPrefs", JsonObject{{"browser", "SEVERE"}}},
                          {"goog:chromeOptions", JsonObject{{"args", std::move(flags)}}}};
  return {{"capabilities", JsonObject{{"alwaysMatch", wanted}}}};
}

}  // namespace

Browser::Browser() {
  constexpr std::string_view started = "successfully on port ";
  // The driver now and then finds the port that it picked taken, and gives up.
  for (int tries = 1;; ++tries) {
    driver_.emplace(
        std::vector<std::string>{"chromedriver", "--port=0"},
        ProgramOptions{.environment = {{"HOME", home_.path()}, {"TMPDIR", home_.path()}}});
    if (driver_->awaitOutput(started) && driver_->awaitOutput("\n")) break;
    if (tries == 5)
      throw std::runtime_error("chromedriver did not start: " + driver_->printed().err);
  }
  const std::string& out = driver_->printed().out;
  const int port = std::stoi(out.substr(out.find(started) + started.size()));
  url_ = fmt::format("http://127.0.0.1:{}/session", port);
  url_ += '/' + std::string(textField(command("POST", "", capabilities()), "sessionId"));
}

Browser::~Browser() {
  EXPECT_NO_THROW(command("DELETE", ""));
}

void Browser::open(const std::string& url) {
  command("POST", "/url", JsonObject{{"url", url}});
}

void Browser::reload() {
  command("POST", "/refresh");
}

void Browser::back() {
  command("POST", "/back");
}

void Browser::resize(int width, int height) {
  const JsonObject size{
      {"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}};
  command("POST", "/goog/cdp/execute",
          JsonObject{{"cmd", "Emulation.setDeviceMetricsOverride"}, {"params", size}});
}

void Browser::type(const std::string& selector, std::string_view keys) {
  command("POST", pathOf(selector) + "/value", JsonObject{{"text", keys}});
}

void Browser::click(const std::string& selector) {
  command("POST", pathOf(selector) + "/click");
}

void Browser::doubleClick(const std::string& selector) {
  const JsonObject move{{"type", "pointerMove"}, {"origin", find(selector)}, {"x", 0}, {"y", 0}};
  const JsonObject down{{"type", "pointerDown"}, {"button", 0}};
  const JsonObject up{{"type", "pointerUp"}, {"button", 0}};
  const JsonObject pause{{"type", "pause"}, {"duration", 300}};
  const JsonArray steps{move, down, up, pause, down, up};
  JsonObject body;
  body["actions"].emplace_array().emplace_back(
      JsonObject{{"type", "pointer"}, {"id", "mouse"}, {"actions", steps}});
  command("POST", "/actions", body);
}

Json Browser::evaluate(std::string_view script, JsonArray arguments) {
  JsonObject body{{"script", script}};
  body["args"] = std::move(arguments);
  return command("POST", "/execute/sync", body);
}

std::string Browser::text(const std::string& selector) {
  constexpr std::string_view script =
      "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText).join('\\n')";
  return toText(evaluate(script, JsonArray(1, Json(selector))));
}

bool Browser::comesToSay(const std::string& selector, std::string_view words) {
  return eventually([&] { return text(selector).find(words) != std::string::npos; });
}

std::vector<std::string> Browser::errors() {
  const Json log = command("POST", "/se/log", JsonObject{{"type", "browser"}});
  std::vector<std::string> messages;
  for (const Json& line : log.as_array()) messages.emplace_back(textField(line, "message"));
  return messages;
}

void Browser::photograph(const std::string& name) {
  const auto folder = environmentVariable("MORTISE_SCREENSHOTS");
  if (!folder) return;
  runProgram({"sh", "-c", R"(base64 --decode >"$0")", *folder + '/' + name + ".png"}, {},
             toText(command("GET", "/screenshot")));
}

Json Browser::find(const std::string& selector) {
  return command("POST", "/element", JsonObject{{"using", "css selector"}, {"value", selector}});
}

std::string Browser::pathOf(const std::string& selector) {
  const Json found = find(selector);
  return "/element/" + toText(found.as_object().begin()->value());
}

Json Browser::command(std::string method, const std::string& path, const Json& body) {
  const std::string text = method == "POST" ? writeJson(body) : "";
  const net::Response response =
      net::send({std::move(method), url_ + path, {{"Content-Type", "application/json"}}, text}, {});
  if (response.status != 200) throw std::runtime_error(path + ": " + shorten(response.body, 400));
  return field(parseJson(response.body), "value");
}

}  // namespace mortise::test
