// A run's spans, by OpenTelemetry's conventions for generative AI. Those are not stable yet, so all
// of their names are in run_trace.cpp.
#pragma once

#include <map>
#include <string>

#include "run/supervisor/supervisor.hpp"
#include "serve/telemetry/tracer.hpp"

namespace mortise::serve {

/// The model in a role of the agent at a route below `top`.
const manifest::ModelSettings& modelAt(std::string_view route, std::string_view role,
                                       const agent::Agent& top);

/// The tool that a `result` is of. A name that the model made up is not passed on.
std::string_view toolBehind(const journal::Result& result);

/// The spans of one job: a root, and a child for each reply, tool call and retrieval.
class RunTrace {
 public:
  /// `journal` is what the run has done before.
  RunTrace(Tracer& tracer, SpanParent parent, const agent::Agent& agent,
           const run::Request& request, const std::vector<run::Record>& journal);

  void observe(const run::Event& event);
  void finish(const run::Report& report);

 private:
  Span child(std::string_view operation, std::string_view subject, std::string_view key,
             Duration took = {}) const;
  Span chatSpan(std::string_view key, const manifest::ModelSettings& model, Duration took) const;
  Span replySpan(std::string_view key, const journal::Reply& reply) const;
  Span failedSpan(std::string_view key, const manifest::ModelSettings& model, ErrorKind kind,
                  Duration took) const;
  Span toolSpan(std::string_view key, const journal::Result& result) const;
  Span retrievalSpan(std::string_view key, const journal::Retrieval& retrieval) const;

  Tracer& tracer_;
  const agent::Agent& agent_;
  Span root_;
  store::Time latest_entry_;
  run::Usage usage_;
  std::map<std::string, run::CallState> calls_;  // only if spans take content
};

}  // namespace mortise::serve
