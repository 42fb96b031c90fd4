#include "reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>
#include <mortise/text_file.hpp>

#include "base/units.hpp"
#include "formats/encoding.hpp"

namespace mortise::sql {
namespace {

constexpr int max_script_bytes = 4 * mebibyte;
constexpr int max_memory_bytes = 256 * mebibyte;

// Nothing can be stopped in the middle of a row, so these bound what one row can cost.
constexpr int max_value_bytes = 2 * mebibyte;
constexpr int max_columns = 200;
constexpr int max_instructions = 100'000;
constexpr int max_pattern_bytes = 500;

constexpr std::size_t max_caveat_bytes = 2000;
constexpr int instructions_between_checks = 50;

constexpr std::string_view blanks = " \t\r\n";
constexpr const char* only_reading = "the database is read-only. Give one SELECT statement.";

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](auto known) { return equalsIgnoringCase(name, known); });
}

bool onlyReads(int action, const char* first, const char* second) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
      return true;
    case SQLITE_FUNCTION:
      return !isAmong(second, {"load_extension", "fts3_tokenizer"});
    case SQLITE_PRAGMA:
      // SQLite's own virtual tables ask for these two.
      if (!second && isAmong(first, {"data_version", "page_size"})) return true;
      return isAmong(first, {"table_info", "table_xinfo", "table_list", "index_list", "index_info",
                             "index_xinfo", "foreign_key_list"});
    default:
      return false;
  }
}

/// A dump starts with a pragma, and some pragmas act on the whole process.
int authorizeScript(void* /*data*/, int action, const char* first, const char* second,
                    const char* /*database*/, const char* /*trigger*/) {
  const bool is_guarded = action == SQLITE_PRAGMA || action == SQLITE_FUNCTION;
  return is_guarded && !onlyReads(action, first, second) ? SQLITE_IGNORE : SQLITE_OK;
}

std::string readScript(const Source& source) {
  auto script = readTextUpTo(source.file, max_script_bytes);
  if (!script) {
    throw ToolError(fmt::format("a script may have {} MiB; make a database of it with sqlite3.",
                                max_script_bytes / mebibyte));
  }
  // SQLite would take it for the end, and quietly leave out the rest.
  if (const std::size_t nul = script->find('\0'); nul != std::string::npos) {
    throw ToolError(fmt::format("the script cannot be read: line {} holds a NUL.",
                                positionOf(*script, nul).line));
  }
  return formats::toUtf8(*script, source.encoding);
}

/// The offset of the first word from `at` on, past blanks and comments.
std::size_t firstWord(std::string_view script, std::size_t at) {
  for (;;) {
    at = std::min(script.find_first_not_of(blanks, at), script.size());
    const std::string_view opener = script.substr(at, 2);
    if (opener != "--" && opener != "/*") return at;
    const std::string_view closer = opener == "--" ? "\n" : "*/";
    at = std::min(script.find(closer, at + 2), script.size()) + closer.size();
  }
}

/// Names the lines of the words between two offsets, or else the line of the next word.
std::string linesOf(std::string_view script, std::size_t start, std::size_t end) {
  const std::size_t last_word = script.substr(0, end).find_last_not_of(blanks) + 1;
  const std::size_t first = positionOf(script, firstWord(script, start)).line;
  const std::size_t last = positionOf(script, last_word).line;
  return last > first ? fmt::format("lines {} to {}", first, last) : fmt::format("line {}", first);
}

}  // namespace

Reader::Reader(Source source, std::chrono::duration<double> time_limit, const Context& context)
    : source_(std::move(source)), time_limit_(time_limit), context_(context) {
  try {
    open();
  } catch (const formats::Unreadable& error) {
    throw ToolError(fmt::format("the script cannot be read: {}, or set `encoding`.", error.what()));
  } catch (const common::SqliteError& error) {
    const std::string cause = why_stopped_.empty() ? error.what() : why_stopped_;
    throw ToolError("the database cannot be read: " + cause);
  }
  sqlite3* handle = database_->handle();
  sqlite3_limit(handle, SQLITE_LIMIT_COLUMN, max_columns);
  sqlite3_limit(handle, SQLITE_LIMIT_VDBE_OP, max_instructions);
  sqlite3_limit(handle, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, max_pattern_bytes);
  sqlite3_set_authorizer(handle, authorize, this);
}

int Reader::authorize(void* self, int action, const char* first, const char* second,
                      const char* /*database*/, const char* /*trigger*/) {
  Reader& reader = *static_cast<Reader*>(self);
  if (action == SQLITE_READ && reader.source_.imported && first) {
    reader.read_.insert({{first, ""}, {first, second ? second : ""}});
  }
  if (action == SQLITE_FUNCTION) reader.functions_.insert(toLower(second));
  if (onlyReads(action, first, second)) return SQLITE_OK;
  // To set up a function such as json_each, SQLite compiles an update that it never runs.
  if (action == SQLITE_UPDATE && isAmong(first, {"sqlite_master"})) return SQLITE_IGNORE;
  reader.denied_ = true;
  return SQLITE_DENY;
}

