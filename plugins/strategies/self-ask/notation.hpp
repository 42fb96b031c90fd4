// The lines in which the model asks and answers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

struct FollowUp {
  std::string question;  ///< empty if the reply starts with the answer to an earlier one
  std::string answer;    ///< the model's own, if it gave one
};

struct ParsedReply {
  std::string prose;  ///< what came before any marker
  std::vector<FollowUp> follow_ups;
  std::string final_answer;
};

ParsedReply parseReply(std::string_view reply);

/// Where a reply can end, since the rest would be discarded.
std::vector<std::string> stopSequences(bool answers_itself);

std::string followUpLine(std::string_view question);
std::string answerLine(std::string_view answer);
std::string finalLine(std::string_view answer);
