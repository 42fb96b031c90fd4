// What the host itself says to a model.
#pragma once

#include <string>
#include <string_view>

#include "agent/selection/offer.hpp"
#include "run/budget.hpp"
#include "types/validate/validate.hpp"

namespace mortise::run::messages {

// Why a call was not run. Each follows "was not run: " in `renderForModel`.

/// `all` are the agent's tools.
std::string unknownTool(std::string_view name, const agent::Offer& offer, const agent::Offer& all);
std::string invalidArguments(const agent::Tool& tool, const types::Faults& faults);
std::string madeUpValues(const agent::Tool& tool, const std::vector<std::string>& parameters);
std::string substitutedValue(std::string_view parameter, const Json& given);
std::string ignoredChoice(std::string_view parameter, const Json& named);
std::string pastLimit(const Limit& limit);
std::string pastQuota(const manifest::Quota& quota);
std::string tooEarly(const std::vector<std::string>& missing);
std::string cannotStandAlone(const std::vector<std::string>& missing);
std::string amountMissing(const manifest::Quota& quota);

/// The result of `findTools`.
std::string foundTools(const std::vector<std::string>& names, const agent::Offer& pool);

// About summaries.

std::string summaryInstructions();

/// `before` is the summary so far, and the new one may have about `bytes`.
std::string askForSummary(std::string_view task, std::string_view before, std::string_view steps,
                          std::size_t bytes);

// About answers.

std::string askForType(const types::Type& type);
std::string invalidAnswer(const types::Type& type, const types::Faults& faults);
std::string answerCutShort();
std::string emptyReply();
std::string refusedText(std::string_view refusal);
std::string noToolsOnOffer();
std::string lastRequest(const Limit& limit);

}  // namespace mortise::run::messages
