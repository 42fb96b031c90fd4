// The input is a model's reply to a strategy.
#include <mortise/markers.hpp>
#include <mortise/text.hpp>

#include "targets.hpp"

namespace mortise::fuzz {
namespace {

void checkSections(std::string_view reply) {
  static const Marker action = {{"action input", "action", "行动"}};
  static const Marker follow_up = {{"follow up", "追问"}};
  static const Marker answer = {{"so the final answer is", "final answer:", "所以 答案是"},
                                Marker::Kind::phrase};
  const std::vector<Section> sections = readSections(reply, {&action, &follow_up, &answer});
  require(!sections.empty() && sections.front().marker == nullptr, "the opening comes first");

  const bool sound = isUtf8(reply);
  std::size_t left = reply.size() + 1;
  std::size_t kept = 0;
  for (const Section& section : sections) {
    require(reply.ends_with(section.rest) && section.rest.size() < left, "sections are in order");
    require(!sound || (isUtf8(section.text) && isUtf8(section.line()) && isUtf8(section.rest)),
            "no character is cut", section.text);
    left = section.rest.size();
    kept += section.text.size();
  }
  require(kept <= reply.size(), "nothing is added");
}

}  // namespace

void markers(std::string_view input) {
  checkSections(input);

  const Chain chain = readChain(std::string(input));
  require(chain.concluded ? !chain.answer.empty() : chain.answer == input, "there is an answer");
  require(!isUtf8(input) || (isUtf8(chain.reasoning) && isUtf8(chain.answer)),
          "no character of a chain is cut");
  require(comparable(" " + std::string(input) + " .") == comparable(input),
          "spaces and a full stop make no difference", comparable(input));
}

}  // namespace mortise::fuzz
