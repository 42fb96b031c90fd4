#include "mcp/stdio.hpp"

#include <future>
#include <list>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"

namespace mortise::mcp {
namespace {

constexpr Duration time_to_finish = std::chrono::seconds(5);

/// The calls of a session that are under way. The destructor gives them `time_to_finish`, then
/// cancels the rest and waits for them.
class Calls {
 public:
  explicit Calls(Session& session) : session_(session) {}
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;

  ~Calls() {
    session_.endInput();
    const auto deadline = Clock::now() + time_to_finish;
    for (const auto& call : calls_) call.wait_until(deadline);
    session_.close();
    for (const auto& call : calls_) call.wait();
  }

  void start(std::function<void()> work) {
    calls_.remove_if([](const std::future<void>& call) {
      return call.wait_for(Duration::zero()) == std::future_status::ready;
    });
    const auto task = std::make_shared<std::packaged_task<void()>>(std::move(work));
    std::future<void> done = task->get_future();
    runInBackground([task] { (*task)(); });
    calls_.push_back(std::move(done));
  }

 private:
  Session& session_;
  std::list<std::future<void>> calls_;
};

}  // namespace

void serveLines(Session& session, const Lines& lines) {
  std::mutex writing;
  const Send send = [&](const Json& message) {
    const std::string line = writeJson(message);
    std::unique_lock lock(writing);
    const bool written = lines.write(line);
    lock.unlock();
    if (!written) session.close();
  };
  Calls calls(session);
  while (const auto line = lines.read()) {
    if (trim(*line).empty()) continue;
    Reception reception = session.receive({.text = *line, .send = send});
    if (reception.response) send(*reception.response);
    if (!reception.work) continue;
    calls.start([&send, work = std::move(reception.work)] {
      if (const auto response = work()) send(*response);
    });
  }
}

}  // namespace mortise::mcp
