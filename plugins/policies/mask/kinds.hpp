// The kinds of value that the plugin knows by name.
#pragma once

#include "masker.hpp"

namespace mortise::mask {

Masker emailMasker();
Masker ibanMasker();
Masker cardMasker();
Masker cutIbanMasker();
Masker cutCardMasker();
Masker phoneMasker();

}  // namespace mortise::mask
