#include <thread>

#include "judge.gen.hpp"

namespace {

using mortise::policy::Verdict;

class Judge {
 public:
  explicit Judge(Config config) : config_(std::move(config)) {}

  Verdict review(const mortise::policy::Subject& subject, const mortise::Context& context) const {
    const bool is_call = subject.stage == mortise::policy::Stage::call;
    const std::string text = is_call ? mortise::writeJson(subject.arguments) : subject.text;
    if (mortise::textField(context.input(), "stage") != config_.stage ||
        text.find(config_.word) == std::string::npos) {
      return Verdict::pass();
    }
    const std::string then = mortise::toText(mortise::toJson(config_.then));
    if (then == "refuse") return Verdict::refuse("it is against the rules");
    if (then == "ask") return Verdict::ask("it is unusual");
    if (then == "throw") throw mortise::ToolError("it broke on " + text);
    while (then == "hang" && !context.cancelled())
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (then == "hang") throw mortise::ToolError("it was given up on");
    return Verdict::replace(mortise::Json(mortise::replaceAll(text, config_.word, "***")));
  }

 private:
  Config config_;
};

}  // namespace

MORTISE_PLUGIN(Judge)
