// All that the two requests of the `constrained` protocol say to a model. docs/small-models.md has
// the measure by which to judge a change of wording.
#pragma once

#include <string>
#include <string_view>

#include "model/request.hpp"
#include "model/transcript/transcript.hpp"

namespace mortise::model {

// What follows the instructions in each of the two requests, escaped for a JSON string.
std::string_view guideToCalling(const Toolset& tools);
std::string_view guideToAnswering(const Toolset* unused_tools);

/// A fork for one request, whose last message also says what may come next. A small model heeds
/// that message far more than its instructions.
Transcript withNudge(Protocol protocol, Transcript transcript, const Request& request);

// A step's reply and results as text, for each of the two requests.
std::string envelopeOf(const Step& step);
std::string listResults(const Step& step);
std::string narrateCalls(const Step& step);
std::string narrateResults(const Step& step);

/// Removes the step's `premature` calls and their results. Shown its refused guess, a small model
/// gives up. Shown only the read, it makes the right call.
void withdrawPrematureCalls(Step& step);

}  // namespace mortise::model
