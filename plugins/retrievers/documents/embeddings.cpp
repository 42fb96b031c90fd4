#include "embeddings.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::documents {
namespace {

constexpr std::int64_t texts_per_request = 32;
constexpr std::size_t max_embedded_bytes = 1500;  // small models take 512 tokens

std::vector<std::int8_t> quantised(const std::vector<float>& vector) {
  float largest = 0;
  for (const float number : vector) largest = std::max(largest, std::abs(number));
  std::vector<std::int8_t> bytes(vector.size());
  if (!std::isnormal(largest)) return bytes;
  std::ranges::transform(vector, bytes.begin(), [&](float number) {
    return static_cast<std::int8_t>(std::lround(number / largest * INT8_MAX));
  });
  return bytes;
}

/// Empty if the agent has no such model.
std::vector<Meaning> meaningsOf(const std::vector<std::string>& texts, const Context& context) {
  Embeddings embeddings;
  try {
    embeddings = context.embed(texts).value_or(Embeddings());
  } catch (const std::runtime_error& error) {
    throw EmbedderAway(error.what());
  }
  std::vector<Meaning> meanings;
  meanings.reserve(embeddings.vectors.size());
  for (const std::vector<float>& vector : embeddings.vectors) {
    meanings.push_back({fmt::format("{}/{}", embeddings.model, vector.size()), quantised(vector)});
  }
  return meanings;
}

struct Batch {
  std::vector<PassageId> ids;
  std::vector<std::string> texts;
};

/// Ids only grow and passages are embedded in order, so all up to this one have their vectors.
PassageId lastEmbedded(sqlite::Database& database, const std::string& model) {
  sqlite::Query row = database.query(
      "SELECT passage FROM vectors WHERE model = ? ORDER BY passage DESC LIMIT 1", model);
  return row.next() ? row.integer(0) : 0;
}

Batch nextBatch(sqlite::Database& database, const std::string& model) {
  Batch batch;
  sqlite::Query rows =
      database.query("SELECT id, title, text FROM passages WHERE id > ? ORDER BY id LIMIT ?",
                     lastEmbedded(database, model), texts_per_request);
  while (rows.next()) {
    const std::string text = rows.text(1) + '\n' + rows.text(2);
    batch.ids.push_back(rows.integer(0));
    batch.texts.emplace_back(cutUtf8(trim(text), max_embedded_bytes));
  }
  return batch;
}

double countUnembedded(sqlite::Database& database, const std::string& model) {
  sqlite::Query row =
      database.query("SELECT count(*) FROM passages WHERE id > ?", lastEmbedded(database, model));
  row.next();
  return row.real(0);
}

void embedBatch(sqlite::Database& database, const std::string& model, const Batch& batch,
                const Context& context) {
  const std::vector<Meaning> meanings = meaningsOf(batch.texts, context);
  if (std::ranges::count(meanings, model, &Meaning::model) != std::ssize(batch.ids)) {
    throw EmbedderAway("the length of its vectors changed");
  }
  sqlite::Transaction transaction(database);
  for (std::size_t at = 0; at < meanings.size(); ++at) {
    database.run("INSERT INTO vectors VALUES (?, ?, ?)", batch.ids[at], model,
                 std::as_bytes(std::span(meanings[at].vector)));
  }
  transaction.commit();
}

double dot(std::span<const std::int8_t> left, std::span<const std::int8_t> right) {
  constexpr std::size_t block = 64;  // a loop of a fixed length is vectorised even at -O2
  std::int64_t sum = 0;
  std::size_t at = 0;
  for (; at + block <= left.size(); at += block) {
    int part = 0;
    for (std::size_t offset = 0; offset < block; ++offset)
      part += left[at + offset] * right[at + offset];
    sum += part;
  }
  for (; at < left.size(); ++at) sum += std::int64_t{left[at]} * right[at];
  return static_cast<double>(sum);
}

}  // namespace

std::optional<Meaning> meaningOf(const std::string& text, const Context& context) {
  std::vector<Meaning> meanings =
      meaningsOf({std::string(cutUtf8(text, max_embedded_bytes))}, context);
  if (meanings.empty()) return std::nullopt;
  return std::move(meanings.front());
}

bool embedPassages(Index& index, const std::string& model, const Effort& effort) {
  sqlite::Database& database = index.database();
  if (nextBatch(database, model).ids.empty()) return true;
  const Index::WriteLock lock = index.lock(effort);
  if (!lock) return false;

  const double total = countUnembedded(database, model);
  for (double done = 0;;) {
    const Batch batch = nextBatch(database, model);
    if (batch.ids.empty()) return true;
    effort.checkCancelled();
    if (effort.spent()) return false;
    embedBatch(database, model, batch, effort.context());
    done += static_cast<double>(batch.ids.size());
    effort.context().progress(done, total, "embedding");
  }
}

std::vector<Scored> cosinesTo(Index& index, const Meaning& query) {
  const double query_length = std::sqrt(dot(query.vector, query.vector));
  std::vector<Scored> cosines;
  sqlite::Query rows = index.database().query(
      "SELECT passage, vector FROM vectors WHERE model = ? ORDER BY passage", query.model);
  while (rows.next()) {
    const std::string_view bytes = rows.view(1);
    const std::span vector(reinterpret_cast<const std::int8_t*>(bytes.data()), bytes.size());
    const double product = vector.size() == query.vector.size() ? dot(vector, query.vector) : 0;
    const double lengths = query_length * std::sqrt(dot(vector, vector));
    cosines.push_back({rows.integer(0), product == 0 ? 0 : product / lengths});
  }
  return cosines;
}

}  // namespace mortise::documents
