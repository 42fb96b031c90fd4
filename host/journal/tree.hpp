// Keys, which make a journal the tree of its effects.
#pragma once

#include <string_view>
#include <vector>

#include "journal/record.hpp"

namespace mortise::journal {

/// The key of an item of an effect, such as "3.1".
std::string itemKey(const std::string& effect_key, std::size_t item);

/// Whether `left` comes before `right` in the order in which a strategy asked for them.
bool keyPrecedes(const std::string& left, const std::string& right);

/// Puts each branch's entries together, and a sub-run's answer after its steps.
void sortAsTree(std::vector<Record>& records);

/// The key of the effect that has this item: "3.1/0" for "3.1/0.2".
std::string_view effectKeyOf(std::string_view key);

/// The key of the sub-run that has this item: "3.1" for "3.1/0.2", and empty at the top.
std::string_view subRunKeyOf(std::string_view key);

}  // namespace mortise::journal
