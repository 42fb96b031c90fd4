#include "serve/routes/chat.hpp"

#include <algorithm>
#include <span>

#include <mortise/base64.hpp>
#include <mortise/text.hpp>

#include "model/transcript/step.hpp"
#include "run/context/attachments.hpp"

namespace mortise::serve {
namespace {

/// The file in a part of the type `image_url` or `file`, if that holds a data URL in base64.
std::optional<run::Attachment> attachmentIn(const Json& part) {
  const Json& image = field(part, "image_url");
  const Json& file = field(part, "file");
  std::string_view url = image.is_null() ? textField(file, "file_data") : textField(image, "url");
  if (image.is_string()) url = image.get_string();
  const std::string_view head = url.substr(0, url.find(','));
  if (head == url || !head.starts_with("data:") || !head.ends_with(";base64")) return std::nullopt;
  std::optional<std::string> bytes = decodeBase64(url.substr(head.size() + 1));
  if (!bytes) return std::nullopt;
  return run::Attachment{.name = std::string(textField(file, "filename")),
                         .media_type = std::string(head.substr(head.find(':') + 1)),
                         .contents = std::move(*bytes)};
}

/// A client sends its whole history each time, so to refuse an earlier part would end the chat.
std::string contentOf(const Json& message, bool is_latest,
                      std::vector<run::Attachment>* attachments = nullptr) {
  std::string text(textField(message, "content"));
  for (const Json& part : arrayField(message, "content")) {
    const std::string_view type = textField(part, "type");
    if (type == "text" || type == "refusal") {
      model::appendParagraph(text, textField(part, type));
    } else if (auto file = attachments ? attachmentIn(part) : std::nullopt) {
      if (file->name.empty()) file->name = fmt::format("attachment-{}", attachments->size() + 1);
      file->is_resent = !is_latest;
      model::appendParagraph(text, fmt::format("[attached: {}]", shorten(file->name, 200)));
      attachments->push_back(std::move(*file));
    } else if (is_latest) {
      throw Error(ErrorKind::usage,
                  "a message has a part of type {} that an agent cannot take; send text, or an "
                  "`image_url` or a `file` with a data URL in base64",
                  shorten(type, 40));
    } else {
      model::appendParagraph(text,
                             fmt::format("[{}, which cannot be shown here]", shorten(type, 40)));
    }
  }
  return text;
}

/// Some clients end with an empty reply, for the model to fill.
std::span<const Json> withoutEmptyEnd(std::span<const Json> messages) {
  while (messages.size() > 1 && textField(messages.back(), "role") == "assistant" &&
         trim(contentOf(messages.back(), false)).empty() &&
         arrayField(messages.back(), "tool_calls").empty()) {
    messages = messages.first(messages.size() - 1);
  }
  return messages;
}

std::size_t countParagraphs(std::string_view text) {
  std::size_t count = 1;
  for (std::size_t at = 0; (at = text.find("\n\n", at)) != std::string_view::npos; at += 2) ++count;
  return count;
}

/// The id of a call is that of its run, `_`, and that of its wait.
Dialogue::ToolResult toolResultIn(const Json& message) {
  const std::string id(textField(message, "tool_call_id"));
  const std::size_t joint = std::min(id.rfind('_'), id.size());
  return {id.substr(0, joint), id.substr(std::min(joint + 1, id.size())),
          contentOf(message, false)};
}

JsonObject toolCallFor(const std::string& run, const run::Pending& pending) {
  const JsonObject function{{"name", pending.tool}, {"arguments", writeJson(pending.arguments)}};
  return {{"id", run + '_' + pending.id}, {"type", "function"}, {"function", function}};
}

}  // namespace

const run::Pending* firstQuestion(const run::Report& report) {
  const auto found =
      std::ranges::find(report.pending, run::PendingKind::question, &run::Pending::kind);
  return found == report.pending.end() ? nullptr : &*found;
}

Dialogue::Dialogue(const JsonArray& sent) {
  const std::span<const Json> messages = withoutEmptyEnd(sent);
  std::string answer;
  bool is_opening = true;
  for (const Json& message : messages) {
    const std::string_view role = textField(message, "role");
    if (role == "tool") {
      results.push_back(toolResultIn(message));
      continue;
    }
    results.clear();
    if (role == "assistant") {
      model::appendParagraph(answer, contentOf(message, false));
      continue;
    }
    // A greeting that opens the chat has no turn to belong to, and strict servers refuse it.
    if (!answer.empty() && !input.empty()) {
      history.push_back({std::exchange(input, {}), answer});
    }
    answer.clear();
    model::appendParagraph(input, contentOf(message, &message == &messages.back(), &attachments));
    is_opening &= role != "user";
    if (is_opening && !input.empty()) system_paragraphs = countParagraphs(input);
  }
  while (attachments.size() > run::max_attachments && attachments.front().is_resent)
    attachments.erase(attachments.begin());
  if (!results.empty()) input.clear();
  if (textField(messages.back(), "role") == "assistant") {
    throw Error(ErrorKind::usage, "the last message must be the user's, or a tool's result");
  }
}

ChatAnswer::ChatAnswer(const run::Report& report) {
  if (report.answer || report.finish_reason) {
    text = report.answer.value_or("");
    if (report.finish_reason) finish_reason = nameOf(*report.finish_reason);
    if (report.status == store::Status::limit) finish_reason = "length";
    return;
  }
  if (report.status != store::Status::paused) {
    const run::Failure failure =
        report.error.value_or(run::Failure{ErrorKind::interrupted, "the run was interrupted"});
    throw Error(failure.kind, "{}", failure.message);
  }
  if (const run::Pending* question = firstQuestion(report)) {
    // The question comes last, since the next request is known by that.
    text = (question->reason.empty() ? "" : fmt::format("Note that {}.\n", question->reason)) +
           question->question;
    return;
  }
  for (const run::Pending& pending : report.pending) {
    if (pending.kind != run::PendingKind::external) continue;
    tool_calls.push_back(toolCallFor(report.run, pending));
    finish_reason = "tool_calls";
  }
  if (tool_calls.empty()) {
    text = fmt::format("This is waiting for a person's approval. Its reference is {}.", report.run);
  }
}

JsonObject chatUsage(const run::Usage& usage) {
  return {{"prompt_tokens", usage.input_tokens},
          {"completion_tokens", usage.output_tokens},
          {"total_tokens", usage.input_tokens + usage.output_tokens},
          {"prompt_tokens_details", JsonObject{{"cached_tokens", usage.cached_tokens}}}};
}

ChatText::ChatText(const agent::Agent& agent)
    : streams_(!agent.manifest().output && agent.strategy().streams) {}

std::string ChatText::add(const FeedEvent& event) {
  const bool of_sub_run = event.key.find('/') != std::string::npos;
  if (!streams_ || of_sub_run) return {};
  missed_drafts_ |= std::holds_alternative<Gap>(event.what);
  const auto* notice = std::get_if<run::Notice>(&event.what);
  if (const auto* draft = std::get_if<run::Draft>(notice); draft && !missed_drafts_) {
    draft_ += draft->text;
    return advanceTo(draft_, false);
  }
  const auto* entry = std::get_if<store::Entry>(&event.what);
  const bool is_reply = entry && entry->kind == journal::Reply::entry_kind;
  if (!is_reply && !std::get_if<run::Retry>(notice)) return {};
  missed_drafts_ = false;
  is_broken_ |= !is_reply && !trim(draft_).empty() && draft_ == paragraph_;
  const bool was_streamed = !std::exchange(draft_, {}).empty();
  if (!is_reply || (!was_streamed && !is_broken_)) return {};
  return advanceTo(journal::toRecord(*entry).as<journal::Reply>()->text, true);
}

std::string ChatText::finish(std::string_view answer, bool has_ended) {
  is_broken_ &= has_ended;  // a client needs what the run waits for, which is no answer
  std::string rest = advanceTo(answer, true);
  if (!is_broken_) return rest;
  throw Error(ErrorKind::outage,
              "the model's reply broke off, and its next try said something else, so discard the "
              "text so far; the run went on, and GET /v1/runs/ID has its outcome");
}

std::string ChatText::advanceTo(std::string_view text, bool is_whole) {
  if (text.starts_with(paragraph_)) {
    const std::string_view more = text.substr(paragraph_.size());
    paragraph_ += more;
    is_broken_ = false;
    return std::string(more);
  }
  const bool is_same = trim(text) == trim(paragraph_);
  if (is_same && is_whole) is_broken_ = false;
  const bool said_already = is_same || trim(text).empty();
  if (is_broken_ || said_already || (!is_whole && paragraph_.starts_with(text))) return {};
  paragraph_ = text;
  return "\n\n" + paragraph_;
}

}  // namespace mortise::serve
