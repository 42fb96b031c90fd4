#pragma once

#include <cstddef>
#include <string>

namespace mortise {

/// Random lower-case letters and digits, with five bits in each, fit for a secret.
std::string randomId(std::size_t length);

/// From 0 up to 1, for jitter.
double randomFraction();

}  // namespace mortise
