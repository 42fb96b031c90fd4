// Which schemas OpenAI and Anthropic will enforce.
#pragma once

#include "model/api.hpp"

namespace mortise::model {

enum class Vendor { openai, anthropic };

/// What a vendor can enforce in one request. It refuses a request that asks for more.
class StrictRules {
 public:
  explicit StrictRules(Vendor vendor) : vendor_(vendor) {}

  /// Whether `schema` can be strict as it is, beside those that were admitted before.
  bool admit(const Json& schema);

 private:
  struct Tally {
    std::size_t schemas = 0;
    std::size_t optionals = 0;
    std::size_t unions = 0;
  };

  bool fits(const Json& schema, int depth, Tally& tally) const;
  bool objectFits(const Json& schema, int depth, Tally& tally) const;

  Vendor vendor_;
  Tally tally_;
};

/// Anthropic forces only strict schemas, and knows no bounds. So this is the format without its
/// bounds, or else nothing.
Format narrowedForAnthropic(const Format& format);

}  // namespace mortise::model
