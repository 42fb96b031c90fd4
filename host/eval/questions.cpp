#include "eval/questions.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/system/file.hpp"
#include "base/units.hpp"
#include "formats/encoding.hpp"
#include "formats/tables/csv.hpp"
#include "formats/tables/table_finder.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/validate.hpp"

namespace mortise::eval {
namespace {

constexpr std::size_t max_data_bytes = 256 * mebibyte;
constexpr std::size_t max_questions = 100'000;
constexpr std::size_t max_faults = 20;

constexpr std::string_view record_shape = R"(
type Answer = string | number | boolean;
type Call = string | { name: string, arguments?: object };
{
  id?: string | number,
  question: string | number,
  answer?: Answer | Answer[],
  answers?: Answer | Answer[],
  /** @maxItems 100 */
  calls?: Call[],
  context?: Record<string, string>,
  [other: string]: any,
})";

void addAnswers(const Json& value, std::vector<std::string>& answers) {
  for (const Json& item : value.is_array() ? value.get_array() : JsonArray(1, value)) {
    std::string answer(trim(toText(item)));
    if (!item.is_null() && !answer.empty()) answers.push_back(std::move(answer));
  }
}

std::vector<ExpectedCall> expectedCalls(const JsonArray& written) {
  std::vector<ExpectedCall> calls;
  for (const Json& call : written) {
    calls.push_back(
        {toText(call.is_string() ? call : field(call, "name")), objectField(call, "arguments")});
  }
  return calls;
}

/// "Answer 2" is one more column of `answers`.
std::string columnName(std::string_view header) {
  const std::string name = toLower(header);
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789_ ") + 1);
  return stem == "answer" || stem == "answers" ? "answers" : name;
}

/// A cell holds JSON where its column needs more than a text.
JsonObject recordOf(const formats::Cells& row, const std::vector<std::string>& columns) {
  JsonObject record;
  JsonArray answers;
  for (std::size_t index = 0; index < std::min(row.size(), columns.size()); ++index) {
    const std::string& cell = row[index].text;
    const std::string& column = columns[index];
    if (cell.empty()) continue;
    if (column == "answers") {
      const Json list = tryParseJson(cell).value_or(Json());
      for (const Json& answer : list.is_array() ? list.get_array() : JsonArray(1, Json(cell))) {
        answers.push_back(answer);
      }
    } else if (column == "calls" && !cell.starts_with('[') && !cell.starts_with('{')) {
      record[column] = toJsonArray({cell});
    } else if (column == "calls" || (column == "context" && cell.starts_with('{'))) {
      record[column] = parseJson(cell);
    } else {
      record[column] = cell;
    }
  }
  record["answers"] = std::move(answers);
  return record;
}

class QuestionReader {
 public:
  explicit QuestionReader(std::string file) : file_(std::move(file)) {}

  void readJsonLines(std::string_view text) {
    for (; !text.empty(); ++line_) {
      const std::string_view line = text.substr(0, text.find('\n'));
      if (!trim(line).empty()) add([&] { return parseJson(line, JsonRules::lenient); });
      text.remove_prefix(std::min(text.size(), line.size() + 1));
    }
  }

  void readTable(std::string_view text) {
    formats::CsvReader reader(text);
    separator_ = reader.separator();
    std::vector<std::string> columns;
    while (auto row = reader.next()) {
      line_ = reader.line();
      if (columns.empty()) {  // a title or a note may stand above the header
        std::ranges::transform(row->cells, std::back_inserter(columns), columnName,
                               &formats::Cell::text);
        if (std::ranges::count(columns, "question") == 0) columns.clear();
      } else if (formats::filledCells(row->cells) > 0) {
        addRow(std::move(row->cells), columns);
      }
    }
    if (columns.empty()) {
      faults_.add({file_}, "no column is named question; start with a row such as question,answer");
    }
  }

  std::vector<Question> finish() {
    settleNumbers();
    if (faults_.empty() && questions_.empty()) faults_.add({file_}, "there are no questions in it");
    faults_.throwIfAny();
    return std::move(questions_);
  }

 private:
  Place place() const { return {file_, line_, 1}; }

  /// All the answers together tell what one such as "1,200" means.
  void settleNumbers() {
    formats::Evidence evidence;
    for (const Question& question : questions_) {
      // Where commas separate, an answer such as "1,2" is more likely a list than evidence.
      if (separator_ == ",") break;
      for (const std::string& answer : question.answers) {
        if (const auto number = formats::readNumber(answer)) evidence.add(*number);
      }
    }
    for (Question& question : questions_) {
      question.numbers = evidence.convention().value_or(question.numbers);
      line_ = question.place.line;
      for (const std::string& answer : question.answers) {
        const auto number = formats::readNumber(answer);
        if (number && number->american.empty()) question.numbers = formats::Convention::european;
        if (!number || !number->isAmbiguous() || evidence.conventionFor(answer, separator_))
          continue;
        fault(
            fmt::format("the answer {} may mean {} or {}; write it with no mark between "
                        "thousands, or with more or fewer than three decimals",
                        answer, number->american, number->european));
      }
    }
  }

