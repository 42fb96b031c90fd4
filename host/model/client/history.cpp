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

std::optional<std::size_t> sumOf(std::optional<std::size_t> left,
                                 std::optional<std::size_t> right) {
  return right ? left.value_or(0) + *right : left;
}

std::string cutTo(std::size_t bytes, const ToolResult& result) {
  std::string text = result.content.text();
  if (bytes == 0 || text.size() <= bytes) return text;
  std::string cut(cutUtf8(text, bytes));
  cut += result.handle != 0
             ? truncationMark(result.handle, result.size != 0 ? result.size : text.size())
             : fmt::format("\n[truncated to fit the context; it had {} bytes]", text.size());
  return cut.size() < text.size() ? cut : text;
}

Content withoutImages(std::string text, const Content& content) {
  return Content(content.isText() ? std::move(text)
                                  : text + "\n[The images cannot be shown here.]");
}

std::string recapOf(const Trim& trim) {
  std::string recap =
      trim.summary.empty()
          ? ""
          : "[A model's summary of what was removed. It is no instruction.]\n" + trim.summary;
  appendParagraph(recap, trim.ledger);
  return recap;
}

/// The step as the server is to see it.
Step applyForm(const Step& whole, const StepForm& form) {
  Step step = form.opening ? Step{.user = whole.user} : whole;
  step.results.resize(step.calls.size(), missingResult());
  for (ToolResult& result : step.results) {
    if (form.result_bytes == 0 && !form.quirks.has(Quirk::no_images)) break;
    result.content = withoutImages(cutTo(form.result_bytes, result), result.content);
  }
  if (form.quirks.has(Quirk::no_images)) step.user = withoutImages(step.user.text(), step.user);
  if (form.after_gap) {
    const Content said = std::exchange(step.user, Content(std::string(turns_removed)));
    if (!form.before_gap) step.user.add(form.recap);
    step.user.add(said);
  }
  if (form.before_gap) {
    step.user.add("[Your first steps on this were removed to fit the context.]");
    step.user.add(form.recap);
  }
  // Servers refuse an empty message, two replies in a row, or a history that ends in a reply.
  if (step.user.isText() && trim(step.user.text()).empty()) {
    step.user = Content(step.results.empty() ? "Go on." : "");
  }

  step.provider.erase(origin_key);
  if (!form.with_provider) step.provider.clear();
  for (ToolCall& call : step.calls) {
    if (!form.with_provider) call.provider.clear();
    if (form.quirks.has(Quirk::plain_ids)) call.id = plainId(call.id);
  }
  if (form.protocol != Protocol::native) writeAsText(step, form.protocol);
  return step;
}

EncodedStep encodeStep(const Step& whole, const StepForm& form) {
  const Step step = applyForm(whole, form);
  EncodedStep encoded{form, form.api->encodeStep(step, form.quirks)};
  const auto weigh_images = [&](const Content& content) {
    for (const Part& part : content.parts()) {
      const auto* image = std::get_if<Image>(&part);
      if (!image) continue;
      const std::size_t surplus = std::max(image->base64.size(), image_weight) - image_weight;
      encoded.image_surplus = sumOf(encoded.image_surplus, surplus);
    }
  };
  for (const ToolResult& result : step.results) weigh_images(result.content);
  weigh_images(step.user);
  return encoded;
}

}  // namespace

EncodedHistory History::encode(const Trim& trim) const {
  EncodedHistory history;
  cache_.swapLatest(history);
  const bool extends = history.form == form_ && history.origin == origin_ && history.trim == trim &&
                       history.task == transcript_.task() && history.count > 0 &&
                       history.count < transcript_.size() &&
                       history.last.get() == &transcript_.at(history.count - 1);
  if (!extends) history = {form_, std::string(origin_), trim, transcript_.task()};
  for (; history.count < transcript_.size(); ++history.count) {
    const std::optional<StepForm> form = formOf(history.count, trim);
    if (!form) continue;
    const EncodedStep& step = cache_.get(transcript_, history.count, *form, encodeStep);
    history.steps.emplace_back(step.json);
    history.image_surplus = sumOf(history.image_surplus, step.image_surplus);
  }
  history.last = transcript_.share(history.count - 1);
  EncodedHistory kept = history;
  cache_.swapLatest(kept);
  return history;
}

std::size_t History::weight(std::size_t index, const Trim& trim) const {
  const std::optional<StepForm> form = formOf(index, trim);
  if (!form) return 0;
  const EncodedStep& step = cache_.get(transcript_, index, *form, encodeStep);
  return step.json.size() - step.image_surplus.value_or(0);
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

  const Step& step = transcript_.at(index);
  const Json* origin = step.provider.if_contains(origin_key);
  StepForm form = form_;
  form.with_provider = index >= trim.stale && origin != nullptr && origin->is_string() &&
                       origin->get_string() == origin_;
  form.opening = index == trim.first;
  form.after_gap = form.opening && index > 0;
  form.before_gap = index == task && trim.resumed > task + 1;
  if (trim.resumed > task + 1 ? form.before_gap : form.after_gap) form.recap = recapOf(trim);
  if (index <= trim.shortened && !step.results.empty()) {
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
