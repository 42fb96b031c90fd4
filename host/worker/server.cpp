#include "worker/server.hpp"

#include <cstdio>
#include <thread>

#include "base/error.hpp"
#include "loader/library.hpp"
#include "loader/worker/channel.hpp"

namespace mortise::worker {
namespace {

using loader::Channel;
using loader::Outcome;
using loader::Status;

/// The host's services, over a channel. Requests from several threads take turns.
class RemoteServices final : public loader::Services {
 public:
  explicit RemoteServices(Channel& channel) : channel_(channel) {}

  Outcome request(std::string_view operation, const Json& input) override {
    const std::scoped_lock lock(mutex_);
    auto answer =
        channel_.send(operation, writeJson(input), {}) ? channel_.receive({}) : std::nullopt;
    Outcome* outcome = answer ? std::get_if<Outcome>(&*answer) : nullptr;
    return outcome ? std::move(*outcome) : Outcome::failure(Status::failed, "it was cancelled");
  }

  bool cancelled() const override { return channel_.peerHasShutDown(); }

 private:
  Channel& channel_;
  std::mutex mutex_;
};

class Server {
 public:
  explicit Server(const std::filesystem::path& file) {
    try {
      library_.emplace(file);
    } catch (const Error& error) {
      greeting_ = Outcome::failure(Status::failed, error.what());
    }
  }

  // The channels' threads are detached and use this object, so wait for them all.
  ~Server() {
    std::unique_lock lock(mutex_);
    closed_.wait(lock, [&] { return open_channels_ == 0; });
  }

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Serves a new channel on a thread of its own.
  void adopt(Channel accepted) {
    const auto channel = std::make_shared<Channel>(std::move(accepted));
    const std::scoped_lock lock(mutex_);
    try {
      std::thread([this, channel] { serve(*channel); }).detach();
      ++open_channels_;
    } catch (const std::system_error&) {
      channel->send(Outcome::failure(Status::failed, "its worker has no room for another call"),
                    {});
    }
  }

 private:
  void serve(Channel& channel) {
    RemoteServices services(channel);
    channel.send(greeting_, {});
    while (const auto message = channel.receive({})) {
      const Outcome outcome = perform(std::get<loader::Request>(*message), services);
      std::fflush(stdout);  // or what the plugin printed is lost if the worker is killed
      channel.send(outcome, {});
    }
    const std::scoped_lock lock(mutex_);
    --open_channels_;
    closed_.notify_one();
  }

  /// The host sends `create` once, and no operation of an instance until it has succeeded.
  Outcome perform(const loader::Request& request, loader::Services& services) {
    const auto& [operation, json] = request;
    if (operation == "describe" || operation == "check") {
      return library_->invoke(operation, json, services);
    }
    if (operation != "create") return instance().invoke(operation, json, services);
    try {
      auto created = library_->create(json, services);
      const std::scoped_lock lock(mutex_);
      instance_ = std::move(created);
      return {};
    } catch (const Error& error) {
      return Outcome::failure(Status::failed, error.what());
    }
  }

  loader::Plugin& instance() {
    const std::scoped_lock lock(mutex_);
    return *instance_;
  }

  Outcome greeting_;  // the first message on each channel: ok, or why the library did not load
  std::optional<loader::Library> library_;

  std::mutex mutex_;
  std::condition_variable closed_;
  std::unique_ptr<loader::Plugin> instance_;  // guarded by mutex_, as is the count
  std::size_t open_channels_ = 0;
};

}  // namespace

void serveLibrary(const std::filesystem::path& file, int socket) {
  Server server(file);
  while (auto channel = Channel::accept(socket)) server.adopt(std::move(*channel));
}

}  // namespace mortise::worker
