#pragma once

#include <forward_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "model/apis/quirks.hpp"
#include "model/transcript/transcript.hpp"

namespace mortise::model {

class Api;

/// All that decides how a step is encoded.
struct StepForm {
  const Api* api = nullptr;
  Protocol protocol = Protocol::native;
  Quirks quirks;
  bool with_provider = false;    ///< it goes to the server that its reply came from
  bool opening = false;          ///< it comes first, so its reply and results are left out
  bool after_gap = false;        ///< the conversation before it was dropped
  bool before_gap = false;       ///< the steps after it were dropped
  std::size_t result_bytes = 0;  ///< if not 0, longer results are cut to this, and lose images

  std::string recap;  ///< what stands for the steps that were dropped, if it is told here

  bool operator==(const StepForm&) const = default;
};

struct EncodedStep {
  StepForm form;
  std::string json;

  /// Set if it shows images: their bytes, less those of a text that costs as many tokens.
  std::optional<std::size_t> image_surplus;
};

/// The steps that a trim leaves, ready to be joined into a request.
struct EncodedHistory {
  StepForm form;
  std::string origin;  ///< of the server that it is for
  Trim trim;
  std::size_t task = 0;

  std::size_t count = 0;             ///< of the transcript's steps that it covers
  std::shared_ptr<const Step> last;  ///< of those; a transcript that shares it shares all before
  std::vector<std::string_view> steps;
  std::optional<std::size_t> image_surplus;  ///< as in EncodedStep, of them all
};

/// The steps that one model has been sent in one run. Each is encoded once, so a request costs what
/// it added. Any number of threads may use it.
class StepCache {
 public:
  using Encode = EncodedStep (*)(const Step&, const StepForm&);

  /// What it gives lives as long as a transcript has the step.
  const EncodedStep& get(const Transcript& transcript, std::size_t index, const StepForm& form,
                         Encode encode) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() > 2 * size_after_sweep_) sweep();
    Entry& entry = entries_[&transcript.at(index)];
    for (const EncodedStep& known : entry.encodings) {
      if (known.form == form) return known;
    }
    entry.step = transcript.share(index);
    return entry.encodings.emplace_front(encode(*entry.step, form));
  }

  /// Swaps `history` with the one that was left here last, which the next request mostly extends.
  void swapLatest(EncodedHistory& history) {
    const std::scoped_lock lock(mutex_);
    std::swap(history, latest_);
  }

 private:
  struct Entry {
    std::shared_ptr<const Step> step;  // keeps the step as it is, and its address from reuse
    std::forward_list<EncodedStep> encodings;
  };

  /// Drops the steps that no transcript has any more.
  void sweep() {
    std::erase_if(entries_, [](const auto& known) { return known.second.step.use_count() <= 1; });
    size_after_sweep_ = entries_.size() + 8;
  }

  std::mutex mutex_;  // guards all below
  std::unordered_map<const Step*, Entry> entries_;
  std::size_t size_after_sweep_ = 8;
  EncodedHistory latest_;
};

}  // namespace mortise::model