std::string Reader::caveats() const {
  if (!source_.imported) return {};
  std::vector<std::string> said;
  for (const auto& [subject, caveat] : source_.imported->caveats) {
    // A query that reads no column, as count(*) does, gives the table's name as it spelt it.
    const bool is_read = std::ranges::any_of(read_, [&](const Subject& read) {
      return equalsIgnoringCase(read.first, subject.first) && read.second == subject.second;
    });
    const std::string& name = subject.second.empty() ? subject.first : subject.second;
    const bool applies = caveat.functions.empty() ||
                         std::ranges::any_of(caveat.functions, [&](const std::string& function) {
                           return functions_.contains(function);
                         });
    if (is_read && applies) said.push_back(fmt::format("{}: {}.", name, caveat.text));
  }
  const std::string& warnings = source_.imported->warnings;
  if (!warnings.empty()) said.push_back(fmt::format("In this file, {}.", warnings));
  return shorten(join(said, " "), max_caveat_bytes);
}

void Reader::open() {
  const bool is_script = equalsIgnoringCase(source_.file.extension().native(), ".sql");
  const bool in_memory = is_script || source_.imported;
  database_.emplace(in_memory ? ":memory:" : absolute(source_.file),
                    in_memory ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
  sqlite3* handle = database_->handle();
  if (source_.imported) {
    // Calls share the image, which SQLite promises not to change.
    const std::string& image = source_.imported->image;
    auto* bytes = reinterpret_cast<unsigned char*>(const_cast<char*>(image.data()));
    database_->check(sqlite3_deserialize(handle, "main", bytes, std::ssize(image),
                                         std::ssize(image), SQLITE_DESERIALIZE_READONLY));
  }
  sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, max_value_bytes);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  // Otherwise a misspelt "column" is taken for a string, and the query quietly answers wrongly.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_progress_handler(handle, instructions_between_checks, mustStop, this);
  if (is_script) runScript(readScript(source_));
  // Listing the tables connects the virtual ones, which compile writes that they will not run.
  database_->runScript("PRAGMA query_only = ON; PRAGMA table_list");
}

/// A statement at a time, so that a fault can be placed. SQLite stops reading at a wrong word.
void Reader::runScript(const std::string& script) {
  sqlite3* handle = database_->handle();
  sqlite3_set_authorizer(handle, authorizeScript, nullptr);
  for (const char* rest = script.c_str(); *rest != '\0';) {
    const char* const start = rest;
    sqlite3_stmt* made = nullptr;
    int code = sqlite3_prepare_v2(handle, start, -1, &made, &rest);
    const Statement statement(made);
    if (statement) {
      do code = sqlite3_step(made);
      while (code == SQLITE_ROW);
    }
    if (code == SQLITE_OK || code == SQLITE_DONE) continue;

    const std::string lines = linesOf(script, static_cast<std::size_t>(start - script.data()),
                                      static_cast<std::size_t>(rest - script.data()));
    throw common::SqliteError(code, lines + ": " + shorten(sqlite3_errmsg(handle), 500));
  }
  sqlite3_set_authorizer(handle, nullptr, nullptr);
}

Reader::Statement Reader::prepare(const std::string& sql) {
  if (sql.find('\0') != std::string::npos) throw ToolError("a query cannot hold a NUL.");
  const char* rest = sql.c_str();
  const auto compile = [&](Statement& statement) {
    sqlite3_stmt* made = nullptr;
    const int code = sqlite3_prepare_v2(database_->handle(), rest, -1, &made, &rest);
    statement.reset(made);
    return code;
  };
  Statement first;
  Statement second;
  check(compile(first));
  if (!first || sqlite3_stmt_readonly(first.get()) == 0) throw ToolError(only_reading);
  if (compile(second) != SQLITE_OK || second) {
    throw ToolError("there is more than one statement, and none was run. Give one in each call.");
  }
  if (sqlite3_bind_parameter_count(first.get()) > 0) {
    throw ToolError("a placeholder has no value here. Write the value in the query.");
  }
  return first;
}

bool Reader::next(const Statement& statement) {
  const int code = sqlite3_step(statement.get());
  check(code);
  return code == SQLITE_ROW;
}

void Reader::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  if (denied_) throw ToolError(only_reading);
  if (!why_stopped_.empty()) {
    throw ToolError(why_stopped_ + ". Narrow the query with WHERE or LIMIT, or join fewer tables.");
  }
  if (code == SQLITE_BUSY) throw PassingError("the database is locked by a writer.");
  if (code == SQLITE_TOOBIG) {
    throw ToolError(fmt::format("a value is over the limit of {} MiB. Leave that column out.",
                                max_value_bytes / mebibyte));
  }
  if (code == SQLITE_NOMEM) throw ToolError("the query is too large. Write a simpler one.");
  const std::string message = shorten(sqlite3_errmsg(database_->handle()), 500);
  if (message.starts_with("no such table") || message.starts_with("no such column")) {
    throw ToolError(message +
                    ". Get the names from describeDatabase; text goes in 'single quotes'.");
  }
  throw ToolError(message + ". Mend the query, in SQLite's dialect.");
}

int Reader::mustStop(void* self) {
  Reader& reader = *static_cast<Reader*>(self);
  if (reader.context_.cancelled()) {
    reader.why_stopped_ = "the call was cancelled";
  } else if (std::chrono::steady_clock::now() - reader.start_ > reader.time_limit_) {
    reader.why_stopped_ = fmt::format("it ran past the limit of {} s", reader.time_limit_.count());
  } else if (sqlite3_memory_used() - reader.memory_at_start_ > max_memory_bytes) {
    // SQLite's own limit is for the whole process, and would fail the host's store as well.
    reader.why_stopped_ =
        fmt::format("it needs over {} MiB of memory", max_memory_bytes / mebibyte);
  }
  return reader.why_stopped_.empty() ? 0 : 1;
}

}  // namespace mortise::sql
