// Which schemas OpenAI and Anthropic are asked to enforce: those that they can, and that describe
// only a shape. A value that was forced to fit would pass the gate, though nobody meant it.
#pragma once

#include "model/apis/api.hpp"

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

}  // namespace mortise::model
