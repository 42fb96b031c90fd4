#include "journal/tree.hpp"

#include <algorithm>
#include <cstring>

namespace mortise::journal {

std::string itemKey(const std::string& effect_key, std::size_t item) {
  return effect_key + '.' + std::to_string(item);
}

bool keyPrecedes(const std::string& left, const std::string& right) {
  return strverscmp(left.c_str(), right.c_str()) < 0;  // it compares runs of digits as numbers
}

void sortAsTree(std::vector<Record>& records) {
  std::ranges::stable_sort(records, keyPrecedes, [](const Record& record) {
    if (record.as<Review>() && record.key.ends_with("input")) {
      return record.key.substr(0, record.key.rfind("input"));  // before all else of its run
    }
    if (record.as<Attached>()) return std::string();
    return record.as<SubRunAnswer>() ? record.key + "/end" : record.key;
  });
}

std::string_view effectKeyOf(std::string_view key) {
  return key.substr(0, key.rfind('.'));
}

std::string_view subRunKeyOf(std::string_view key) {
  const std::size_t slash = key.rfind('/');
  return slash == std::string_view::npos ? std::string_view() : key.substr(0, slash);
}

}  // namespace mortise::journal
