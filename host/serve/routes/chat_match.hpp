// Which paused run a chat's message answers. A chat has no id, so the run is known by the messages
// before it, which a client may have reformatted, shortened or dropped.
#pragma once

#include "serve/routes/chat.hpp"

namespace mortise::serve {

/// Whether the last thing that the dialogue's user was told may be `question`. It is a cheap test,
/// to make before `goesOnFrom`.
bool endsWithQuestion(const Dialogue& dialogue, std::string_view question);

/// Whether the dialogue's history may be these turns of a run, of which the last ends with its open
/// question.
bool goesOnFrom(const Dialogue& dialogue, std::vector<run::PastTurn> turns);

}  // namespace mortise::serve
