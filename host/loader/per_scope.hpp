#pragma once

#include <functional>
#include <memory>
#include <string>

#include "loader/instance.hpp"

namespace mortise::loader {

/// How many scopes have processes of their own for one instance. The next takes the place of the
/// one that was used longest ago.
inline constexpr std::size_t max_scopes_with_processes = 64;

/// An instance that passes each operation on to one that `start` made for the run's scope.
/// `unscoped` serves the empty scope. `start` may throw an Error.
std::shared_ptr<Instance> perScope(
    std::shared_ptr<Instance> unscoped, bool concurrent,
    std::function<std::shared_ptr<Instance>(const std::string& scope)> start);

}  // namespace mortise::loader
