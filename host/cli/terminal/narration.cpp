#include "cli/terminal/narration.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

namespace mortise::cli {
namespace {

constexpr std::size_t max_retold_bytes = 2000;

class Narrator {
 public:
  Narrator(std::string_view key, std::size_t max_bytes) : key_(key), max_bytes_(max_bytes) {}

  std::vector<Line> lines(const run::Event& event) && {
    const auto tell_any = [this](const auto& held) { tell(held); };
    const journal::CallHeader* call = event.entry ? journal::callHeaderOf(*event.entry) : nullptr;
    if (call && (call->admitted || call->asked)) tellOpening(*call);
    if (call) tellVerdicts(call->verdicts);
    event.entry ? std::visit(tell_any, *event.entry) : std::visit(tell_any, *event.notice);
    return std::move(lines_);
  }

 private:
  void tellOpening(const journal::CallHeader& call) {
    const std::string arguments = call.admitted ? writeJson(call.arguments) : *call.asked;
    add(Tone::call, "> ", fmt::format("{} {}", brief(call.tool), shorten(arguments, max_bytes_)));
    for (const std::string& repair : call.repairs) add(Tone::faint, "  ~ ", "repaired: " + repair);
  }

  void tellVerdicts(const std::vector<journal::PolicyVerdict>& verdicts) {
    for (const auto& [policy, stage, verdict, reason, failed] : verdicts) {
      if (verdict == journal::Ruling::pass) continue;
      add(Tone::waiting, "  ~ ",
          fmt::format("policy {} on the {}: {}{}{}", policy, nameOf(stage),
                      failed ? "failed" : nameOf(verdict), reason.empty() ? "" : ": ",
                      brief(reason)));
    }
  }

  void tellSources(const std::vector<std::string>& sources) {
    if (!sources.empty()) add(Tone::waiting, "  ~ ", "untrusted, from " + listNames(sources));
  }

  void tell(const journal::Review& review) { tellVerdicts(review.verdicts); }

  void tell(const journal::NotesRead& notes) {
    if (notes.withheld)
      add(Tone::faint, "* ", "no note is kept, since the run has read untrusted words");
  }

  void tell(const journal::Reply& reply) {
    tellVerdicts(reply.verdicts);
    if (!reply.gave_up.empty()) {
      add(Tone::waiting, "~ ", fmt::format("models.{} has taken over", reply.model));
    }
    if (!reply.refused.empty()) add(Tone::bad, "! ", reply.refused);
  }

  void tell(const journal::ModelFailure& failure) { add(Tone::bad, "! ", brief(failure.error)); }

  void tell(const journal::Wait& wait) {
    add(Tone::waiting, "  ? ", fmt::format("{} waits: {}", wait.tool, nameOf(wait.pending.kind)));
    if (!wait.pending.reason.empty()) add(Tone::faint, "    ", wait.pending.reason);
  }

  void tell(const journal::Decision& decision) {
    const std::string value = decision.value.is_null() ? "" : ' ' + brief(toText(decision.value));
    add(Tone::waiting, "  ? ",
        fmt::format("{} decided: {}{}", brief(decision.by), nameOf(decision.verdict), value));
  }

  void tell(const journal::Result& result) {
    if (result.failed) {
      add(Tone::bad, "  ! ", result.text);
    } else {
      const std::string took =
          result.ms == Duration::zero() ? "" : fmt::format(" ({})", formatDuration(result.ms));
      add(Tone::good, "  < ", fmt::format("{}{}: {}", result.tool, took, brief(result.text)));
    }
    for (const journal::File& file : result.files)
      add(Tone::good, "  < ", fmt::format("the file {} ({})", file.name, formatSize(file.size)));
    tellSources(result.exposed_by);
  }

  void tell(const journal::SubRunStart& start) {
    add(Tone::strong, "+ ", fmt::format("{}: {}", start.strategy, brief(start.task)));
  }

  void tell(const journal::SubRunAnswer& answer) {
    if (answer.error) add(Tone::bad, "  ! ", brief(*answer.error));
    if (answer.text) add(Tone::good, "  = ", brief(*answer.text));
  }

