#include "api/program_callbacks.hpp"

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/basic_services.hpp"
#include "manifest/declared_tool.hpp"
#include "manifest/embedding.hpp"
#include "model/client/scripted.hpp"
#include "net/http.hpp"

namespace mortise::api {
namespace {

using loader::Outcome;

/// Lets an Instance, which owns its plugin, use one that is shared.
class Forwarder final : public loader::Plugin {
 public:
  explicit Forwarder(Callback target) : target_(std::move(target)) {}

  Outcome invoke(std::string_view operation, std::string_view json,
                 loader::Services& services) override {
    // A callback that ignores `operation` would mistake the notice `ended` for a tool call.
    if (operation == "ended") return Outcome::failure(loader::Status::unsupported, {});
    return target_->invoke(operation, json, services);
  }

 private:
  Callback target_;
};

std::shared_ptr<loader::Instance> instanceOf(Callback callback, bool concurrent) {
  return std::make_shared<loader::Instance>(std::string(manifest::embedder_name),
                                            std::make_unique<Forwarder>(std::move(callback)),
                                            concurrent);
}

class ModelServices final : public loader::BasicServices {
 public:
  ModelServices(std::string name, const model::LocalRequest& asked, Cancellation cancellation)
      : BasicServices(std::move(name)),
        context_{{"run", asked.run}, {"purpose", asked.purpose}},
        cancellation_(std::move(cancellation)) {}

  Outcome request(std::string_view operation, const Json& input) override {
    if (operation == "context") return Outcome::ofJson(context_);
    return BasicServices::request(operation, input);
  }

  bool cancelled() const override { return cancellation_.requested(); }

 private:
  JsonObject context_;
  Cancellation cancellation_;
};

/// A model may answer with text, with `{text?, calls?}`, or with a whole response.
std::string responseOf(const Outcome& outcome) {
  const Json reply = outcome.json();
  if (!reply.is_object()) {
    return model::chatResponseOf(
        JsonObject{{"text", reply.is_string() ? toText(reply) : outcome.text()}});
  }
  const bool brief = findField(reply, "text") || findField(reply, "calls");
  return brief ? model::chatResponseOf(reply) : outcome.text();
}

/// The call has a pooled thread, as a tool's has, so that a run need not wait for one that hangs.
std::string askModel(loader::Instance& instance, const model::LocalRequest& request,
                     const Cancellation& outer) {
  loader::CallPermit permit =
      instance.acquirePermit({.timeout = request.timeout, .patience = Duration::max()}, outer);
  if (!permit) throw net::TransferError("it is still busy with another request", true);
  const Cancellation cancellation = outer.within(request.timeout);
  const Outcome outcome = instance.call(
      std::move(permit), request.path == "/embeddings" ? "embed" : "complete",
      std::string(request.body),
      std::make_shared<ModelServices>(instance.name(), request, cancellation), cancellation);
  if (outcome.ok()) return responseOf(outcome);
  outer.check();
  if (cancellation.requested()) {
    throw net::TransferError("it gave no reply in " + formatDuration(request.timeout), true);
  }
  throw net::TransferError(outcome.text(), outcome.status == loader::Status::transient);
}

}  // namespace

/// Passes each call to the callback of its tool.
class ProgramCallbacks::SharedTools final : public loader::Plugin {
 public:
  void add(const std::string& name, Callback callback) {
    const std::scoped_lock lock(mutex_);
    callbacks_.emplace(name, std::move(callback));
  }

  Outcome invoke(std::string_view operation, std::string_view json,
                 loader::Services& services) override {
    const std::string name(textField(parseJson(json, JsonRules::lenient), "tool"));
    std::unique_lock lock(mutex_);
    loader::Plugin& callback = *callbacks_.at(name);
    lock.unlock();
    return callback.invoke(operation, json, services);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Callback> callbacks_;  // guarded by mutex_; none is ever removed
};

ProgramCallbacks::ProgramCallbacks()
    : shared_tools_(std::make_shared<SharedTools>()),
      shared_instance_(instanceOf(shared_tools_, false)) {}

void ProgramCallbacks::addTool(const Json& input, Callback callback) {
  agent::Embedder::Tool tool{.declaration = manifest::readDeclaredTool(input)};
  const std::string name = tool.declaration.signature.name;
  if (tool.declaration.external == (callback != nullptr)) {
    throw Error(ErrorKind::usage, "{} needs either a callback or `external`, and not both", name);
  }

  tool.declaration.validates &= callback != nullptr;

  const std::scoped_lock lock(mutex_);
  for (const agent::Embedder::Tool& known : embedder_.tools) {
    if (known.declaration.signature.name != name) continue;
    throw Error(ErrorKind::conflict, "the host already has a tool named {}", name);
  }
  if (callback && flagField(input, "concurrent")) {
    tool.instance = instanceOf(std::move(callback), true);
  } else if (callback) {
    shared_tools_->add(name, std::move(callback));
    tool.instance = shared_instance_;
  }
  embedder_.tools.push_back(std::move(tool));
}

void ProgramCallbacks::addModel(const Json& input, Callback callback) {
  const std::string name(textField(input, "name"));
  if (!callback) throw Error(ErrorKind::usage, "the model {} needs a callback", name);
  model::Transport transport =
      [instance = instanceOf(std::move(callback), flagField(input, "concurrent"))](
          const model::LocalRequest& request, const Cancellation& cancellation) {
        return askModel(*instance, request, cancellation);
      };

  const std::scoped_lock lock(mutex_);
  if (!embedder_.models.try_emplace(name, std::move(transport)).second) {
    throw Error(ErrorKind::conflict, "the host already has a model named {}", name);
  }
}

void ProgramCallbacks::addPolicy(const Json& input, Callback callback) {
  const std::string name(textField(input, "name"));
  if (!callback) throw Error(ErrorKind::usage, "the policy {} needs a callback", name);
  agent::Policy policy{name, instanceOf(std::move(callback), flagField(input, "concurrent"))};
  if (findField(input, "sees"))
    policy.declared.sees = manifest::stagesNamed(arrayField(input, "sees"));
  if (const auto timeout = integerField(input, "timeout_ms"))
    policy.declared.timeout = Duration(*timeout);
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(embedder_.policies, name, &agent::Policy::name) > 0) {
    throw Error(ErrorKind::conflict, "the host already has a policy named {}", name);
  }
  embedder_.policies.push_back(std::move(policy));
}

std::shared_ptr<const agent::Embedder> ProgramCallbacks::current(Callback output_checks) const {
  const std::scoped_lock lock(mutex_);
  auto embedder = std::make_shared<agent::Embedder>(embedder_);
  if (output_checks) embedder->output_checks = instanceOf(std::move(output_checks), true);
  return embedder;
}

}  // namespace mortise::api
