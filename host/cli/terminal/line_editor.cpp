#include "cli/terminal/line_editor.hpp"

#include <clocale>
#include <cstdio>
#include <string_view>

#include <histedit.h>
#include <langinfo.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/system/file.hpp"
#include "cli/terminal/interruption.hpp"

namespace mortise::cli {
namespace {

constexpr int history_lines = 1000;

/// libedit drops what its locale cannot encode, and our text is UTF-8 whatever the user's is.
EditLine* openEditor() {
  std::setlocale(LC_CTYPE, "");
  if (std::string_view(nl_langinfo(CODESET)) != "UTF-8") std::setlocale(LC_CTYPE, "C.UTF-8");
  return el_init("mortise", stdin, stderr, stderr);
}

char* currentPrompt(EditLine* editor) {
  void* prompt = nullptr;
  el_get(editor, EL_CLIENTDATA, &prompt);
  return static_cast<std::string*>(prompt)->data();
}

/// While it lives, the terminal puts marks around pasted text, which tell it from typing.
class BracketedPaste {
 public:
  BracketedPaste() { send("\x1b[?2004h"); }
  ~BracketedPaste() { send("\x1b[?2004l"); }
  BracketedPaste(const BracketedPaste&) = delete;
  BracketedPaste& operator=(const BracketedPaste&) = delete;

 private:
  static void send(const char* code) {
    if (environmentVariable("TERM").value_or("dumb") != "dumb") std::fputs(code, stderr);
  }
};

/// Bound to the mark that opens a paste. It inserts all the pasted text into the line, so that a
/// line break in it does not act as Enter.
unsigned char insertPaste(EditLine* editor, wint_t /*key*/) {
  constexpr std::wstring_view end_mark = L"\x1b[201~";
  std::wstring pasted;
  wchar_t next = 0;
  wchar_t open_break = 0;  // CR and LF together, in either order, are one line break
  while (!pasted.ends_with(end_mark)) {
    if (el_wgetc(editor, &next) != 1) return CC_EOF;
    const bool breaks = next == L'\r' || next == L'\n';
    const bool completes = breaks && open_break != 0 && next != open_break;
    open_break = breaks && !completes ? next : L'\0';
    if (!completes && next != 0) pasted += breaks ? L'\n' : next;
  }
  pasted.resize(pasted.size() - end_mark.size());
  el_winsertstr(editor, pasted.c_str());
  return CC_REFRESH;
}

}  // namespace

LineEditor::LineEditor() : history_(history_init(), history_end), editor_(openEditor(), el_end) {
  if (!history_ || !editor_) throw Error(ErrorKind::internal, "cannot set up the terminal");
  HistEvent event{};
  history(history_.get(), &event, H_SETSIZE, history_lines);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  el_set(editor_.get(), EL_CLIENTDATA, static_cast<void*>(&prompt_));
  el_set(editor_.get(), EL_PROMPT, currentPrompt);
  el_set(editor_.get(), EL_EDITOR, "emacs");
  el_set(editor_.get(), EL_HIST, history, history_.get());
  el_set(editor_.get(), EL_SIGNAL, 1);
  el_source(editor_.get(), nullptr);
  el_wset(editor_.get(), EL_ADDFN, L"insert-paste", L"Insert pasted text", insertPaste);
  el_set(editor_.get(), EL_BIND, "\\e[200~", "insert-paste", nullptr);
}

LineEditor::Input LineEditor::read(std::string prompt, const std::string& draft) {
  // libedit restores the terminal and then passes a signal on; this keeps it from ending us.
  const Interruption interruption;
  const BracketedPaste bracketed_paste;
  prompt_ = std::move(prompt);
  if (!draft.empty()) el_push(editor_.get(), draft.c_str());
  int count = 0;
  const char* line = el_gets(editor_.get(), &count);
  if (line) return {Input::Kind::line, std::string(trim(line))};
  std::fputc('\n', stderr);
  return {Interruption::latestSignal() == SIGINT ? Input::Kind::interrupted : Input::Kind::ended};
}

void LineEditor::remember(const std::string& line) {
  HistEvent event{};
  history(history_.get(), &event, H_ENTER, line.c_str());
}

}  // namespace mortise::cli