  void tell(const journal::Retrieval& retrieval) {
    add(Tone::call, "> ", "retrieve " + brief(retrieval.query.value_or("")));
    for (const journal::Hit& hit : retrieval.hits) {
      add(Tone::good, "  < ", fmt::format("{} ({}: {})", hit.title, hit.source, hit.id));
    }
    if (retrieval.hits.empty()) add(Tone::faint, "  < ", "nothing");
    for (const std::string& failure : retrieval.failures) add(Tone::bad, "  ! ", failure);
    tellSources(retrieval.exposed_by);
  }

  void tell(const journal::ToolSelection& selection) {
    add(Tone::faint, "* ", "best tools: " + brief(join(selection.tools, ", ")));
  }

  void tell(const journal::Summary& summary) {
    add(Tone::faint, "* ",
        summary.error.empty() ? "summary: " + brief(summary.text)
                              : "old steps are dropped, and no summary of them is kept");
  }

  void tell(const journal::NewPlugins& entry) {
    for (const manifest::Release& release : entry.plugins)
      add(Tone::faint, "* ", "now with " + manifest::describe(release));
  }

  void tell(const journal::Message& message) {
    add(Tone::strong, "@ ", "the user says: " + brief(message.text));
  }

  void tell(const journal::Step& step) {
    add(Tone::faint, "* ", fmt::format("{}: {}", brief(step.kind), brief(step.text)));
  }

  void tell(const run::Retry& retry) {
    const std::string when = retry.ms == Duration::zero() ? "" : " in " + formatDuration(retry.ms);
    add(Tone::waiting, "~ ", fmt::format("{}; trying again{}", brief(retry.reason), when));
  }

  void tell(const run::Progress& progress) {
    if (!progress.message.empty()) add(Tone::faint, "  ~ ", brief(progress.message));
  }

  static void tell(const auto& /*of_no_interest*/) {}

  std::string brief(std::string_view text) const { return shorten(trim(text), max_bytes_); }

  void add(Tone tone, std::string_view marker, std::string_view text) {
    std::ranges::move(marked(key_, tone, marker, text), std::back_inserter(lines_));
  }

  std::string_view key_;
  std::size_t max_bytes_;
  std::vector<Line> lines_;
};

std::vector<Line> replyLines(std::string_view key, const journal::Reply& reply) {
  std::vector<Line> lines = marked(
      key, Tone::faint, "",
      fmt::format("{} ({}, {} tokens in, {} out)", reply.model.empty() ? "model" : reply.model,
                  formatDuration(reply.ms), reply.usage.input_tokens, reply.usage.output_tokens));
  if (!reply.text.empty()) {
    std::ranges::move(marked(key, Tone::plain, "  ", shorten(reply.text, max_retold_bytes)),
                      std::back_inserter(lines));
  }
  return lines;
}

}  // namespace

std::vector<Line> narrate(const run::Event& event, std::size_t max_bytes) {
  return Narrator(event.key, max_bytes).lines(event);
}

std::vector<Line> retell(const run::Record& record) {
  std::vector<Line> lines;
  if (const auto* reply = record.as<journal::Reply>()) lines = replyLines(record.key, *reply);
  std::ranges::move(narrate({record.key, &record.entry}, max_retold_bytes),
                    std::back_inserter(lines));
  return lines;
}

std::vector<Line> marked(std::string_view key, Tone tone, std::string_view marker,
                         std::string_view text) {
  const auto indent = 4 * static_cast<std::size_t>(std::ranges::count(key, '/'));
  std::vector<Line> lines;
  for (const std::string_view line : split(text, '\n')) {
    lines.push_back({tone, fmt::format("{:{}}{:{}}{}", "", indent, lines.empty() ? marker : "",
                                       marker.size(), line)});
  }
  return lines;
}

std::string describe(const run::Usage& usage) {
  std::vector<std::string> parts{countOf(usage.model_calls, "reply", "replies"),
                                 countOf(usage.tool_calls, "call", "calls")};
  if (usage.corrections > 0)
    parts.push_back(countOf(usage.corrections, "correction", "corrections"));
  parts.push_back(fmt::format("{} tokens in, {} out", usage.input_tokens, usage.output_tokens));
  if (usage.cost > 0) parts.push_back(fmt::format("cost {:.4f}", usage.cost));
  return join(parts, ", ");
}

}  // namespace mortise::cli
