#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/concurrency/cancellation.hpp"

namespace mortise::model {

struct LocalRequest {
  std::string_view path;
  std::string_view body;
  Duration timeout;
  std::string_view run;      ///< empty for embeddings
  std::string_view purpose;  ///< as in Request
};

/// Stands in for HTTP, for a model in this process, and gives the response's body. Throws a
/// net::TransferError, or what Cancellation::check throws.
using Transport = std::function<std::string(const LocalRequest&, const Cancellation&)>;

}  // namespace mortise::model
