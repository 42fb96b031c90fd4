#include "serve/telemetry/monitor.hpp"

#include "serve/telemetry/json_log.hpp"

namespace mortise::serve {
namespace {

constexpr Metric runs_started{"runs_started_total", "New runs."};
constexpr Metric runs_stopped{"runs_total", "Times that a run ended, paused or was interrupted."};
constexpr Metric runs_picked_up{"runs_picked_up_total", "Runs resumed with no decision."};
constexpr Metric run_time{"run_duration_seconds", "From taking a run up to its end or pause."};
constexpr Metric model_calls{"model_calls_total", "Replies asked of a model."};
constexpr Metric model_retries{"model_retries_total", "Requests to a model that were sent again."};
constexpr Metric model_time{"model_duration_seconds", "Time that a model took to reply."};
constexpr Metric tokens_used{"tokens_total", "Tokens used. Input includes cached."};
constexpr Metric cost_incurred{"cost_total", "Cost of the tokens, by the manifest's prices."};
constexpr Metric tool_calls{"tool_calls_total", "Calls that ran."};
constexpr Metric tool_time{"tool_duration_seconds", "Time that a call took to run."};
constexpr Metric refusals{"refusals_total", "Calls that were not run, by the reason."};
constexpr Metric decisions{"decisions_total", "Decisions about calls that waited."};

}  // namespace

Monitor::Monitor(Metrics& metrics, Tracer& tracer, std::shared_ptr<Feed> feed,
                 const run::JobFacts& job)
    : metrics_(metrics),
      feed_(std::move(feed)),
      loaded_(job.agent),
      run_(job.request.id),
      agent_(job.agent.manifest().name) {
  const std::vector<run::Record>& journal = job.journal;
  feed_->open(journal.size());
  if (auto parent = tracer.parentFor(job.request.id, job.traceparent)) {
    trace_id_ = parent->trace;
    trace_.emplace(tracer, std::move(*parent), job.agent, job.request, journal);
  }
  if (job.is_start) {
    metrics_.count(runs_started, {{"agent", agent_}});
    log(LogLevel::info, "run started", {{"scope", job.request.scope}});
  }
  for (const run::Record& added : std::span(journal).last(job.added)) {
    if (const auto* decision = added.as<journal::Decision>()) countDecision(*decision);
  }
  if (!job.is_start && (job.added == 0 || journal.back().as<journal::Pickup>())) {
    metrics_.count(runs_picked_up, {{"agent", agent_}});
    log(LogLevel::info, "run picked up", {});
  }
}

void Monitor::countDecision(const journal::Decision& decision) {
  const std::string_view tool = decision.tool;
  const std::string_view verdict = nameOf(decision.verdict);
  metrics_.count(decisions, {{"agent", agent_}, {"tool", tool}, {"verdict", verdict}});
  log(LogLevel::info, "call decided", {{"tool", tool}, {"verdict", verdict}, {"by", decision.by}});
}

void Monitor::observe(const run::Event& event) {
  feed_->add(event);
  if (event.as<run::Retry>()) metrics_.count(model_retries, {{"agent", agent_}});
  if (const auto* reply = event.as<journal::Reply>()) countReply(*reply);
  if (const auto* summary = event.as<journal::Summary>())
    countUsage(modelAt(summary->agent, summary->model, loaded_).name, summary->usage);
  if (const auto* result = event.as<journal::Result>()) countResult(*result);
  if (const auto* failure = event.as<journal::ModelFailure>())
    countFailure(failure->agent, failure->model);
  if (const auto* outage = event.as<run::Outage>()) countFailure(outage->agent, outage->model);
  if (trace_) trace_->observe(event);
}

void Monitor::finish(const run::Report& report) {
  const std::string_view status = nameOf(report.status);
  metrics_.count(runs_stopped, {{"agent", agent_}, {"status", status}});
  metrics_.observe(run_time, {{"agent", agent_}}, since(began_));
  JsonObject fields{{"status", status},
                    {"ms", since(began_).count()},
                    {"input_tokens", report.usage.input_tokens},
                    {"output_tokens", report.usage.output_tokens}};
  const bool failed = report.status == store::Status::failed;
  if (report.error) fields["kind"] = nameOf(report.error->kind);
  if (failed && report.error) fields["error"] = report.error->message;
  log(failed ? LogLevel::warning : LogLevel::info, "run stopped", std::move(fields));
  if (trace_) trace_->finish(report);
  feed_->touch();
}

void Monitor::countReply(const journal::Reply& reply) {
  const std::string_view model = modelAt(reply.agent, reply.model, loaded_).name;
  const std::string_view outcome = reply.refused.empty() && !reply.blocked ? "ok" : "refused";
  metrics_.count(model_calls, {{"agent", agent_}, {"model", model}, {"outcome", outcome}});

  metrics_.observe(model_time, {{"agent", agent_}, {"model", model}}, reply.ms);
  countUsage(model, reply.usage);
}

void Monitor::countUsage(std::string_view model, const model::Usage& usage) {
  const auto count_tokens = [&](std::string_view kind, std::int64_t tokens) {
    metrics_.count(tokens_used, {{"agent", agent_}, {"model", model}, {"kind", kind}},
                   static_cast<double>(tokens));
  };
  count_tokens("input", usage.input_tokens);
  count_tokens("cached", usage.cached_tokens);
  count_tokens("output", usage.output_tokens);
  metrics_.count(cost_incurred, {{"agent", agent_}, {"model", model}}, usage.cost);
}

void Monitor::countFailure(std::string_view route, std::string_view role) {
  const std::string_view model = modelAt(route, role, loaded_).name;
  metrics_.count(model_calls, {{"agent", agent_}, {"model", model}, {"outcome", "failed"}});
}

void Monitor::countResult(const journal::Result& result) {
  const std::string_view tool = toolBehind(result);
  if (!result.ran) {
    const std::string_view reason = nameOf(result.reason.value_or(journal::Refusal::unavailable));
    metrics_.count(refusals, {{"agent", agent_}, {"tool", tool}, {"kind", reason}});
    log(LogLevel::info, "call refused", {{"tool", tool}, {"kind", reason}});
    return;
  }
  const std::string_view outcome = result.failed ? "failed" : "ok";
  const Duration took = result.ms;
  metrics_.count(tool_calls, {{"agent", agent_}, {"tool", tool}, {"outcome", outcome}});
  metrics_.observe(tool_time, {{"agent", agent_}, {"tool", tool}}, took);
  log(LogLevel::info, "call ran", {{"tool", tool}, {"outcome", outcome}, {"ms", took.count()}});
}

void Monitor::log(LogLevel level, std::string_view message, JsonObject fields) const {
  fields["run"] = run_;
  fields["agent"] = agent_;
  if (!trace_id_.empty()) fields["trace_id"] = trace_id_;
  logWith(level, message, std::move(fields));
}

}  // namespace mortise::serve