  void addRow(formats::Cells row, const std::vector<std::string>& columns) {
    while (row.back().text.empty()) row.pop_back();
    if (row.size() <= columns.size()) {
      add([&] { return recordOf(row, columns); });
      return;
    }
    fault(
        fmt::format("the row has {} cells and the header {}; put quotes around a cell that "
                    "holds the separator",
                    row.size(), columns.size()));
  }

  void add(const std::function<Json()>& read_record) {
    try {
      Json record = read_record();
      dropUnusable(record);
      const types::Faults faults = types::validate(*type_, record);
      faults.empty() ? addQuestion(record) : fault(types::describe(faults.first.front()));
    } catch (const JsonError& error) {
      fault(fmt::format("this is not JSON: {}", error.what()));
    }
  }

  /// Other data sets write null for what they lack, and have passages under `context`.
  static void dropUnusable(Json& record) {
    JsonObject* members = record.if_object();
    if (!members) return;
    for (const std::string_view key : {"id", "answer", "answers", "calls"}) {
      if (!findField(record, key)) members->erase(key);
    }
    if (!field(record, "context").is_object()) members->erase("context");
  }

  void addQuestion(const Json& record) {
    if (questions_.size() == max_questions) {
      throw Error(ErrorKind::usage, "{} has more than {} questions; split it", file_,
                  max_questions);
    }
    Question question{.id = findField(record, "id") ? toText(field(record, "id"))
                                                    : std::to_string(questions_.size() + 1),
                      .text = std::string(trim(toText(field(record, "question")))),
                      .context = objectField(record, "context"),
                      .draft = textField(record, "label") == draft_label,
                      .place = place()};
    addAnswers(field(record, "answer"), question.answers);
    addAnswers(field(record, "answers"), question.answers);
    if (findField(record, "calls")) question.calls = expectedCalls(arrayField(record, "calls"));

    if (question.text.empty()) {
      fault("the question is empty");
      return;
    }
    if (question.answers.empty() && !question.calls) {
      fault("there is nothing to score by; give `answers` or `calls`");
      return;
    }
    const auto [first, is_new] = lines_by_id_.emplace(question.id, line_);
    if (!is_new) {
      fault(fmt::format("the id {} is also on line {}; give each question its own",
                        shorten(question.id, 60), first->second));
      return;
    }
    questions_.push_back(std::move(question));
  }

  void fault(std::string_view message) {
    faults_.add(place(), "{}", message);
    if (faults_.size() < max_faults) return;
    faults_.add(place(), "the rest of the file was not read");
    faults_.throwIfAny();
  }

  std::string file_;
  std::string separator_ = ",";
  types::TypePtr type_ = types::parseType(record_shape);
  std::size_t line_ = 1;
  std::vector<Question> questions_;
  std::map<std::string, std::size_t> lines_by_id_;
  Diagnostics faults_;
};

}  // namespace

std::vector<Question> readQuestions(const std::filesystem::path& file) try {
  const std::string bytes = readTextFile(file, max_data_bytes);
  if (formats::isBinary(bytes)) {
    throw Error(ErrorKind::usage, "{} is not text; save it as CSV or JSON Lines", file.string());
  }
  const std::string text = formats::toUtf8(bytes);
  const std::string extension = toLower(file.extension().string());
  const bool json = extension.starts_with(".json") || trim(text).starts_with('{');
  if (json && trim(text).starts_with('[')) {
    throw Error(ErrorKind::usage,
                "{0} is a JSON array; put one object on each line: jq -c '.[]' {0}", file.string());
  }
  QuestionReader reader(file.string());
  json ? reader.readJsonLines(text) : reader.readTable(text);
  return reader.finish();
} catch (const formats::EncodingError& error) {
  throw Error(ErrorKind::usage, "cannot read {}: {}", file.string(), error.what());
}

std::vector<Question> sampleOf(std::vector<Question> questions, std::size_t count) {
  if (count >= questions.size()) return questions;
  // The standard fixes this engine's numbers, but not what std::shuffle makes of them.
  std::mt19937_64 engine;
  std::vector<std::size_t> order(questions.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t index = 0; index < count; ++index) {
    std::swap(order[index], order[index + engine() % (order.size() - index)]);
  }
  order.resize(count);
  std::ranges::sort(order);

  std::vector<Question> sample;
  sample.reserve(count);
  for (const std::size_t index : order) sample.push_back(std::move(questions[index]));
  return sample;
}

}  // namespace mortise::eval
