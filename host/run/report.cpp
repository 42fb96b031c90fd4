#include "run/report.hpp"

namespace mortise::run {

void Usage::count(const journal::Entry& entry) {
  if (const auto* result = std::get_if<journal::Result>(&entry)) {
    corrections += result->correction ? 1 : 0;
    tool_calls += result->ran && !result->routine ? 1 : 0;
  } else if (const auto* reply = std::get_if<journal::Reply>(&entry)) {
    corrections += reply->correction ? 1 : 0;
    ++model_calls;
    count(reply->usage);
  } else if (const auto* summary = std::get_if<journal::Summary>(&entry)) {
    count(summary->usage);
  }
}

void Usage::count(const model::Usage& used) {
  input_tokens += used.input_tokens;
  cached_tokens += used.cached_tokens;
  output_tokens += used.output_tokens;
  cost += used.cost;
}

Usage usageOf(const std::vector<Record>& records) {
  Usage usage;
  for (const Record& record : records) usage.count(record.entry);
  return usage;
}

Failure failureOf(const std::exception& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  return {known ? known->kind() : ErrorKind::internal, error.what()};
}

bool Report::ended() const {
  using store::Status;
  // Any other failure, such as an outage or a divergence, may be gone at the next resume.
  if (status == Status::failed) {
    return error && (error->kind == ErrorKind::model || error->kind == ErrorKind::plugin ||
                     error->kind == ErrorKind::policy);
  }
  return status == Status::done || status == Status::limit || status == Status::cancelled;
}

void checkNotEnded(const Report& report) {
  if (!report.ended()) return;
  throw Error(ErrorKind::conflict, "run {} has already ended, with the status {}", report.run,
              nameOf(report.status));
}

JsonObject toJson(const Report& report) {
  return std::move(encodeJson(report).get_object());
}

Report reportOf(const store::RunRecord& record) {
  auto report =
      decodeJson<Report>(tryParseJson(record.outcome, JsonRules::lenient).value_or(nullptr));
  if (report.status == record.status && !report.run.empty()) return report;
  // The run has been taken up again since that was written, or has never been released.
  return {.run = record.id,
          .status = record.status,
          .exposed_by = report.exposed_by,
          .files = report.files,
          .usage = report.usage};
}

}  // namespace mortise::run
