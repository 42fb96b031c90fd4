// Stored runs as programs see them, on the command line and over HTTP.
#pragma once

#include <string>
#include <vector>

#include <mortise/json.hpp>

#include "store/store.hpp"

namespace mortise::run {

/// "2031-04-05T06:07:08.009Z"
std::string isoTime(store::Time time);

/// Reads only what `isoTime` writes.
store::Time timeOfIso(const std::string& text);

/// With its body as it was stored, whatever this release makes of that.
JsonObject entryToJson(const store::Entry& entry);

/// The run's report, with what it began with and when.
JsonObject runToJson(store::Store& store, const store::RunRecord& record);

/// The same with its journal, which also knows what a run has used that is still under way.
JsonObject runWithJournalToJson(store::Store& store, const store::RunRecord& record);

}  // namespace mortise::run
