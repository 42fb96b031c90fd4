#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "model/toolset.hpp"
#include "model/transcript/step.hpp"

namespace mortise::model {

/// Callbacks for a reply as it is written. They are called on the thread that called `complete`.
struct Listener {
  /// More of Reply::text. Reasoning and the protocols' markup are held back.
  std::function<void(std::string_view text)> draft;

  /// The text so far is void, and the request will be sent again.
  std::function<void(std::string_view reason, Duration wait)> retry;
};

struct Request {
  const Toolset* tools = nullptr;
  bool tools_off = false;  ///< the model must answer now, although it has been using `tools`

  /// Whether a tool changes nothing. If this is empty, any of them may change something.
  std::function<bool(std::string_view tool)> only_reads;

  /// The answer's type. The server is asked to force it unless tools are on offer; the caller
  /// tells the model about it, and validates Reply::text.
  const types::Type* type = nullptr;

  std::optional<double> temperature;  ///< overrules the manifest's
  std::vector<std::string> stop;
  bool repair = true;  ///< whether to take calls that the server left in the text
  Listener listener;
  std::string_view purpose;  ///< for the header X-Mortise-Purpose, if it is no step of the task

  /// In place of `tools`, once the request leaves out something that has a handle.
  std::function<const Toolset*()> tools_with_reader;

  /// Is called before steps are dropped, to set the summary and the ledger of `next`. Together they
  /// may take `room` bytes, in a window of `window` bytes.
  std::function<void(const Trim& last, Trim& next, std::size_t room, std::size_t window)> recap;

  std::string_view run;  ///< its id, which only a model in this process is told

  bool onlyReads(std::string_view tool) const {
    return only_reads && only_reads(withoutNamespace(tool));
  }
};

}  // namespace mortise::model
