#include "served.hpp"

#include <arpa/inet.h>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "net/sse.hpp"
#include "serve/routes/routes.hpp"
#include "serve/routes/shapes.hpp"
#include "support/forwarding_store.hpp"
#include "types/validate/validate.hpp"

namespace mortise::test {
namespace {

using namespace store;

class FaultyClaim final : public Claim {
 public:
  FaultyClaim(std::unique_ptr<Claim> real, StoreFaults& faults)
      : real_(std::move(real)), cancelled_(real_->cancelRequested()), faults_(faults) {}

  void append(std::span<const Entry> entries, Durability durability,
              std::span<const Charge> charges) override {
    if (faults_.fail_append.exchange(false)) throw Error(ErrorKind::store, "the disk is full");
    if (faults_.lose_claim.exchange(false)) real_.reset();
    held().append(entries, durability, charges);
  }
  void release(Status status, const std::string& outcome, const Parting& parting) override {
    held().release(status, outcome, parting);
  }
  std::size_t postCount() const override { return real_->postCount(); }
  std::stop_token cancelRequested() const override { return cancelled_; }

 private:
  Claim& held() const {
    if (faults_.away) throw Error(ErrorKind::store, "db.internal is away");
    if (!real_) throw Error(ErrorKind::conflict, "the claim was lost");
    return *real_;
  }

  std::unique_ptr<Claim> real_;
  std::stop_token cancelled_;
  StoreFaults& faults_;
};

class FaultyStore final : public ForwardingStore {
 public:
  FaultyStore(std::unique_ptr<Store> real, StoreFaults& faults)
      : real_(std::move(real)), faults_(faults) {}

  std::unique_ptr<Claim> create(const NewRun& run, std::span<const Charge> charges) override {
    return std::make_unique<FaultyClaim>(real().create(run, charges), faults_);
  }
  std::unique_ptr<Claim> claim(const RunRecord& seen, std::span<const Entry> entries) override {
    return std::make_unique<FaultyClaim>(real().claim(seen, entries), faults_);
  }

 private:
  Store& real() const override {
    if (faults_.away) throw Error(ErrorKind::store, "db.internal is away");
    return *real_;
  }

  std::unique_ptr<Store> real_;
  StoreFaults& faults_;
};

/// The shape that the API declares for a route's answer, or none.
std::string_view declaredAnswer(std::string_view method, const std::string& target) {
  const std::vector<std::string_view> steps = split(split(target, '?').front(), '/');
  for (const serve::Route& route : serve::routes()) {
    const auto fits = [](std::string_view wanted, std::string_view step) {
      return wanted == "{id}" || wanted == step;
    };
    if (route.method == method && std::ranges::equal(split(route.path, '/'), steps, fits)) {
      return route.form.answer;
    }
  }
  return {};
}

}  // namespace

std::vector<SentEvent> Answer::events() const {
  std::vector<SentEvent> all;
  net::EventStream().feed(text, [&](const net::Event& event) {
    all.push_back({std::string(event.name), std::string(event.id),
                   tryParseJson(event.data).value_or(Json(event.data))});
  });
  return all;
}

void PrintTo(const Answer& answer, std::ostream* out) {
  *out << answer.status << ' ' << answer.text;
}

testing::Matcher<const Answer&> isError(int status, const std::string& words) {
  return testing::AllOf(testing::Field(&Answer::status, status),
                        testing::Property(&Answer::message, says(words)));
}

void Served::serve() {
  service.reset();
  const manifest::AgentSource& source = agent()->manifest().source;
  settings.agents = {source.name};
  settings.overrides = source.overrides;
  service.emplace(settings,
                  std::make_shared<FaultyStore>(openStore(folder.path() / "store.db"), faults));
  url = service->url();
}

Program& Served::spawn(const std::vector<std::string>& flags) {
  const manifest::AgentSource& source = agent()->manifest().source;
  std::vector<std::string> command{buildDir() / "bin/mortise", "serve", source.name,
                                   "--listen=127.0.0.1:0"};
  for (const std::string& override : source.overrides) command.push_back("--set=" + override);
  command.insert(command.end(), flags.begin(), flags.end());
  process.emplace(command, program);
  EXPECT_TRUE(process->awaitOutput("\n")) << process->printed().err;
  url = trim(process->printed().out);
  return *process;
}

Answer Served::get(const std::string& path, const net::Headers& headers) {
  return ask("GET", path, "", headers);
}

Answer Served::post(const std::string& path, std::string_view body, const net::Headers& headers) {
  return ask("POST", path, body, headers);
}

Answer Served::ask(std::string method, const std::string& path, std::string_view body,
                   const net::Headers& headers) {
  if (url.empty()) serve();
  const net::Request sent{std::move(method), url + path, headers, body};
  net::Response response = net::send(sent, {});
  Answer answer{response.status, std::move(response.headers), std::move(response.body)};
  if (net::findHeader(answer.headers, "Content-Type") != "application/json") return answer;
  answer.json = parseJson(answer.text);
  const std::string_view shape =
      answer.status < 400 ? declaredAnswer(sent.method, path) : "Problem";
  if (!shape.empty() && path != "/mcp") {
    EXPECT_EQ(types::describe(types::validate(serve::shapeNamed(shape), answer.json)), "") << path;
  }
  return answer;
}

std::string Served::begin(std::string_view body, const net::Headers& headers) {
  const Answer answer = post("/v1/runs", body, headers);
  EXPECT_LT(answer.status, 300) << answer.text;
  return "/v1/runs/" + answer["run"];
}

bool Served::reaches(const std::string& path, std::string_view status) {
  return eventually([&] { return get(path)["status"] == status; });
}

Descriptor Served::connect(std::string_view bytes) {
  if (url.empty()) serve();
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const auto port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            0);
  EXPECT_TRUE(writeAll(socket.get(), bytes));
  return socket;
}

std::string readToEnd(const Descriptor& socket) {
  std::string text;
  std::string block(4096, '\0');
  for (ssize_t count = 0; (count = read(socket.get(), block.data(), block.size())) > 0;) {
    text.append(block, 0, static_cast<std::size_t>(count));
  }
  return text;
}

ModelReply heldUntil(std::atomic<bool>& released, ModelReply reply) {
  return [&released, reply = std::move(reply)](const ModelRequest& request, HttpResponder& out) {
    while (!released && out.pause(Duration(5))) {
    }
    if (released) reply(request, out);
  };
}

}  // namespace mortise::test
