#include "eval/reports/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <mortise/text.hpp>

#include "eval/assistant.hpp"

namespace mortise::eval {
namespace {

constexpr std::string_view nothing = "-";

double ratio(auto part, auto whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string outOf(int part, int whole) {
  return whole == 0 ? std::string(nothing) : fmt::format("{}/{}", part, whole);
}

std::size_t timesRight(const Contender& contender, std::size_t question) {
  return static_cast<std::size_t>(
      std::ranges::count(contender.trialsOf(question), true, &Trial::right));
}

std::vector<double> passRates(const Contender& contender) {
  std::vector<double> rates(contender.repeats);
  for (std::size_t question = 0; question < contender.questionCount(); ++question) {
    const std::size_t right = timesRight(contender, question);
    for (std::size_t k = 1; k <= rates.size(); ++k) {
      rates[k - 1] += chanceAllPass(right, contender.repeats, k);
    }
  }
  for (double& rate : rates) rate = ratio(rate, contender.questionCount());
  return rates;
}

std::vector<std::string> rowOf(const Contender& contender) {
  const Summary summary = summarise(contender);
  return {contender.label,
          fmt::format("{:.1f}%", 100 * summary.accuracy),
          fmt::format("{:.0f}-{:.0f}%", 100 * summary.interval.low, 100 * summary.interval.high),
          contender.repeats > 1 ? fmt::format("{:.1f}%", 100 * summary.pass_k.back())
                                : std::string(nothing),
          summary.f1 ? fmt::format("{:.2f}", *summary.f1) : std::string(nothing),
          fmt::format("{:.1f}", summary.model_calls),
          fmt::format("{:.0f}", summary.tokens),
          summary.cost > 0 ? fmt::format("{:.4f}", summary.cost) : std::string(nothing),
          formatDuration(summary.time),
          outOf(summary.corrected_calls, summary.bad_calls),
          summary.wrong_calls ? std::to_string(*summary.wrong_calls) : std::string(nothing),
          outOf(summary.mended, summary.revised),
          outOf(summary.broken, summary.revised)};
}

/// Both had the same questions, so comparing them one by one says more than two intervals do.
std::string comparison(const Contender& contender, const Contender& first) {
  std::size_t won = 0;
  std::size_t lost = 0;
  for (std::size_t question = 0; question < first.questionCount(); ++question) {
    const std::size_t own = timesRight(contender, question);
    const std::size_t other = timesRight(first, question);
    if (own != other) ++(own > other ? won : lost);
  }
  const double chance = chanceOfSplit(won, lost);
  return fmt::format("{} won {} and lost {} against {}, which {} (p = {:.2g}).", contender.label,
                     won, lost, first.label,
                     chance < 0.05 ? "is unlikely to be chance" : "may be chance", chance);
}

void remarkOnFailures(const Contender& contender, std::vector<std::string>& remarks) {
  std::map<std::string, std::pair<int, std::string>> failures;  // how often, and the first reason
  const auto note = [&](const std::string& what, const std::string& reason) {
    ++failures.try_emplace(what, 0, reason).first->second.first;
  };
  for (const Trial& trial : contender.trials) {
    if (trial.needed_person) {
      note("stopped for a person, whom eval never stands in for", "");
    } else if (trial.report.error) {
      note(fmt::format("ended as `{}`", trial.outcome()), trial.report.error->message);
    }
    if (trial.unjudged) note("got no verdict from the judge", trial.verdict);
  }
  for (const auto& [what, failure] : failures) {
    const auto& [count, reason] = failure;
    const std::string ending =
        reason.empty() ? "." : ". The first: " + replaceAll(shorten(reason, 200), "\n", " ");
    remarks.push_back(fmt::format("{}: {} of {} {}{}", contender.label, count,
                                  contender.trials.size(), what, ending));
  }
}

std::string remarkOnJudge(const Evaluation& evaluation) {
  std::int64_t tokens = 0;
  double cost = 0;
  for (const Contender& contender : evaluation.contenders) {
    for (const Trial& trial : contender.trials) {
      tokens += trial.judging.input_tokens + trial.judging.output_tokens;
      cost += trial.judging.cost;
    }
  }
  return fmt::format(
      "The verdicts are model-labelled, by {}. It used {} tokens{} beside the table's.",
      modelNameOf(*evaluation.judge), tokens, cost > 0 ? fmt::format(" (cost {:.4f})", cost) : "");
}

JsonObject trialToJson(const Question& question, const Trial& trial) {
  JsonObject json = run::toJson(trial.report);
  json.erase("pending");
  json["id"] = question.id;
  json["right"] = trial.right;
  json["ms"] = trial.time.count();
  if (trial.needed_person) json["needed_person"] = true;
  if (trial.wrong_calls) json["wrong_calls"] = *trial.wrong_calls;
  if (trial.f1) json["f1"] = *trial.f1;
  if (!trial.verdict.empty()) json["verdict"] = trial.verdict;
  return json;
}

JsonObject contenderToJson(const Evaluation& evaluation, const Contender& contender) {
  const Summary summary = summarise(contender);
  JsonArray trials;
  for (const Trial& trial : contender.trials) {
    trials.push_back(trialToJson(evaluation.questions[trials.size() / contender.repeats], trial));
  }
  return {{"label", contender.label},
          {"model", contender.agent->manifest().model.name},
          {"right", summary.right},
          {"accuracy", summary.accuracy},
          {"interval", JsonArray{summary.interval.low, summary.interval.high}},
          {"pass_k", JsonArray(summary.pass_k.begin(), summary.pass_k.end())},
          {"f1", encodeJson(summary.f1)},
          {"model_calls", summary.model_calls},
          {"tokens", summary.tokens},
          {"cost", summary.cost},
          {"ms", summary.time.count()},
          {"bad_calls", summary.bad_calls},
          {"corrected_calls", summary.corrected_calls},
          {"wrong_calls", encodeJson(summary.wrong_calls)},
          {"revised", summary.revised},
          {"mended", summary.mended},
          {"broken", summary.broken},
          {"trials", std::move(trials)}};
}

}  // namespace

Interval confidenceInterval(double right, std::size_t total) {
  constexpr double z = 1.959964;
  const double share = ratio(right, total);
  const double weight = ratio(z * z, total);
  const double centre = (share + weight / 2) / (1 + weight);
  const double reach = std::sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return {std::max(0.0, centre - reach), std::min(1.0, centre + reach)};
}

double chanceAllPass(std::size_t right, std::size_t tries, std::size_t k) {
  if (right < k) return 0;
  double chance = 1;
  for (std::size_t taken = 0; taken < k; ++taken) chance *= ratio(right - taken, tries - taken);
  return chance;
}

double chanceOfSplit(std::size_t won, std::size_t lost) {
  const std::size_t total = won + lost;
  double log_chance = -static_cast<double>(total) * std::numbers::ln2;  // of exactly `count` wins
  double tail = std::exp(log_chance);
  for (std::size_t count = 1; count <= std::min(won, lost); ++count) {
    log_chance += std::log(ratio(total - count + 1, count));
    tail += std::exp(log_chance);
  }
  return std::min(1.0, 2 * tail);
}

Summary summarise(const Contender& contender) {
  Summary summary;
  std::vector<Duration> times;
  double f1_sum = 0;
  std::size_t f1_count = 0;
  for (const Trial& trial : contender.trials) {
    const run::Usage& usage = trial.report.usage;
    summary.right += trial.right ? 1 : 0;
    f1_sum += trial.f1.value_or(0);
    f1_count += trial.f1 ? 1 : 0;
    summary.model_calls += static_cast<double>(usage.model_calls);
    summary.tokens += static_cast<double>(usage.input_tokens + usage.output_tokens);
    summary.cost += usage.cost;
    times.push_back(trial.time);
    summary.bad_calls += trial.bad_calls;
    summary.corrected_calls += trial.corrected_calls;
    if (trial.wrong_calls)
      summary.wrong_calls = summary.wrong_calls.value_or(0) + *trial.wrong_calls;
    if (!trial.draft) continue;
    ++summary.revised;
    if (trial.right != trial.draft_right) ++(trial.right ? summary.mended : summary.broken);
  }
  const std::size_t total = contender.trials.size();
  summary.accuracy = ratio(summary.right, total);
  // Repeats of a question are not independent, so they do not narrow the interval.
  summary.interval =
      confidenceInterval(ratio(summary.right, contender.repeats), contender.questionCount());
  summary.pass_k = passRates(contender);
  if (f1_count > 0) summary.f1 = ratio(f1_sum, f1_count);
  summary.model_calls = ratio(summary.model_calls, total);
  summary.tokens = ratio(summary.tokens, total);
  std::ranges::sort(times);
  summary.time = (times[(total - 1) / 2] + times[total / 2]) / 2;
  return summary;
}

std::string headlineOf(const Evaluation& evaluation) {
  std::vector<std::string> models;
  for (const Contender& contender : evaluation.contenders) {
    const std::string& name = contender.agent->manifest().model.name;
    if (!name.empty() && std::ranges::count(models, name) == 0) models.push_back(name);
  }
  const std::size_t count = evaluation.questions.size();
  const std::size_t repeats = evaluation.contenders.front().repeats;
  return fmt::format("{} question{} of {}{}{}{} (--score {}{})", count, count == 1 ? "" : "s",
                     evaluation.data, repeats == 1 ? "" : fmt::format(", {} times each", repeats),
                     models.empty() ? "" : ", put to ", join(models, " and "),
                     nameOf(evaluation.method),
                     evaluation.call_match == CallMatch::exact ? " --exact-calls" : "");
}

std::vector<std::vector<std::string>> tableOf(const Evaluation& evaluation) {
  const std::string pass_k = fmt::format("pass^{}", evaluation.contenders.front().repeats);
  std::vector<std::vector<std::string>> rows{{"agent", "accuracy", "95% CI", pass_k, "F1",
                                              "replies", "tokens", "cost", "time", "corrected",
                                              "wrong ran", "mended", "broken"}};
  for (const Contender& contender : evaluation.contenders) rows.push_back(rowOf(contender));
  for (auto column = std::ssize(rows.front()) - 1; column > 0; --column) {
    const auto is_blank = [&](const auto& row) { return *(row.begin() + column) == nothing; };
    if (!std::all_of(rows.begin() + 1, rows.end(), is_blank)) continue;
    for (auto& row : rows) row.erase(row.begin() + column);
  }
  return rows;
}

std::vector<std::string> remarksOn(const Evaluation& evaluation) {
  std::vector<std::string> remarks;
  for (const Contender& contender : std::span(evaluation.contenders).subspan(1)) {
    remarks.push_back(comparison(contender, evaluation.contenders.front()));
  }
  for (const Contender& contender : evaluation.contenders) remarkOnFailures(contender, remarks);
  if (evaluation.judge) remarks.push_back(remarkOnJudge(evaluation));
  if (const auto drafts = std::ranges::count(evaluation.questions, true, &Question::draft)) {
    remarks.push_back(fmt::format("Model-labelled drafts that nobody has checked: {} of {}.",
                                  drafts, evaluation.questions.size()));
  }
  return remarks;
}

JsonObject toJson(const Evaluation& evaluation) {
  JsonArray agents;
  for (const Contender& contender : evaluation.contenders) {
    agents.push_back(contenderToJson(evaluation, contender));
  }
  return {{"data", evaluation.data},
          {"questions", evaluation.questions.size()},
          {"repeats", evaluation.contenders.front().repeats},
          {"score", nameOf(evaluation.method)},
          {"remarks", toJsonArray(remarksOn(evaluation))},
          {"agents", std::move(agents)}};
}

}  // namespace mortise::eval
