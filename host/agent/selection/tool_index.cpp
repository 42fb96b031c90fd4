#include "agent/selection/tool_index.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"

namespace mortise::agent {
namespace {

constexpr std::size_t max_query_bytes = 16 * kibibyte;
constexpr std::size_t max_field_bytes = 16 * kibibyte;

/// Within the 512 tokens of the smallest embedding models.
constexpr std::size_t max_embedded_bytes = 1200;

/// The names, descriptions and literals of a type, at any depth.
std::string wordsOfType(const types::Type& root) {
  std::string text;
  std::vector<const types::Type*> queue{&root};
  std::unordered_set<const types::Type*> seen{&root, nullptr};
  const auto reach = [&](const types::Type* type) {
    if (seen.insert(type).second) queue.push_back(type);
  };
  for (std::size_t next = 0; next < queue.size() && text.size() < max_field_bytes; ++next) {
    const types::Type& type = *queue[next];
    text.append(type.description) += ' ';
    if (type.choices) {
      for (const Json& choice : *type.choices) text.append(toText(choice)) += ' ';
    }
    for (const types::Property& property : type.object.properties) {
      text.append(property.name) += ' ';
      reach(property.type);
    }
    for (const types::Type* part : {type.ref, type.array.items, type.object.others}) reach(part);
    for (const auto* parts : {&type.any_of, &type.one_of, &type.all_of, &type.array.prefix}) {
      std::ranges::for_each(*parts, reach);
    }
  }
  return text;
}

std::vector<std::string> fieldsOf(const Tool& tool) {
  const auto cut = [](std::string_view text) {
    return std::string(cutUtf8(text, max_field_bytes));
  };
  return {tool.name(), cut(tool.signature.description),
          cut(wordsOfType(*tool.signature.parameters))};
}

/// A long task usually says what it wants at its start or at its end.
std::string endsOf(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  const std::size_t tail = cutUtf8(text, text.size() - bytes / 2).size();
  return fmt::format("{} {}", cutUtf8(text, bytes / 2), text.substr(tail));
}

double dotProduct(const std::vector<float>& left, const std::vector<float>& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

void normalise(std::vector<float>& vector) {
  const auto length = static_cast<float>(std::sqrt(dotProduct(vector, vector)));
  if (length == 0) return;
  for (float& number : vector) number /= length;
}

}  // namespace

std::vector<std::string> ToolIndex::rank(const Offer& pool, std::string_view query, std::size_t top,
                                         const Cancellation& cancellation) const {
  query = trim(query);
  if (query.empty()) return {};
  const std::unordered_set<const Tool*> allowed(pool.tools().begin(), pool.tools().end());
  const auto within_pool = [&](std::vector<double> scores) {
    for (std::size_t index = 0; index < tools_.size(); ++index) {
      if (!allowed.contains(&tools_[index])) scores[index] = 0;
    }
    return scores;
  };

  std::vector<double> scores = within_pool(scoreWords(query));
  if (auto meaning = scoreMeaning(query, cancellation)) {
    scores = fuseScores(scores, within_pool(std::move(*meaning)));
  }
  const auto named = std::ranges::find(tools_, query, &Tool::name);
  if (named != tools_.end() && allowed.contains(&*named)) {
    scores[static_cast<std::size_t>(named - tools_.begin())] = HUGE_VAL;
  }

  std::vector<std::string> names;
  for (const std::size_t index : bestPositions(scores, top)) names.push_back(tools_[index].name());
  return names;
}

std::vector<double> ToolIndex::scoreWords(std::string_view query) const {
  std::call_once(indexed_, [this] {
    std::vector<std::vector<std::string>> documents;
    std::ranges::transform(tools_, std::back_inserter(documents), fieldsOf);
    index_.emplace(documents);
  });
  return index_->scores(endsOf(query, max_query_bytes));
}

std::optional<std::vector<double>> ToolIndex::scoreMeaning(std::string_view query,
                                                           const Cancellation& cancellation) const {
  if (embedder_ == nullptr) return std::nullopt;
  try {
    const Vectors asked = embedder_->embed({endsOf(query, max_embedded_bytes)}, cancellation);
    std::vector<double> scores;
    for (const std::vector<float>& vector : vectors(cancellation)) {
      if (vector.size() != asked.front().size()) {
        throw Error(ErrorKind::model, "the embeddings are not all of one length");
      }
      scores.push_back(dotProduct(vector, asked.front()));
    }
    return scores;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::model && error.kind() != ErrorKind::outage) throw;
    logAt(LogLevel::warning, "tools are chosen by their words alone: {}", error.what());
    return std::nullopt;
  }
}

const ToolIndex::Vectors& ToolIndex::vectors(const Cancellation& cancellation) const {
  const CancellableMutex::Lock lock = embedding_.lock(cancellation);
  if (!lock) cancellation.check();
  if (!vectors_.empty()) return vectors_;

  std::vector<std::string> texts;
  texts.reserve(tools_.size());
  for (const Tool& tool : tools_) {
    texts.emplace_back(cutUtf8(join(fieldsOf(tool), "\n"), max_embedded_bytes));
  }
  vectors_ = embedder_->embed(texts, cancellation);
  std::ranges::for_each(vectors_, normalise);
  return vectors_;
}

void Shortlist::favour(const std::vector<std::string>& names) {
  std::erase_if(wanted_,
                [&](const std::string& name) { return std::ranges::count(names, name) > 0; });
  wanted_.insert(wanted_.begin(), names.begin(), names.end());
}

const Offer& Shortlist::choose(const Offer& pool, std::size_t limit) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): its agent keeps every pool
  if (!pool.needsSelection()) return pool;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const std::string& name : wanted_) places.emplace(name, places.size() + 1);

  std::vector<std::pair<std::size_t, std::size_t>>
      candidates;  // a place in this list and in the pool
  for (std::size_t index = 0; const Tool* tool : pool.tools()) {
    if (tool->pinned) {
      candidates.emplace_back(0, index);
    } else if (const auto place = places.find(tool->name()); place != places.end()) {
      candidates.emplace_back(place->second, index);
    }
    ++index;
  }
  std::ranges::sort(candidates);
  candidates.resize(std::min(candidates.size(), limit));
  std::ranges::sort(candidates, {}, [](const auto& candidate) { return candidate.second; });

  std::vector<const Tool*> tools;
  tools.reserve(candidates.size());
  for (const auto& [place, index] : candidates) tools.push_back(pool.tools()[index]);
  if (!chosen_ || chosen_->tools() != tools || &chosen_->whole() != &pool) {
    chosen_ = std::make_shared<const Offer>(std::move(tools), &pool);
  }
  return *chosen_;
}

}  // namespace mortise::agent
