#include "eval/reports/page.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "eval/reports/plot.hpp"

namespace mortise::eval {
namespace {

constexpr std::size_t max_shown_bytes = 8 * kibibyte;

constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --faint: #656d76; --rule: #d8dee4;
  --panel: #f6f8fa; --accent: #0b5cad; --good: #1a7f37; --bad: #c0262d; --waiting: #8a5a00 }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1318; --ink: #e3e8ee; --faint: #98a2ad; --rule: #30363d; --panel: #181d24;
    --accent: #6cb2ff; --good: #56c271; --bad: #ff7b72; --waiting: #dcaa3c }
}
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin-top: 2rem } h3 { font-size: 1rem; margin: 0 }
.wide { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .4rem .6rem; border-bottom: 1px solid var(--rule); text-align: right;
  white-space: nowrap }
tr > :first-child { min-width: 9rem; text-align: left; white-space: normal }
.number, .marks b { display: inline-block; min-width: 1.4rem; border-radius: .7rem; font-size: .8rem;
  line-height: 1.4rem; font-weight: 600; text-align: center; color: var(--page) }
.number { background: var(--accent) }
svg { width: 100%; max-width: 48rem; font-size: 12px; fill: var(--faint) }
.grid { stroke: var(--rule) } .interval { stroke: var(--accent); stroke-width: 2; opacity: .5 }
.point circle { fill: var(--accent); stroke: var(--page) }
.point text { fill: var(--page); font-weight: 600 }
details { border-top: 1px solid var(--rule) }
summary { display: flex; gap: .8rem; padding: .45rem 0; cursor: pointer }
summary:hover { background: var(--panel) }
.marks { flex: none; max-width: 40% } .marks b { margin-right: .2rem; padding: 0 .2rem }
.marks .good { background: var(--good) } .marks .bad { color: var(--bad) }
section { margin: 0 0 .8rem; padding: .7rem .9rem; border-radius: 6px; background: var(--panel) }
p { margin: .4rem 0 } details p, pre { white-space: pre-wrap }
pre { margin: .5rem 0 0; padding-top: .5rem; border-top: 1px solid var(--rule); font-size: .82rem }
.faint { color: var(--faint) } .strong { font-weight: 600 } .call { color: var(--accent) }
.good { color: var(--good) } .bad { color: var(--bad) } .waiting { color: var(--waiting) }
label { margin-right: 1rem; line-height: 2.4 }
#wrong:checked ~ .all-right, #split:checked ~ :is(.all-right, .all-wrong) { display: none }
</style>
)";

constexpr std::string_view question_filter = R"(<h2>Questions</h2>
<input type="radio" name="show" id="all" checked> <label for="all">all</label>
<input type="radio" name="show" id="wrong"> <label for="wrong">with a wrong answer</label>
<input type="radio" name="show" id="split"> <label for="split">where the agents differ</label>
)";

/// For the content of an element. No text of a user's or a model's is put in an attribute.
std::string escaped(std::string_view text) {
  const std::string shown = printable(mendUtf8(shorten(text, max_shown_bytes)));
  return replaceAll(replaceAll(shown, "&", "&amp;"), "<", "&lt;");
}

std::string numbered(std::size_t number, std::string_view label) {
  return fmt::format(R"(<span class="number">{}</span> {})", number, escaped(label));
}

std::string paragraph(std::string_view name, std::string_view text) {
  if (text.empty()) return {};
  return fmt::format(R"(<p><span class="faint">{}:</span> {}</p>)", name, escaped(text));
}

std::string tableHtml(const Evaluation& evaluation) {
  std::string html = R"(<div class="wide"><table>)";
  for (std::size_t number = 0; const auto& row : tableOf(evaluation)) {
    html += "<tr>";
    for (const std::string& cell : row) {
      const bool is_label = number > 0 && &cell == row.data();
      html += fmt::format("<{0}>{1}</{0}>", number == 0 ? "th" : "td",
                          is_label ? numbered(number, cell) : escaped(cell));
    }
    html += "</tr>\n";
    ++number;
  }
  return html + R"(</table></div>
<p class="faint">Replies and tokens are means for a question, and time is the median.</p>)";
}

std::string trialHtml(const std::string& heading, const Trial& trial, const Reteller& retell) {
  const run::Report& report = trial.report;
  std::string html =
      fmt::format(R"(<section><h3>{} <span class="{}">{}</span></h3>)"
                  R"(<p class="faint">{}; {} tokens; {}; run {}</p>)",
                  heading, trial.right ? "good" : "bad", trial.right ? "right" : "wrong",
                  trial.outcome(), report.usage.input_tokens + report.usage.output_tokens,
                  formatDuration(trial.time), escaped(report.run));
  html += paragraph("Answer", report.answer.value_or(""));
  if (report.error && !trial.needed_person) html += paragraph("Error", report.error->message);
  html += paragraph("Judge", trial.verdict);
  html += "<pre>";
  for (const run::Record& record : trial.steps) {
    for (const auto& [style, text] : retell(record)) {
      html += fmt::format("<span class=\"{}\">{}</span>\n", style, escaped(text));
    }
  }
  return html + "</pre></section>\n";
}

std::string describeCalls(const std::vector<ExpectedCall>& calls) {
  std::vector<std::string> texts;
  texts.reserve(calls.size());
  for (const auto& [name, arguments] : calls) texts.push_back(name + ' ' + writeJson(arguments));
  return texts.empty() ? "none" : join(texts, "; ");
}

std::string questionHtml(const Evaluation& evaluation, std::size_t index, const Reteller& retell) {
  const Question& question = evaluation.questions[index];
  std::string marks;
  std::string trials;
  std::size_t number = 0;
  std::size_t right = 0;
  std::size_t wrong = 0;
  for (const Contender& contender : evaluation.contenders) {
    const std::string heading = numbered(++number, contender.label);
    for (const Trial& trial : contender.trialsOf(index)) {
      ++(trial.right ? right : wrong);
      marks += trial.right ? R"(<b class="good">✓</b>)" : R"(<b class="bad">✗</b>)";
      trials += trialHtml(heading, trial, retell);
    }
  }
  std::string_view agreement = right == 0 ? "all-wrong" : "split";
  if (wrong == 0) agreement = "all-right";
  return fmt::format(
      R"(<details class="{}"><summary><span class="marks">{}</span>{}</summary>{}{}{}{}</details>)",
      agreement, marks, escaped(question.text), paragraph("Id", question.id),
      paragraph("Accepted", join(question.answers, " | ")),
      paragraph("Calls", question.calls ? describeCalls(*question.calls) : ""), trials);
}

}  // namespace

std::string pageOf(const Evaluation& evaluation, const Reteller& retell) {
  std::string html(page_head);
  html += fmt::format("<title>{0}</title>\n<h1>{0}</h1>\n", escaped(headlineOf(evaluation)));
  html += tableHtml(evaluation);
  for (const std::string& remark : remarksOn(evaluation))
    html += "<p>" + escaped(remark) + "</p>\n";

  std::vector<Summary> summaries;
  std::ranges::transform(evaluation.contenders, std::back_inserter(summaries), summarise);
  html += "<h2>Accuracy against tokens</h2>\n" + plotOf(summaries) + '\n';

  html += question_filter;
  for (std::size_t index = 0; index < evaluation.questions.size(); ++index) {
    html += questionHtml(evaluation, index, retell) + '\n';
  }
  return html + "</html>\n";
}

}  // namespace mortise::eval
