#include "run/budget.hpp"

namespace mortise::run {
namespace {

constexpr std::string_view call_limit = "tool_calls";

/// A question costs a person's time, not a tool's, and `steps` bounds it.
bool isCounted(std::string_view tool) {
  return tool != agent::questionTool().name();
}

}  // namespace

Budget::Budget(const manifest::Limits& limits, const std::vector<Record>& records)
    : limits_(limits) {
  for (const Record& record : records) {
    usage_.count(record.entry);
    const auto* result = record.as<journal::Result>();
    out_of_calls_ |= result && result->limit == call_limit;
    const journal::CallHeader* call = journal::callHeaderOf(record.entry);
    if (call && call->admitted && isCounted(call->tool)) {
      ++calls_;
      ++calls_by_tool_[{call->agent, call->tool}];
    }
  }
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

std::optional<Limit> Budget::checkCall(const agent::Tool& tool) {
  const std::scoped_lock lock(mutex_);
  return limitFor(tool);
}

std::optional<Limit> Budget::reserveCall(const agent::Tool& tool) {
  const std::scoped_lock lock(mutex_);
  auto limit = limitFor(tool);
  if (!limit && isCounted(tool.name())) {
    ++calls_;
    if (tool.max_calls) ++calls_by_tool_[{tool.holder, tool.name()}];
  }
  return limit;
}

std::optional<Limit> Budget::limitFor(const agent::Tool& tool) {
  if (!isCounted(tool.name())) return std::nullopt;
  if (calls_ >= limits_.tool_calls) {
    out_of_calls_ = true;
    return Limit{std::string(call_limit), limits_.tool_calls};
  }
  if (tool.max_calls && calls_by_tool_[{tool.holder, tool.name()}] >= *tool.max_calls) {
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
