#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/memo.hpp"
#include "model/reply.hpp"
#include "model/transcript/step.hpp"

namespace mortise::model {

/// A conversation with a model, in no API's form. A copy is a fork, and shares the messages so far.
/// Each message is encoded once, so a step costs what it added. One thread at a time may use a
/// transcript; its forks may be used on others.
///
/// Whatever is added, a strict server accepts the request that is made from it: even a call that
/// never got its result, or whose name or arguments are broken.
class Transcript {
 public:
  explicit Transcript(std::string instructions = {});

  /// A user message that is never trimmed away. What came before it is earlier conversation.
  void addTask(std::string text);

  /// After a tool's result, the text joins that result.
  void addUser(std::string text);

  void addAssistant(std::string text);
  void add(const Reply& reply);

  /// Results come in the order of their calls. One that no call waits for becomes a user's text.
  void addResult(const ToolCall& call, std::string text, bool failed,
                 std::vector<Image> images = {});

  // The rest is for making requests.

  struct Entry {
    Step step;
    Memo<StepForm> encodings;
  };

  /// What the latest request had of the steps that can no longer change, so that the next one need
  /// look only at those added since. It holds while the first four fields are the same.
  struct Settled {
    StepForm form;
    std::string origin;
    Trim trim;
    std::size_t task = 0;

    std::size_t count = 0;
    std::vector<std::string_view> encodings;  ///< into the entries, which forks share
    std::optional<std::size_t> image_surplus;
  };
  Settled& settled() const { return settled_; }

  /// As they stand inside a JSON string.
  std::string_view escapedInstructions() const { return *instructions_; }

  /// Of steps. There is always one.
  std::size_t size() const { return closed_.size() + 1; }
  const Entry& at(std::size_t index) const {
    return index < closed_.size() ? *closed_[index] : open_;
  }

  /// The step that holds the latest task, or else the first.
  std::size_t task() const { return task_; }
  const Trim& trim() const { return trim_; }
  bool hasCalls() const { return !id_hashes_.empty(); }

  /// Replaces each id that is missing, malformed or already in use.
  void assignIds(std::span<ToolCall> calls) const;

 private:
  Step& changeOpenStep();
  void beginStep(Step step);

  std::shared_ptr<const std::string> instructions_;
  std::vector<std::shared_ptr<const Entry>> closed_;
  Entry open_;                          // the latest step, which may still grow
  std::vector<std::string> open_ids_;   // of its calls, as the caller knows them
  std::vector<std::size_t> id_hashes_;  // of all calls; unlike a set, it costs a fork one copy
  std::size_t task_ = 0;
  Trim trim_;
  mutable Settled settled_;
};

}  // namespace mortise::model
