// The data of an evaluation: JSON Lines or CSV, as docs/eval.md describes them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/json.hpp>

#include "base/diagnostics.hpp"
#include "formats/tables/values.hpp"

namespace mortise::eval {

/// The `label` of a question that a model wrote and nobody has checked.
inline constexpr std::string_view draft_label = "model-labelled draft";

struct ExpectedCall {
  std::string name;
  JsonObject arguments;  ///< the call may have more
};

struct Question {
  std::string id;
  std::string text;
  std::vector<std::string> answers;                             ///< any one of them is right
  std::optional<std::vector<ExpectedCall>> calls;               ///< if empty, there must be no call
  formats::Convention numbers = formats::Convention::american;  ///< how its file spells them
  JsonObject context;
  bool draft = false;
  Place place;
};

/// Throws an Error that lists the faults, each with its line. It gives at least one question.
std::vector<Question> readQuestions(const std::filesystem::path& file);

/// `count` of the questions, in their own order. The choice is the same on every machine, and a
/// larger sample holds a smaller one.
std::vector<Question> sampleOf(std::vector<Question> questions, std::size_t count);

}  // namespace mortise::eval
