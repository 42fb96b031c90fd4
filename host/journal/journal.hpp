#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "journal/record.hpp"

namespace mortise::journal {

/// What a run had done before this process took it up. A strategy is run again from the top, and
/// each effect first looks here for its outcome. Branches may use it at once, since no two
/// have a key in common.
class Journal {
 public:
  explicit Journal(std::vector<Record> records);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  const std::vector<Record>& records() const { return records_; }

  /// The records of one item of an effect, oldest first. Throws an Error of kind `divergence` if
  /// they belong to another kind of effect.
  std::span<const Record* const> recall(const std::string& key, std::string_view effect);

  /// Whether nothing but messages came after `record`.
  bool endsWith(const Record& record) const;

  /// The oldest record that nothing has recalled, once all branches have returned.
  const Record* firstUnrecalled() const;

 private:
  struct Item {
    std::vector<const Record*> records;
    bool recalled = false;
  };

  std::vector<Record> records_;
  std::unordered_map<std::string_view, Item> items_;
};

/// Throws an Error of kind `divergence`.
[[noreturn]] void diverge(std::string_view key, std::string_view was, std::string_view now);

}  // namespace mortise::journal
