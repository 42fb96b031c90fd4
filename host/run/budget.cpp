#include "run/budget.hpp"

#include <unordered_map>

namespace mortise::run {
namespace {

constexpr std::string_view call_limit = "tool_calls";

/// A question costs a person's time, not a tool's, and `steps` bounds it. A routine is counted by
/// its own calls.
bool isCounted(const journal::CallHeader& call) {
  return call.tool != agent::questionTool().name() && !call.routine;
}

bool isCounted(const agent::Tool& tool) {
  return tool.kind != agent::ToolKind::question && tool.kind != agent::ToolKind::routine;
}

}  // namespace

Budget::Budget(const manifest::Limits& limits, const std::vector<Record>& records)
    : limits_(limits) {
  std::unordered_map<std::string_view, const journal::CallHeader*> taken;  // by key
  for (const Record& record : records) {
    usage_.count(record.entry);
    const journal::CallHeader* call = journal::callHeaderOf(record.entry);
    if (call && call->admitted && isCounted(*call)) taken[record.key] = call;
    if (const auto* result = record.as<journal::Result>()) {
      out_of_calls_ |= result->limit == call_limit;
      if (!result->ran) taken.erase(record.key);
    }
  }
  calls_ = std::ssize(taken);
  for (const auto& [key, call] : taken) ++calls_by_tool_[{call->agent, call->tool}];
  steps_ = usage_.model_calls;
}

void Budget::count(const journal::Entry& entry) {
  const std::scoped_lock lock(mutex_);
  usage_.count(entry);
}

Usage Budget::usage() const {
  const std::scoped_lock lock(mutex_);
  return usage_;
}

std::optional<Limit> Budget::reserveStep() {
  if (auto limit = outOfCalls()) return limit;
  const std::scoped_lock lock(mutex_);
  if (steps_ >= limits_.steps) return Limit{"steps", limits_.steps};
  ++steps_;
  return std::nullopt;
}

std::optional<Limit> Budget::checkStep() const {
  const std::scoped_lock lock(mutex_);
  return steps_ >= limits_.steps ? std::optional(Limit{"steps", limits_.steps}) : std::nullopt;
}

std::optional<Limit> Budget::checkCall(const agent::Tool& tool) {
  const std::scoped_lock lock(mutex_);
  return limitFor(tool, 1);
}

std::optional<Limit> Budget::reserveCall(const agent::Tool& tool) {
  const std::scoped_lock lock(mutex_);
  auto limit = limitFor(tool, 1);
  if (!limit && isCounted(tool)) {
    ++calls_;
    if (tool.max_calls) ++calls_by_tool_[{tool.holder, tool.name()}];
  }
  return limit;
}

std::optional<Limit> Budget::recheckCall(const agent::Tool& tool) {
  const std::scoped_lock lock(mutex_);
  return limitFor(tool, 0);
}

void Budget::releaseCall(const agent::Tool& tool) {
  if (!isCounted(tool)) return;
  const std::scoped_lock lock(mutex_);
  --calls_;
  if (tool.max_calls) --calls_by_tool_[{tool.holder, tool.name()}];
}

std::optional<Limit> Budget::limitFor(const agent::Tool& tool, std::int64_t further) {
  if (!isCounted(tool)) return std::nullopt;
  if (calls_ + further > limits_.tool_calls) {
    out_of_calls_ = true;
    return Limit{std::string(call_limit), limits_.tool_calls};
  }
  if (tool.max_calls && calls_by_tool_[{tool.holder, tool.name()}] + further > *tool.max_calls) {
    return Limit{"max_calls", *tool.max_calls};
  }
  return std::nullopt;
}

std::optional<Limit> Budget::outOfCalls() const {
  const std::scoped_lock lock(mutex_);
  if (!out_of_calls_) return std::nullopt;
  return Limit{std::string(call_limit), limits_.tool_calls};
}

void Budget::checkSpending() const {
  if (!limits_.tokens && !limits_.cost) return;
  const Usage used = usage();
  const std::int64_t tokens = used.input_tokens + used.output_tokens;
  if (limits_.tokens && tokens >= *limits_.tokens) {
    throw Error(ErrorKind::limit, "the run used {} tokens, and limits.tokens is {}", tokens,
                *limits_.tokens);
  }
  if (limits_.cost && used.cost >= *limits_.cost) {
    throw Error(ErrorKind::limit, "the run cost {:.4g}, and limits.cost is {}", used.cost,
                *limits_.cost);
  }
}

}  // namespace mortise::run
