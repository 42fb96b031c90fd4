#include "model/client/history.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "model/apis/api.hpp"
#include "model/protocol/protocol.hpp"

namespace mortise::model {
namespace {

constexpr std::string_view origin_key = "origin";

/// Servers scale an image down to about 1,600 tokens, whatever its size.
constexpr std::size_t image_weight = 6400;

bool showsImages(const StepForm& form) {
  return !form.opening && form.result_bytes == 0 && !form.quirks.has(Quirk::no_images);
}

std::optional<std::size_t> sumOf(std::optional<std::size_t> left,
                                 std::optional<std::size_t> right) {
  return right ? left.value_or(0) + *right : left;
}

void cutResult(std::string& text, std::size_t bytes) {
  if (text.size() <= bytes) return;
  std::string cut = fmt::format("{}\n[truncated to fit the context; it had {} bytes]",
                                cutUtf8(text, bytes), text.size());
  if (cut.size() < text.size()) text = std::move(cut);
}

/// The step as the server is to see it.
Step present(const Step& whole, const StepForm& form) {
  Step step = form.opening ? Step{.user = whole.user} : whole;
  step.results.resize(step.calls.size(), missingResult());
  for (ToolResult& result : step.results) {
    if (form.result_bytes != 0) cutResult(result.text, form.result_bytes);
    if (showsImages(form) || result.images.empty()) continue;
    result.images.clear();
    result.text += "\n[The images cannot be shown here.]";
  }
  if (form.before_gap) {
    appendParagraph(step.user, "[Your first steps on this were removed to fit the context.]");
  }
  // Servers refuse an empty message, two replies in a row, or a history that ends in a reply.
  if (step.results.empty() && trim(step.user).empty()) step.user = "Go on.";

  step.provider.erase(origin_key);
  if (!form.with_provider) step.provider.clear();
  for (ToolCall& call : step.calls) {
    if (!form.with_provider) call.provider.clear();
    if (form.quirks.has(Quirk::plain_ids)) call.id = plainId(call.id);
  }
  if (form.protocol != Protocol::native) writeAsText(step, form.protocol);
  return step;
}

}  // namespace

std::vector<std::string_view> History::steps(const Trim& trim) const {
  const Transcript::Settled& before = settled(trim);
  std::vector<std::string_view> steps;
  steps.reserve(before.encodings.size() + 1);
  steps.assign(before.encodings.begin(), before.encodings.end());
  if (const std::string_view text = step(before.count, trim); !text.empty()) steps.push_back(text);
  return steps;
}

const Transcript::Settled& History::settled(const Trim& trim) const {
  Transcript::Settled& known = transcript_.settled();
  if (known.form != form_ || known.origin != origin_ || known.trim != trim ||
      known.task != transcript_.task()) {
    known = {form_, std::string(origin_), trim, transcript_.task()};
  }
  for (; known.count + 1 < transcript_.size(); ++known.count) {
    const std::string_view text = step(known.count, trim);
    if (!text.empty()) known.encodings.push_back(text);
    known.image_surplus = sumOf(known.image_surplus, imageSurplus(known.count, trim));
  }
  return known;
}

std::string_view History::step(std::size_t index, const Trim& trim) const {
  const std::optional<StepForm> form = formOf(index, trim);
  if (!form) return {};
  const Transcript::Entry& entry = transcript_.at(index);
  return entry.encodings.get(
      *form, [&] { return form->api->encodeStep(present(entry.step, *form), form->quirks); });
}

std::size_t History::weight(std::size_t index, const Trim& trim) const {
  return step(index, trim).size() - imageSurplus(index, trim).value_or(0);
}

std::optional<std::size_t> History::imageSurplus(const Trim& trim) const {
  const Transcript::Settled& before = settled(trim);
  return sumOf(before.image_surplus, imageSurplus(before.count, trim));
}

std::optional<std::size_t> History::imageSurplus(std::size_t index, const Trim& trim) const {
  std::optional<std::size_t> total;
  for (const ToolResult& result : transcript_.at(index).step.results) {
    for (const Image& image : result.images) {
      total = total.value_or(0) + std::max(image.base64.size(), image_weight) - image_weight;
    }
  }
  const std::optional<StepForm> form = total ? formOf(index, trim) : std::nullopt;
  return form && showsImages(*form) ? total : std::nullopt;
}

bool History::hasReasoning(const Trim& trim) const {
  for (std::size_t index = trim.stale; index < transcript_.size(); ++index) {
    const std::optional<StepForm> form = formOf(index, trim);
    if (form && form->with_provider && !form->opening) return true;
  }
  return false;
}

std::optional<StepForm> History::formOf(std::size_t index, const Trim& trim) const {
  const std::size_t task = transcript_.task();
  if (index < trim.first || (index > task && index < trim.resumed)) return std::nullopt;

  const Transcript::Entry& entry = transcript_.at(index);
  const Json* origin = entry.step.provider.if_contains(origin_key);
  StepForm form = form_;
  form.with_provider = index >= trim.stale && origin != nullptr && origin->is_string() &&
                       origin->get_string() == origin_;
  form.opening = index == trim.first;
  form.before_gap = index == task && trim.resumed > task + 1;
  if (index <= trim.shortened && !entry.step.results.empty()) {
    form.result_bytes = index < trim.shortened ? shortened_result_bytes : trim.squeezed;
  }
  return form;
}

void markOrigin(Reply& reply, std::string_view origin) {
  const auto has_provider = [](const ToolCall& call) { return !call.provider.empty(); };
  if (!reply.provider.empty() || std::ranges::any_of(reply.calls, has_provider)) {
    reply.provider[origin_key] = origin;
  }
}

}  // namespace mortise::model
