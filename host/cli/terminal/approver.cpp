#include "cli/terminal/approver.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <pwd.h>
#include <termios.h>

#include <mortise/text.hpp>

#include "cli/terminal/line_editor.hpp"

namespace mortise::cli {
namespace {

using run::PendingKind;
using run::Verdict;

struct Choice {
  Verdict verdict;
  std::string_view word;    ///< typed whole, or as its first letter
  std::string_view prompt;  ///< for the text that goes with it, if any does
  std::string_view flag;
};

std::vector<Choice> choicesFor(PendingKind kind) {
  const Choice result{Verdict::result, "result", "What it gave, as JSON: ", "--result JSON"};
  const Choice failed{Verdict::deny, "failed", "What went wrong: ", "--deny REASON"};
  switch (kind) {
    case PendingKind::approval:
      return {{Verdict::approve, "yes", "", "--approve"},
              {Verdict::deny, "no", "Reason, for the model: ", "--deny REASON"},
              {Verdict::edit, "edit", "Arguments: ", "--edit JSON"}};
    case PendingKind::question:
      return {{Verdict::answer, "answer", "Answer: ", "--answer TEXT"}};
    case PendingKind::external:
      return {result, failed};
    case PendingKind::unknown_outcome:
      return {{Verdict::approve, "again", "", "--approve"}, result, failed};
  }
  return {};
}

/// Whether a terminal shows nothing for it, or a line editor takes it for a key.
bool isInvisible(char32_t code) {
  constexpr auto spans = std::to_array<std::pair<char32_t, char32_t>>({{0x7F, 0x9F},
                                                                       {0xAD, 0xAD},
                                                                       {0x61C, 0x61C},
                                                                       {0x180E, 0x180E},
                                                                       {0x200B, 0x200F},
                                                                       {0x2028, 0x202E},
                                                                       {0x2060, 0x206F},
                                                                       {0xFEFF, 0xFEFF},
                                                                       {0xE0000, 0xE0FFF}});
  return std::ranges::any_of(
      spans, [code](const auto& span) { return code >= span.first && code <= span.second; });
}

/// The same JSON value, with an escape for each character that would go unseen.
std::string withInvisibleEscaped(std::string_view json) {
  std::string escaped;
  while (!json.empty()) {
    const Character character = firstCharacter(json);
    json.remove_prefix(character.size);
    const auto code = static_cast<unsigned>(character.code);
    if (!isInvisible(character.code)) {
      appendCharacter(escaped, character.code);
    } else if (code <= 0xFFFF) {
      escaped += fmt::format("\\u{:04x}", code);
    } else {  // as a surrogate pair
      const unsigned offset = code - 0x10000;
      escaped +=
          fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + (offset >> 10), 0xDC00 + (offset & 0x3FF));
    }
  }
  return escaped;
}

std::string describeWait(const run::Pending& pending) {
  const std::string call =
      fmt::format("{} {}", pending.tool, withInvisibleEscaped(prettyJson(pending.arguments)));
  switch (pending.kind) {
    case PendingKind::approval:
      return "This call needs approval:\n" + call;
    case PendingKind::question:
      return fmt::format("The agent asks: {}", pending.question);
    case PendingKind::external:
      return "This call is for you to perform:\n" + call;
    case PendingKind::unknown_outcome:
      return fmt::format("Nobody knows whether this call took effect, since {}:\n{}",
                         pending.reason, call);
  }
  return {};
}

std::string describePending(const run::Pending& pending) {
  std::string text = describeWait(pending);
  if (!pending.reason.empty() && pending.kind != PendingKind::unknown_outcome) {
    text += fmt::format("\nNote that {}.", pending.reason);
  }
  for (const std::string& turn : pending.later_turns) {
    text += "\nThe user has said since: " + withInvisibleEscaped(writeJson(Json(turn)));
  }
  return text;
}

std::optional<Choice> pick(const std::vector<Choice>& choices, LineEditor& editor) {
  if (choices.size() == 1) return choices.front();
  std::string prompt;
  for (const Choice& choice : choices) {
    prompt += fmt::format("[{}]{}, ", choice.word.front(), choice.word.substr(1));
  }
  for (;;) {
    const LineEditor::Input input = editor.read(prompt + "[l]ater? ");
    const std::string typed = toLower(input.text);
    const auto names = [&](std::string_view word) {
      return typed == word || typed == word.substr(0, 1);
    };
    if (input.kind != LineEditor::Input::Kind::line || names("later")) return std::nullopt;
    const auto chosen = std::ranges::find_if(choices, names, &Choice::word);
    if (chosen != choices.end()) return *chosen;
  }
}

}  // namespace

std::string shellQuoted(const std::string& word) {
  const bool plain = std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '/' || letter == '.' || letter == '-' ||
           letter == '_';
  });
  return plain ? word : "'" + replaceAll(word, "'", R"('\'')") + "'";
}

std::optional<run::Decision> askInPlace(const run::Pending& pending, const Console& console) {
  ::tcflush(STDIN_FILENO, TCIFLUSH);  // what was typed before the question is no answer to it
  console.tellLine(Tone::strong, "\n" + describePending(pending));
  LineEditor editor;
  const auto choice = pick(choicesFor(pending.kind), editor);
  if (!choice) return std::nullopt;
  run::Decision decision{.id = pending.id, .verdict = choice->verdict, .by = userName()};
  if (choice->prompt.empty()) return decision;

  const bool edits = choice->verdict == Verdict::edit;
  const std::string draft = edits ? withInvisibleEscaped(writeJson(pending.arguments)) : "";
  LineEditor::Input input = editor.read(std::string(choice->prompt), draft);
  if (input.kind != LineEditor::Input::Kind::line) return std::nullopt;
  decision.text = std::move(input.text);
  return decision;
}

void explainPause(const run::Report& report, const std::string& store, const Console& console) {
  console.tellLine(Tone::waiting, fmt::format("Run {} is paused.", report.run));
  for (const run::Pending& pending : report.pending) {
    console.tellLine(Tone::plain, describePending(pending));
    // With the id, a command that is run twice cannot decide the next call unseen.
    for (const Choice& choice : choicesFor(pending.kind)) {
      console.tellLine(Tone::strong,
                       fmt::format("  {} {} --id {}", resumeCommandLine(report.run, store),
                                   choice.flag, pending.id));
    }
  }
}

std::string storeFlag(const std::string& store) {
  if (store.empty()) return "";
  return " --store " + (store::isUrl(store) ? "URL" : shellQuoted(store));
}

std::string resumeCommandLine(const std::string& run, const std::string& store) {
  return "mortise resume " + run + storeFlag(store);
}

std::string userName() {
  const passwd* user = ::getpwuid(::getuid());
  return user ? user->pw_name : fmt::format("uid {}", ::getuid());
}

}  // namespace mortise::cli
