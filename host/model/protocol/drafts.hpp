#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace mortise::model {

/// Passes on a growing text, holding back what is not part of the answer.
class Drafts {
 public:
  enum class Source {
    plain,       ///< all of the text is the answer
    prose,       ///< calls may follow it
    whole_only,  ///< it is known only at the end
  };
  using Receiver = std::function<void(std::string_view text)>;

  /// If `receiver` is empty, nothing is done. It must outlive the drafts.
  Drafts(const Receiver& receiver, Source source) : receiver_(receiver), source_(source) {}

  bool wanted() const { return receiver_ && source_ != Source::whole_only; }

  /// `text` is all of the reply so far.
  void update(std::string_view text);

  /// Passes on what is left of the reply's text.
  void finish(std::string_view text);

 private:
  void sendProse(std::string_view unsent);
  void send(std::string_view more);

  const Receiver& receiver_;
  Source source_;
  std::string sent_;
};

}  // namespace mortise::model
