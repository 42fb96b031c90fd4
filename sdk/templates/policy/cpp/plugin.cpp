#include "@name@.gen.hpp"  // made from plugin.toml

using mortise::policy::Subject;
using mortise::policy::Verdict;

class Plugin {
 public:
  // It is asked at each stage in `sees`. If it throws, that counts as a refusal.
  static Verdict review(const Subject& call) {
    if (call.tool != "setRoomTemp") return Verdict::pass();
    const double degrees = mortise::numberField(call.arguments, "temp").value_or(0);
    if (degrees > 85) return Verdict::refuse("no room may be warmer than 85 degrees");
    if (degrees > 78) return Verdict::ask("that costs a lot to heat");
    return Verdict::pass();
  }
};

MORTISE_PLUGIN(Plugin)
