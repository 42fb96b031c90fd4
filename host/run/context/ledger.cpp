#include "run/context/ledger.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::run {
namespace {

using journal::CallState;
using journal::Verdict;

constexpr std::size_t max_deed_bytes = 300;
constexpr std::size_t max_deed_list_bytes = 900;
constexpr std::size_t max_argument_bytes = 60;

std::string inQuotes(const Json& said) {
  return writeJson(Json(shorten(toText(said), max_deed_bytes)));
}

std::string whatBecameOf(const CallState& call) {
  const journal::Result& result = call.result;
  if (call.phase != CallState::Phase::finished || result.unknown) {
    return call.may_have_run ? "may have run" : "was not run";
  }
  if (!result.ran) return "was not run";
  return result.failed ? "ran and failed" : "ran";
}

std::string whatWasDecided(const CallState& call) {
  if (call.waits == 0 || call.phase == CallState::Phase::waiting ||
      call.result.reason == journal::Refusal::superseded) {
    return "";
  }
  const Json& said = call.decision.value;
  switch (call.decision.verdict) {
    case Verdict::approve:
      return "; a person approved it";
    case Verdict::edit:
      return "; a person gave it these arguments";
    case Verdict::answer:
      return "; the user answered " + inQuotes(said);
    case Verdict::deny:
      if (call.decision.expired) return "; nobody approved it in time";
      return "; a person denied it" + (toText(said).empty() ? "" : ": " + inQuotes(said));
    case Verdict::result:
      break;
  }
  return "";
}

std::vector<std::string> resultLines(const model::Step& step, std::size_t argument_bytes) {
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    if (step.results[index].handle == 0) continue;
    const model::ToolCall& call = step.calls[index];
    lines.push_back(fmt::format("{} {}({})", model::handleName(step.results[index].handle),
                                call.name, shorten(call.arguments, argument_bytes)));
  }
  return lines;
}

/// The latest lines that fit, under `title`. Empty if the steps have none.
std::string section(std::string_view title, std::span<const model::Step* const> steps,
                    std::size_t room, const auto& lines_of) {
  std::string text;
  for (const model::Step* step : std::views::reverse(steps)) {
    const std::vector<std::string>& lines = lines_of(*step);
    for (const std::string& line : std::views::reverse(lines)) {
      if (title.size() + text.size() + line.size() > room) {
        return fmt::format("\n{}\n(earlier ones are in result {}){}", title, ledger_handle, text);
      }
      text.insert(0, '\n' + line);
    }
  }
  return text.empty() ? "" : fmt::format("\n{}{}", title, text);
}

}  // namespace

std::vector<std::string> deedsOf(const CallState& call, bool only_reads) {
  if (call.routine) return call.result.deeds;
  const std::string decided = whatWasDecided(call);
  const bool wrote = !only_reads && (call.result.ran || call.may_have_run);
  if (!wrote && decided.empty()) return {};
  return {fmt::format("{}({}) {}{}", call.tool, shorten(writeJson(call.arguments), max_deed_bytes),
                      whatBecameOf(call), decided)};
}

std::string listDeeds(std::span<const std::string> deeds, std::string_view handle) {
  if (deeds.empty()) return "";
  std::string list;
  for (; !deeds.empty() && list.size() + deeds.back().size() < max_deed_list_bytes;
       deeds = deeds.first(deeds.size() - 1)) {
    list.insert(0, '\n' + deeds.back());
  }
  if (!deeds.empty()) {
    list.insert(0, fmt::format("\n({} earlier calls are {}{})", deeds.size(),
                               handle.empty() ? "not shown" : "in result ", handle));
  }
  return "\nWhat it had done by then, which stands:" + list;
}

void addMessage(const std::string& text, model::Transcript& transcript) {
  transcript.addUser(text);
  transcript.addDeed("The user said " + inQuotes(Json(text)));
}

std::string ledgerOf(const model::Transcript& transcript, const model::Trim& trim,
                     std::size_t room) {
  std::vector<const model::Step*> dropped;
  for (std::size_t index = 0; trim.first > 0 && index <= trim.first; ++index)
    dropped.push_back(&transcript.at(index));
  for (std::size_t index = transcript.task() + 1; index < trim.resumed; ++index) {
    dropped.push_back(&transcript.at(index));
  }
  std::string ledger = section("[What was done and decided in them:]", dropped, room * 3 / 4,
                               std::mem_fn(&model::Step::deeds));
  ledger += section("[Their results, which readResult gives:]", dropped,
                    room - std::min(room, ledger.size()),
                    [](const model::Step& step) { return resultLines(step, max_argument_bytes); });
  return std::string(mortise::trim(ledger));
}

std::string wholeLedgerOf(const model::Transcript& transcript) {
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < transcript.size(); ++index) {
    const model::Step& step = transcript.at(index);
    std::ranges::move(resultLines(step, max_deed_bytes), std::back_inserter(lines));
    std::ranges::copy(step.deeds, std::back_inserter(lines));
  }
  return join(lines, "\n");
}

}  // namespace mortise::run
