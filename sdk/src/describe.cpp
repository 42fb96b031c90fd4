#include <algorithm>

#include <mortise/describe.hpp>
#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise {

std::string describeTools(const Run& run) {
  std::vector<std::string> signatures;
  for (const ToolSummary& tool : run.toolSummaries()) {
    signatures.emplace_back(trim(run.toolDetails(tool.name).signature));
  }
  return join(signatures, "\n\n");
}

std::string markedExcerpt(std::string_view text, std::string_view focus, std::size_t max_bytes) {
  std::string excerpt = relevantSentences(text, focus, max_bytes);
  if (trim(text).size() <= max_bytes) return excerpt;
  return excerpt + " [an excerpt; the whole has " + std::to_string(text.size()) + " bytes]";
}

std::string describeHits(std::span<const Hit> hits, std::string_view focus,
                         std::size_t max_hit_bytes) {
  std::vector<std::string> passages;
  for (const Hit& hit : hits) {
    const std::string title = hit.title.empty() ? "" : hit.title + ": ";
    passages.push_back(title + markedExcerpt(hit.text, focus, max_hit_bytes));
  }
  return join(passages, "\n\n");
}

std::string describeEvidence(std::span<const Evidence> evidence, std::string_view focus) {
  constexpr std::size_t total_bytes = 16'384;
  constexpr std::size_t least_bytes = 512;
  std::vector<std::string> items;
  for (const Evidence& piece : evidence) {
    const std::size_t share = std::max(total_bytes / evidence.size(), least_bytes);
    const std::string origin = shorten(piece.origin, least_bytes);
    const std::string topic = origin + '\n' + shorten(focus, total_bytes);
    items.push_back("- " + origin + ": " + markedExcerpt(piece.text, topic, share));
  }
  return join(items, "\n");
}

}  // namespace mortise
