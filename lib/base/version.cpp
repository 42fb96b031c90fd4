#include "base/version.hpp"

namespace mortise {

std::string_view version() {
  return MORTISE_VERSION;
}

}  // namespace mortise
