#include "base/error.hpp"

#include <system_error>

namespace mortise {

std::string describeErrno(int number) {
  return std::generic_category().message(number);
}

}  // namespace mortise
