// The gate's use of handles.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "run/context/excerpt.hpp"
#include "run/context/ledger.hpp"
#include "run/gate/gate.hpp"

namespace mortise::run {

CallOutcome Gate::readResult(const Call& call) const {
  const Json& arguments = call.state.arguments;
  const std::string_view id = textField(arguments, "id");
  const std::optional<StoredText> source = run_.handles().find(id, bindings_.agent()->route());
  std::optional<std::string> text = source ? run_.handles().read(*source) : std::nullopt;
  if (id == ledger_handle && call.request->transcript)
    text = wholeLedgerOf(*call.request->transcript);
  if (!text) {
    return CallOutcome::failed(
        Ran::yes, fmt::format("there is no result {}. The result {} lists those that there are.",
                              writeJson(Json(id)), ledger_handle));
  }
  const std::string_view wanted = textField(arguments, "find");
  const auto offset =
      static_cast<std::size_t>(std::min(numberField(arguments, "offset").value_or(0), 1e15));
  const std::size_t most = shownBytes(*bindings_.agent());
  CallOutcome outcome{.ran = Ran::yes,
                      .exposed_by = source ? source->exposed_by : std::vector<std::string>()};
  if (!wanted.empty()) {
    outcome.value = passagesAround(*text, wanted, offset, most);
  } else if (call.author == Author::strategy) {  // a program gets whole values
    replaceValue(*bindings_.agent(), outcome, Json(text->substr(cutUtf8(*text, offset).size())));
  } else {
    outcome.value = partFrom(*text, offset, most);
  }
  return outcome;
}

/// A strategy's own call gets the whole value, which the journal has only in a blob.
void Gate::restoreValue(Call& call) const {
  journal::Result& result = call.state.result;
  if (call.author != Author::strategy || !result.cut || result.handle == 0) return;
  const auto text = run_.store().blob(run_.handle()->id(), model::handleName(result.handle));
  if (text) result.value = result.cut_json ? parseJson(*text) : Json(*text);
}

}  // namespace mortise::run
