// Model::embed: requests to `/embeddings`, in batches that shrink until the server takes them.

#include <algorithm>
#include <iterator>

#include <mortise/text.hpp>

#include "model/apis/wire.hpp"
#include "model/client/endpoint.hpp"
#include "model/model.hpp"

namespace mortise::model {
namespace {

using Vectors = std::vector<std::vector<float>>;

/// Servers that take fewer say so, and the batch is then halved.
constexpr std::size_t first_batch_size = 64;

/// A text that is refused on its own is cut by a quarter at a time, while it is longer than this.
constexpr std::size_t shortest_cut_text = 200;

std::string embeddingRequest(const manifest::ModelSettings& settings,
                             std::span<const std::string> texts, std::size_t max_bytes) {
  JsonObject body{{"model", settings.name}};
  // The rest of `extra` may have come from the chat model's table.
  if (const Json* size = settings.extra.if_contains("dimensions")) body["dimensions"] = *size;
  JsonArray& input = body["input"].emplace_array();
  for (const std::string& text : texts) {
    input.emplace_back(text.empty() ? " " : cutUtf8(text, max_bytes));
  }
  return writeJson(body);
}

std::vector<float> vectorOf(const Json& item) {
  std::vector<float> vector;
  for (const Json& number : arrayField(item, "embedding")) {
    if (!number.is_number()) return {};
    vector.push_back(static_cast<float>(number.to_number<double>()));
  }
  return vector;
}

Vectors readVectors(std::string_view body, std::size_t count) {
  const Json message = readMessage(body);

  const JsonArray& items = arrayField(message, "data");
  Vectors vectors(count);
  for (std::int64_t position = 0; const Json& item : items) {
    const auto index = static_cast<std::size_t>(integerField(item, "index").value_or(position));
    if (index < count) vectors[index] = vectorOf(item);
    ++position;
  }
  const auto is_sound = [&](const std::vector<float>& vector) {
    return !vector.empty() && vector.size() == vectors.front().size();
  };
  if (items.size() != count || !std::ranges::all_of(vectors, is_sound)) {
    throw ApiError(ApiErrorKind::permanent,
                   fmt::format("the reply does not hold {} embeddings of one length", count));
  }
  return vectors;
}

bool asksForLess(const ApiError& fault) {
  return fault.kind == ApiErrorKind::too_long ||
         (fault.status != 429 &&
          (fault.says("batch") || fault.says("too many") || fault.says("tokens per request") ||
           fault.says("context length") || fault.says("context size")));
}

}  // namespace

Vectors Model::embed(const std::vector<std::string>& texts,
                     const Cancellation& cancellation) const {
  if (settings().api == manifest::Api::scripted) {
    throw Error(ErrorKind::model, "a scripted model has no embeddings; give this role a url");
  }
  std::span<const std::string> rest = texts;
  Vectors vectors;
  std::size_t batch_size = first_batch_size;
  std::size_t max_bytes = SIZE_MAX;
  for (int failures = 0; !rest.empty();) {
    const auto batch = rest.first(std::min(batch_size, rest.size()));
    try {
      const std::string request = embeddingRequest(settings(), batch, max_bytes);
      std::ranges::move(
          readVectors(endpoint_->post("/embeddings", request, cancellation), batch.size()),
          std::back_inserter(vectors));
      rest = rest.subspan(batch.size());
      failures = 0;
      max_bytes = SIZE_MAX;
    } catch (ApiError& fault) {
      if (batch.size() > 1 && asksForLess(fault)) {
        // If it is one text that is too long, each half that holds it would be work wasted.
        batch_size = fault.says("context") ? 1 : batch.size() / 2;
        continue;
      }
      const std::size_t sent = std::min(max_bytes, batch.front().size());
      if (sent > shortest_cut_text && asksForLess(fault)) {
        max_bytes = sent / 4 * 3;
        continue;
      }
      // The advice that goes with kinds such as `too_long` is about chats, and would mislead here.
      if (fault.kind != ApiErrorKind::transient) fault.kind = ApiErrorKind::permanent;
      endpoint_->awaitRetry(fault, ++failures, {}, cancellation);
    }
  }
  return vectors;
}

}  // namespace mortise::model
