#include "cli/terminal/console.hpp"

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system/file.hpp"
#include "base/units.hpp"

namespace mortise::cli {
namespace {

constexpr std::size_t max_unread_input = 64 * mebibyte;

/// In the order of Tone.
constexpr std::array<std::string_view, 7> tone_codes{"", "2", "1", "36", "32", "31", "33"};

/// A standard descriptor that is closed would be reused for a file, and then be printed to.
void plugClosedDescriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

bool isSameFile(int one, int other) {
  struct stat first{};
  struct stat second{};
  return ::fstat(one, &first) == 0 && ::fstat(other, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

}  // namespace

Console::Console() {
  plugClosedDescriptors();
  output_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  output_is_terminal_ = ::isatty(output_.get()) != 0;
  error_is_terminal_ = ::isatty(STDERR_FILENO) != 0;
  is_one_stream_ = isSameFile(output_.get(), STDERR_FILENO);
  colours_ =
      environmentVariable("NO_COLOR").value_or("").empty() && environmentVariable("TERM") != "dumb";
}

void Console::print(std::string_view text, Tone tone) const {
  if (!tryPrint(text, tone)) {
    throw Error(ErrorKind::internal, "cannot write to stdout: {}", describeErrno(errno));
  }
}

void Console::printLine(std::string_view text, Tone tone) const {
  print(std::string(text) + '\n', tone);
}

bool Console::tryPrint(std::string_view text, Tone tone) const {
  if (!output_is_terminal_) return writeAll(output_.get(), text);
  return writeAll(output_.get(), styled(tone, text));
}

void Console::tell(Tone tone, std::string_view text) const {
  writeAll(STDERR_FILENO, styled(error_is_terminal_ ? tone : Tone::plain, text));
}

void Console::tellLine(Tone tone, std::string_view text) const {
  tell(tone, std::string(text) + '\n');
}

std::string Console::styled(Tone tone, std::string_view text) const {
  if (!colours_ || tone == Tone::plain) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", tone_codes.at(static_cast<std::size_t>(tone)),
                     printable(text));
}

bool Console::interactive() const {
  return error_is_terminal_ && ::isatty(STDIN_FILENO) != 0;
}

std::optional<std::string> Console::readLine() {
  std::size_t end = input_.find('\n', consumed_);
  while (end == std::string::npos) {
    input_.erase(0, std::exchange(consumed_, 0));
    const std::size_t searched = input_.size();
    if (!readMore()) {
      if (input_.empty()) return std::nullopt;
      input_ += '\n';
    }
    end = input_.find('\n', searched);
  }
  std::string_view line = std::string_view(input_).substr(consumed_, end - consumed_);
  consumed_ = end + 1;
  if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
    throw Error(ErrorKind::usage, "stdin is UTF-16; pipe it through `iconv -f UTF-16 -t UTF-8`");
  }
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  return std::string(line);
}

std::string Console::readAll() {
  while (readMore()) {
  }
  std::string text = readLine().value_or("");
  while (const auto line = readLine()) text.append("\n").append(*line);
  return text;
}

bool Console::readMore() {
  if (input_.size() > max_unread_input) {
    throw Error(ErrorKind::usage, "stdin has a line or a text of over {}; send less at a time",
                formatSize(max_unread_input));
  }
  if (input_ended_) return false;
  std::array<char, 64 * kibibyte> block;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  ssize_t count = 0;
  do {
    ::poll(&input, 1, -1);  // a parent may hand down a pipe that does not block
    count = ::read(STDIN_FILENO, block.data(), block.size());
  } while (count < 0 && (errno == EINTR || errno == EAGAIN));
  if (count < 0) throw Error(ErrorKind::usage, "cannot read stdin: {}", describeErrno(errno));
  input_.append(block.data(), static_cast<std::size_t>(count));
  input_ended_ = count == 0;
  return !input_ended_;
}

}  // namespace mortise::cli
