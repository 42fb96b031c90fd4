#include "notation.hpp"

#include <mortise/markers.hpp>

namespace {

using mortise::Marker;

bool asksNothing(std::string_view question) {
  const std::string said = mortise::comparable(question);
  return said.empty() || said == "no" || said == "none" || said == "noneneeded" || said == "无";
}

ParsedReply readEndingAt(std::string_view reply, const Marker& final_phrase) {
  static const Marker follow_up = {
      {"follow up question", "follow up", "追问", "后续问题", "子问题"}};
  static const Marker intermediate = {{"intermediate answer", "中间答案", "中间回答"}};
  static const Marker final_label = {{"final answer", "最终答案"}};
  // A model that takes the examples for a list goes on to make up the next one.
  static const Marker next_question = {{"question"}, Marker::Kind::line};

  ParsedReply parsed;
  for (const mortise::Section& section : mortise::readSections(
           reply, {&follow_up, &intermediate, &final_phrase, &final_label, &next_question})) {
    if (!section.marker) {
      parsed.prose = section.text;
    } else if (section.is(follow_up)) {
      if (!asksNothing(section.line())) parsed.follow_ups.push_back({section.line()});
    } else if (section.is(intermediate)) {
      if (parsed.follow_ups.empty()) parsed.follow_ups.emplace_back();
      parsed.follow_ups.back().answer = section.text;
    } else if (!section.is(next_question) && !section.text.empty()) {
      parsed.final_answer = section.text;
      break;
    }
  }
  return parsed;
}

}  // namespace

ParsedReply parseReply(std::string_view reply) {
  static const Marker final_phrase = {{"so the final answer is", "the final answer is",
                                       "所以 最终答案是", "最终答案是", "最终答案为"},
                                      Marker::Kind::phrase};
  // An intermediate answer may have these words too, so they count only in want of those above.
  static const Marker loose_phrase = {{"so the answer is"}, Marker::Kind::phrase};

  ParsedReply parsed = readEndingAt(reply, final_phrase);
  if (!parsed.final_answer.empty()) return parsed;
  ParsedReply loose = readEndingAt(reply, loose_phrase);
  return loose.final_answer.empty() ? parsed : loose;
}

std::vector<std::string> stopSequences(bool answers_itself) {
  if (answers_itself) return {"\nQuestion:"};
  std::vector<std::string> stops = mortise::stopsBefore("Intermediate answer");
  stops.insert(stops.end(), {"\n中间答案", "\nQuestion:"});
  return stops;
}

std::string followUpLine(std::string_view question) {
  return std::string("Follow up: ").append(question);
}

std::string answerLine(std::string_view answer) {
  return std::string("Intermediate answer: ").append(answer);
}

std::string finalLine(std::string_view answer) {
  return std::string("So the final answer is: ").append(answer);
}
