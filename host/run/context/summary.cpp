#include "run/context/summary.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "run/context/ledger.hpp"
#include "run/messages.hpp"
#include "run/policy/quotas.hpp"

namespace mortise::run {
namespace {

constexpr std::string_view summary_role = "summary";

/// Past this, long results are cut for the summary too. Their handles still reach all of them.
constexpr std::size_t max_requests = 8;
constexpr std::size_t least_part_bytes = 200;
constexpr std::size_t max_summary_bytes = 8 * kibibyte;
constexpr std::size_t max_task_bytes = 2000;

}  // namespace

void Summariser::recap(const std::string& role, const model::Trim& last, model::Trim& next,
                       std::size_t room, std::size_t window) {
  const std::string chosen(agent_.findModel(summary_role) ? summary_role : role);
  const model::Model& model = *agent_.findModel(chosen);
  if (const auto tokens = chosen == role ? std::nullopt : model.window(run_.cancellation())) {
    window = static_cast<std::size_t>(*tokens) * model::cautious_bytes_per_token;
  }
  const std::size_t bytes = std::min({room / 2, window / 6, max_summary_bytes});
  next.summary = last.summary;
  // A script's replies are written for the steps of the task.
  const bool can_summarise = model.settings().api != manifest::Api::scripted;
  for (const Chunk& chunk :
       can_summarise ? chunksOf(last, next, window / 2) : std::vector<Chunk>()) {
    const journal::Summary made = summarise(chosen, chunk, next.summary, bytes);
    if (!made.error.empty()) break;
    next.summary = made.text;
  }
  next.summary = shorten(next.summary, bytes);
  next.ledger = ledgerOf(transcript_, next, room - next.summary.size());
}

std::vector<Summariser::Chunk> Summariser::chunksOf(const model::Trim& last,
                                                    const model::Trim& next,
                                                    std::size_t chunk_bytes) const {
  std::vector<std::size_t> dropped;
  for (std::size_t index = last.first + 1; index <= next.first; ++index) dropped.push_back(index);
  for (std::size_t index = std::max(last.resumed, transcript_.task() + 1); index < next.resumed;
       ++index) {
    dropped.push_back(index);
  }
  for (std::size_t part_bytes = chunk_bytes;; part_bytes = part_bytes * 2 / 3) {
    std::vector<Chunk> chunks;
    for (const std::size_t index : dropped) {
      const std::string text = shorten(textOf(index, part_bytes), chunk_bytes);
      if (chunks.empty() || chunks.back().text.size() + text.size() > chunk_bytes) {
        if (chunks.size() > max_requests && part_bytes > least_part_bytes) break;
        chunks.push_back({.from = index});
      }
      chunks.back().text += text;
      chunks.back().to = index + 1;
    }
    if (chunks.size() <= max_requests || part_bytes <= least_part_bytes) return chunks;
  }
}

/// What goes out of sight with a step. In an earlier turn, that starts with the words before it.
std::string Summariser::textOf(std::size_t index, std::size_t part_bytes) const {
  std::string text;
  const auto add = [&](std::string_view speaker, std::string_view words) {
    if (!words.empty()) text += fmt::format("{}: {}\n", speaker, shorten(words, part_bytes));
  };
  const bool is_earlier_turn = index <= transcript_.task();
  if (is_earlier_turn) add("User", transcript_.at(index - 1).user.text());
  const model::Step& step = transcript_.at(index);
  add("Assistant", step.text);
  for (std::size_t call = 0; call < step.results.size(); ++call) {
    add("Call of " + step.calls[call].name, step.calls[call].arguments);
    add("Result", step.results[call].content.text());
  }
  if (!is_earlier_turn) add("User", step.user.text());
  return text;
}

journal::Summary Summariser::summarise(const std::string& role, const Chunk& chunk,
                                       const std::string& before, std::size_t bytes) {
  for (const journal::Summary& known : known_) {
    if (known.from == chunk.from && known.to == chunk.to) return known;
  }
  run_.goLive(key_, "a summary");
  // Later turns start with a summary of earlier ones, so it must not be fitted to this turn's task.
  const bool of_earlier_turns = chunk.to <= transcript_.task() + 1;
  const std::string task = of_earlier_turns ? "" : transcript_.at(transcript_.task()).user.text();
  model::Transcript request(messages::summaryInstructions());
  request.addTask(messages::askForSummary(shorten(task, std::min(bytes, max_task_bytes)),
                                          shorten(before, bytes), chunk.text, bytes));

  const auto began = Clock::now();
  journal::Summary summary{
      .agent = agent_.route(), .model = role, .from = chunk.from, .to = chunk.to};
  try {
    const model::Reply reply = agent_.findModel(role)->complete(
        request, {.purpose = summary_role, .run = run_.handle()->id()},
        run_.session(agent_.route(), role), run_.cancellation());
    summary.usage = reply.usage;
    if (!reply.blocked) summary.text = trim(reply.text);
    if (summary.text.empty()) summary.error = "the model gave no summary";
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::model && error.kind() != ErrorKind::outage) throw;
    summary.error = error.what();
  }
  summary.ms = since(began);
  if (!summary.error.empty()) {
    logAt(LogLevel::warning, "steps are dropped with no summary: {}", summary.error);
  } else if (!turns_.empty() && of_earlier_turns) {
    const auto turn =
        std::prev(std::ranges::upper_bound(turns_, chunk.to - 1, {}, &TurnStart::step));
    std::ranges::transform(turns_.begin(), std::next(turn), std::back_inserter(summary.turns),
                           &TurnStart::run);
    summary.steps_of_turn = chunk.to - 1 - turn->step;
  }
  Record record{key_, summary};
  run_.record({&record, 1}, store::Durability::process,
              run_.quotas().chargesFor(summary.usage, run_.limits().per_scope));
  return known_.emplace_back(std::move(summary));
}

}  // namespace mortise::run
