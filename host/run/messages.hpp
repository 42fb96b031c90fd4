// Everything that the host itself says to a model.
#pragma once

#include <string>
#include <string_view>

#include "agent/selection/offer.hpp"
#include "run/budget.hpp"
#include "types/validate/validate.hpp"

namespace mortise::run::messages {

// The results of calls. Each begins "Error:", says whether the tool ran, and is under 2,000 bytes.

std::string notRun(std::string_view tool, std::string_view reason);
std::string failed(std::string_view tool, std::string_view reason);
std::string unknownTool(std::string_view name, const agent::Offer& offer);
std::string invalidArguments(const agent::Tool& tool, const types::Faults& faults);
std::string madeUpValues(const agent::Tool& tool, const std::vector<std::string>& parameters);
std::string substitutedValue(std::string_view tool, std::string_view parameter, const Json& given);
std::string ignoredChoice(std::string_view tool, std::string_view parameter, const Json& named);
std::string pastLimit(std::string_view tool, const Limit& limit);

/// The result of `findTools`.
std::string foundTools(const std::vector<std::string>& names, const agent::Offer& pool);

/// What is added to a result after an approver's edit.
std::string editNote(const Json& arguments);

// About answers.

std::string askForType(const types::Type& type);
std::string invalidAnswer(const types::Type& type, const types::Faults& faults);
std::string noToolsOnOffer();
std::string lastRequest(const Limit& limit);

}  // namespace mortise::run::messages
