#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/reply.hpp"
#include "model/transcript/step.hpp"

namespace mortise::model {

/// A conversation with a model, in no API's form. A copy is a fork, and shares the steps so far.
/// One thread at a time may use a transcript; its forks may be used on others.
///
/// Whatever is added, a strict server accepts the request that is made from it: even a call that
/// never got its result, or whose name or arguments are broken.
class Transcript {
 public:
  explicit Transcript(std::string instructions = {});

  /// A user message that is never trimmed away. What came before it is earlier conversation.
  void addTask(std::string text);

  void addUser(std::string text);

  void addUser(const Content& content);

  /// Something in it has a handle, beside its results. `is_cut` if the model is shown only a part.
  void noteHandle(bool is_cut);

  /// Adds to the `deeds` of the latest step.
  void addDeed(std::string line) { changeOpenStep().deeds.push_back(std::move(line)); }

  /// Drops what `trim` does, and frees those steps' texts. Their calls and deeds stay.
  void setTrim(Trim trim);

  void addAssistant(std::string text);
  void add(const Reply& reply);

  /// Results come in the order of their calls. One that no call waits for becomes a user's text.
  void addResult(const ToolCall& call, ToolResult result);

  // The rest is for making requests.

  const std::string& instructions() const { return *instructions_; }

  /// The number of steps, which is at least 1.
  std::size_t size() const { return steps_.size(); }
  const Step& at(std::size_t index) const { return *steps_[index]; }

  /// A step never changes while it is shared, so its address can stand for its content.
  std::shared_ptr<const Step> share(std::size_t index) const { return steps_[index]; }

  /// The step that holds the latest task, or else the first.
  std::size_t task() const { return task_; }
  const Trim& trim() const { return trim_; }
  bool hasCalls() const { return !id_hashes_.empty(); }

  /// Whether a request with this trim leaves out something that can be read by its handle.
  bool showsHandles(const Trim& trim) const;

  /// Replaces each id that is missing, malformed or already in use.
  void assignIds(std::span<ToolCall> calls) const;

 private:
  Step& changeOpenStep();
  void beginStep(Step step);
  void release(std::size_t from, std::size_t to);

  std::shared_ptr<const std::string> instructions_;
  std::vector<std::shared_ptr<Step>> steps_{std::make_shared<Step>()};  // only the last may grow
  std::vector<std::string> open_ids_;   // of the last step's calls, as the caller knows them
  std::vector<std::size_t> id_hashes_;  // of all calls; unlike a set, it costs a fork one copy
  std::size_t task_ = 0;
  Trim trim_;
  bool has_handles_ = false;
  bool has_cuts_ = false;
};

}  // namespace mortise::model
