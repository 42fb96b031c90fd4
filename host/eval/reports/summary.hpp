// The figures of a finished evaluation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "eval/evaluation.hpp"

namespace mortise::eval {

struct Interval {
  double low = 0;
  double high = 1;
};

/// Wilson's 95% interval, which holds up for few questions and near 0 and 1.
Interval confidenceInterval(double right, std::size_t total);

/// pass^k: the chance that `k` of a question's `tries`, picked at random, are all among the
/// `right`.
double chanceAllPass(std::size_t right, std::size_t tries, std::size_t k);

/// The two-sided sign test: how likely a split this uneven is if neither side is better.
double chanceOfSplit(std::size_t won, std::size_t lost);

struct Summary {
  std::size_t right = 0;
  double accuracy = 0;
  Interval interval;
  std::vector<double> pass_k;  ///< the mean over questions, for each k from 1 to the repeats
  std::optional<double> f1;    ///< this and the next two are means
  double model_calls = 0;
  double tokens = 0;
  double cost = 0;  ///< of all the questions
  Duration time{};  ///< the median
  int bad_calls = 0;
  int corrected_calls = 0;
  std::optional<int> wrong_calls;
  int revised = 0;
  int mended = 0;
  int broken = 0;
};

Summary summarise(const Contender& contender);

/// "20 questions of data.csv, put to qwen3 (--score exact)"
std::string headlineOf(const Evaluation& evaluation);

/// The header, then a row for each contender. Columns that have nothing to say are left out.
std::vector<std::vector<std::string>> tableOf(const Evaluation& evaluation);

/// What a reader of the table should know, a sentence each.
std::vector<std::string> remarksOn(const Evaluation& evaluation);

/// With each trial.
JsonObject toJson(const Evaluation& evaluation);

}  // namespace mortise::eval
