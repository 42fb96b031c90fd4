// A server that is our child, with a message on each line of its stdin and stdout.
#include <csignal>

#include <poll.h>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "loader/mcp/protocol.hpp"
#include "loader/mcp/transport.hpp"
#include "manifest/secrets/masking.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr Duration time_to_exit{1000};
constexpr std::size_t max_log_line_bytes = 2 * kibibyte;
constexpr std::size_t last_lines_kept = 8;

/// Passes each whole line of `bytes` to `take`, and removes it. The first `seen` bytes are known to
/// hold no line break.
void takeLines(std::string& bytes, std::size_t seen,
               const std::function<void(std::string_view)>& take) {
  std::size_t start = 0;
  for (auto end = bytes.find('\n', seen); end != std::string::npos; end = bytes.find('\n', start)) {
    const std::string_view line = trim(std::string_view(bytes).substr(start, end - start));
    if (!line.empty()) take(line);
    start = end + 1;
  }
  bytes.erase(0, start);
}

/// It has one thread to write and one to read, so that a server that is stuck blocks no caller.
class StdioTransport final : public Transport {
 public:
  StdioTransport(std::string name, const ProcessOptions& options, std::shared_ptr<Inbox> inbox)
      : name_(std::move(name)),
        environment_(options.environment),
        inbox_(std::move(inbox)),
        process_(options),
        writer_(startThread([this] { writeAll(); })),
        reader_(startThread([this] { readAll(); })) {}

  ~StdioTransport() override {
    {
      const std::scoped_lock lock(mutex_);
      ending_ = true;
    }
    queued_.notify_one();
    // The writer now closes the server's stdin, which asks it to exit. Signals follow if it does
    // not.
    for (const int signal : {SIGTERM, SIGKILL}) {
      if (!process_.wait(Cancellation().within(time_to_exit))) process_.signal(signal);
    }
    stopper_.request_stop();
    writer_.join();
    reader_.join();
  }

  void request(const Json& message, net::Headers /*mirrored*/,
               std::stop_token /*abandoned*/) override {
    if (enqueue(message)) return;
    inbox_->fail(integerField(message, "id").value_or(0),
                 McpClientError(Status::transient, "the server does not read its input"));
  }

  void notify(const Json& message) override { enqueue(message); }
  bool cancelsByDisconnect() const override { return false; }
  void setProtocolVersion(std::string_view /*version*/) override {}

  void listen(const Json& subscription) override {
    if (!subscription.is_null()) enqueue(subscription);
  }

 private:
  bool enqueue(const Json& message) {
    const std::scoped_lock lock(mutex_);
    if (unwritten_.size() > max_message_bytes) return false;
    appendJson(unwritten_, message);
    unwritten_ += '\n';
    queued_.notify_one();
    return true;
  }

  /// Waits for bytes to write. Gives an empty string once all are written and the transport is
  /// ending.
  std::string awaitUnwritten() {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, [&] { return !unwritten_.empty() || ending_; });
    return std::exchange(unwritten_, {});
  }

  void writeAll() {
    try {
      std::string bytes = awaitUnwritten();
      while (!bytes.empty() && process_.input().write(bytes, stopped_)) bytes = awaitUnwritten();
    } catch (const std::exception& error) {
      logAt(LogLevel::debug, "{}: writing ended: {}", name_, error.what());
    }
    inbox_->close();
    process_.input().close();
  }

  void readAll() {
    std::string reason;
    try {
      readToEnd();
      const auto exit = process_.wait(stopped_.within(time_to_exit));
      reason = exit ? describe(*exit) : "closed its output";
    } catch (const std::exception& error) {
      reason = error.what();
    }
    log(trim(errors_));
    std::string message = "lost its server, which " + reason;
    if (!last_lines_.empty()) message += ". It last printed:\n" + join(last_lines_, "\n");
    inbox_->close();
    // After `close`, so that no new request can be left waiting.
    inbox_->failAll(McpClientError(Status::lost, message));
  }

  void readToEnd() {
    std::array<pollfd, 2> streams{{{.fd = process_.errors().descriptor(), .events = POLLIN},
                                   {.fd = process_.output().descriptor(), .events = POLLIN}}};
    auto& [errors, output] = streams;
    while (output.fd >= 0 || errors.fd >= 0) {
      if (!awaitAny(streams, stopped_.within(time_to_exit))) {
        // A child of the server may keep the pipes open after it.
        if (stopped_.requested() || output.fd < 0 || process_.exit()) return;
        continue;
      }
      if (errors.revents != 0 && !readErrors()) errors.fd = -1;
      if (output.revents != 0 && !readOutput()) output.fd = -1;
      if (output.fd < 0) inbox_->close();
    }
  }

  bool readOutput() {
    const std::size_t seen = output_.size();
    if (seen > max_message_bytes) {
      throw Error(ErrorKind::plugin, "sent a message of over {}", formatSize(max_message_bytes));
    }
    const bool open = process_.output().read(output_, stopped_);
    if (!open) output_ += '\n';
    takeLines(output_, seen, [this](std::string_view line) {
      auto message = tryParseJson(line, JsonRules::lenient);
      if (!message || !message->is_object()) {
        log(line);  // many servers print a banner
      } else if (const auto response = inbox_->receive(std::move(*message))) {
        enqueue(*response);
      }
    });
    return open;
  }

  bool readErrors() {
    const std::size_t seen = errors_.size();
    const bool open = process_.errors().read(errors_, stopped_);
    takeLines(errors_, seen, [this](std::string_view line) { log(line); });
    // An endless line must not fill memory, and only its start would be logged.
    if (errors_.size() > mebibyte) errors_.resize(max_log_line_bytes);
    return open;
  }

  void log(std::string_view line) {
    if (line.empty()) return;
    const std::string safe =
        manifest::withoutSecrets(std::string(line), manifest::secretsAmong(environment_));
    logAt(LogLevel::info, "{}: {}", name_, shorten(safe, max_log_line_bytes));
    if (last_lines_.size() == last_lines_kept) last_lines_.erase(last_lines_.begin());
    last_lines_.push_back("  " + shorten(safe, 200));
  }

  std::string name_;
  NamedValues environment_;
  std::shared_ptr<Inbox> inbox_;
  Process process_;
  std::stop_source stopper_;
  Cancellation stopped_{stopper_.get_token()};

  std::mutex mutex_;
  std::condition_variable queued_;
  std::string unwritten_;  // guarded by mutex_
  bool ending_ = false;    // guarded by mutex_

  // Used only by the reader's thread.
  std::string output_;
  std::string errors_;
  std::vector<std::string> last_lines_;

  std::thread writer_;
  std::thread reader_;
};

}  // namespace

std::unique_ptr<Transport> overStdio(std::string name, ProcessOptions options,
                                     std::shared_ptr<Inbox> inbox) {
  options.input = options.output = options.errors = Joint::pipe;
  return std::make_unique<StdioTransport>(std::move(name), options, std::move(inbox));
}

}  // namespace mortise::loader::mcp
