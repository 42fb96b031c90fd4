#include "cli/terminal/narration.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "run/entry_kinds.hpp"

namespace mortise::cli {
namespace {

namespace entry = run::entry;

constexpr std::size_t max_retold_bytes = 2000;

class Narrator {
 public:
  Narrator(const run::Event& event, std::size_t max_bytes)
      : key_(event.key), kind_(event.kind), body_(event.body), max_bytes_(max_bytes) {}

  std::vector<Line> lines() && {
    if (kind_ == entry::reply && findField(body_, "gave_up")) {
      add(Tone::waiting, "~ ", fmt::format("models.{} has taken over", text("model")));
    }
    if (entry::effectOf(kind_) == "call") {
      tellCall();
    } else if (entry::effectOf(kind_) == "run") {
      tellSubRun();
    } else if (kind_ == entry::retrieve) {
      tellRetrieval();
    } else if (kind_ == entry::tools) {
      add(Tone::faint, "* ",
          "best tools: " + shorten(join(textsField(body_, "tools"), ", "), max_bytes_));
    } else if (kind_ == entry::step) {
      add(Tone::faint, "* ", fmt::format("{}: {}", text("kind"), text("text")));
    } else if (kind_ == entry::reply && findField(body_, "refused")) {
      add(Tone::bad, "! ", textField(body_, "refused"));
    } else if (kind_ == entry::failure) {
      add(Tone::bad, "! ", text("error"));
    } else if (kind_ == "retry") {
      add(Tone::waiting, "~ ", fmt::format("{}; trying again in {}", text("reason"), time()));
    } else if (kind_ == "progress" && findField(body_, "message")) {
      add(Tone::faint, "  ~ ", text("message"));
    }
    return std::move(lines_);
  }

 private:
  void tellCall() {
    if (findField(body_, "arguments") || findField(body_, "asked")) {
      const Json& arguments = field(body_, flagField(body_, "admitted") ? "arguments" : "asked");
      add(Tone::call, "> ",
          fmt::format("{} {}", text("tool"), shorten(toText(arguments), max_bytes_)));
      for (const std::string& repair : textsField(body_, "repairs")) {
        add(Tone::faint, "  ~ ", "repaired: " + repair);
      }
    }
    if (kind_ == entry::pending) {
      const Json& pending = field(body_, "pending");
      add(Tone::waiting, "  ? ",
          fmt::format("{} waits: {}", text("tool"), textField(pending, "kind")));
    } else if (kind_ == entry::decision) {
      const std::string value = findField(body_, "value") ? " " + text("value") : "";
      add(Tone::waiting, "  ? ",
          fmt::format("{} decided: {}{}", text("by"), text("verdict"), value));
    } else if (kind_ == entry::result && flagField(body_, "failed")) {
      add(Tone::bad, "  ! ", textField(body_, "text"));
    } else if (kind_ == entry::result) {
      const std::string took = findField(body_, "ms") ? fmt::format(" ({})", time()) : "";
      add(Tone::good, "  < ", fmt::format("{}{}: {}", text("tool"), took, text("text")));
    }
  }

  void tellSubRun() {
    if (kind_ == entry::start) {
      add(Tone::strong, "+ ", fmt::format("{}: {}", text("strategy"), text("task")));
    } else if (findField(body_, "error")) {
      add(Tone::bad, "  ! ", text("error"));
    } else {
      add(Tone::good, "  = ", text("text"));
    }
  }

  void tellRetrieval() {
    add(Tone::call, "> ", "retrieve " + text("query"));
    for (const Json& hit : arrayField(body_, "hits")) {
      add(Tone::good, "  < ",
          fmt::format("{} ({}: {})", textField(hit, "title"), textField(hit, "source"),
                      textField(hit, "id")));
    }
    if (arrayField(body_, "hits").empty()) add(Tone::faint, "  < ", "nothing");
    for (const std::string& failure : textsField(body_, "failures"))
      add(Tone::bad, "  ! ", failure);
  }

  std::string text(std::string_view name) const {
    return shorten(trim(toText(field(body_, name))), max_bytes_);
  }

  std::string time() const {
    return formatDuration(Duration(integerField(body_, "ms").value_or(0)));
  }

  void add(Tone tone, std::string_view marker, std::string_view text) {
    std::ranges::move(marked(key_, tone, marker, text), std::back_inserter(lines_));
  }

  std::string_view key_;
  std::string_view kind_;
  const Json& body_;
  std::size_t max_bytes_;
  std::vector<Line> lines_;
};

std::vector<Line> replyLines(const run::Record& record) {
  run::Usage usage;
  usage.count(record.kind, record.body);
  const std::string_view role = textField(record.body, "model");
  const Duration took(integerField(record.body, "ms").value_or(0));
  std::vector<Line> lines =
      marked(record.key, Tone::faint, "",
             fmt::format("{} ({}, {} tokens in, {} out)", role.empty() ? "model" : role,
                         formatDuration(took), usage.input_tokens, usage.output_tokens));
  const std::string text = shorten(textField(record.body, "text"), max_retold_bytes);
  if (!text.empty()) {
    std::ranges::move(marked(record.key, Tone::plain, "  ", text), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace

std::vector<Line> narrate(const run::Event& event, std::size_t max_bytes) {
  return Narrator(event, max_bytes).lines();
}

std::vector<Line> retell(const run::Record& record) {
  std::vector<Line> lines;
  if (record.kind == entry::reply) lines = replyLines(record);
  std::ranges::move(narrate({record.key, record.kind, record.body}, max_retold_bytes),
                    std::back_inserter(lines));
  return lines;
}

std::vector<Line> marked(std::string_view key, Tone tone, std::string_view marker,
                         std::string_view text) {
  const auto indent = 4 * static_cast<std::size_t>(std::ranges::count(key, '/'));
  std::vector<Line> lines;
  for (const std::string_view line : split(text, '\n')) {
    lines.push_back({tone, fmt::format("{:{}}{:{}}{}", "", indent, lines.empty() ? marker : "",
                                       marker.size(), line)});
  }
  return lines;
}

std::string describe(const run::Usage& usage) {
  std::vector<std::string> parts{countOf(usage.model_calls, "reply", "replies"),
                                 countOf(usage.tool_calls, "call", "calls")};
  if (usage.corrections > 0)
    parts.push_back(countOf(usage.corrections, "correction", "corrections"));
  parts.push_back(fmt::format("{} tokens in, {} out", usage.input_tokens, usage.output_tokens));
  if (usage.cost > 0) parts.push_back(fmt::format("cost {:.4f}", usage.cost));
  return join(parts, ", ");
}

}  // namespace mortise::cli
