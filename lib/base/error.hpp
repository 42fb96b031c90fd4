// The exception that users hear of. A mistake by the model is no error: it goes back to the model.
#pragma once

#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "base/names.hpp"

namespace mortise {

/// Users see these names as `error.kind`, and the journal stores them.
enum class ErrorKind {
  usage,        ///< a command or a request makes no sense
  manifest,     ///< a manifest, or a plugin that it names, is faulty
  not_found,    ///< there is no such run
  conflict,     ///< the run has another owner, or is not waiting for this
  model,        ///< the model's server refused, and would refuse again
  outage,       ///< something is away for now; a resume tries again
  plugin,       ///< a plugin failed in a way that ends the run
  policy,       ///< a policy refused the input or the answer
  store,        ///< the store cannot be read or written
  limit,        ///< a limit of the run was reached
  cancelled,    ///< someone ended the run for good
  interrupted,  ///< the host is stopping; a resume goes on
  divergence,   ///< the strategy no longer does what the journal says it did
  internal,     ///< a fault in the host itself, or no memory
};

constexpr auto namesOf(ErrorKind /*kind*/) {
  return enumNames<ErrorKind>("usage", "manifest", "not_found", "conflict", "model", "outage",
                              "plugin", "policy", "store", "limit", "cancelled", "interrupted",
                              "divergence", "internal");
}

/// The message is for a person. It names the place and, where there is one, the cure.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), kind_(kind) {}

  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

/// The system's words for an `errno` value.
std::string describeErrno(int number);

}  // namespace mortise
