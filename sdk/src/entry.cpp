#include <algorithm>
#include <array>

#include <mortise/detail/entry.hpp>

#include "request.hpp"

namespace mortise::detail {
namespace {

mortise_status refuse(mortise_sink* sink, mortise_status status, std::string_view reason) {
  sink->put(sink, MORTISE_PART_TEXT, borrow(""), borrow(reason));
  return status;
}

JsonArray writeFindings(const std::vector<Finding>& findings) {
  JsonArray written;
  for (const Finding& finding : findings) {
    written.push_back(JsonObject{{"path", finding.path}, {"message", finding.message}});
  }
  return written;
}

Result jsonResult(JsonObject object) {
  Result result;
  result.json(std::move(object));
  return result;
}

}  // namespace

mortise_status serve(Handler handler, const Operation& operation, mortise_text json,
                     mortise_sink* sink) noexcept {
  try {
    const Json input = parseJson({json.data, json.size}, JsonRules::lenient);
    const std::optional<Result> result = handler(operation, input);
    if (!result) return refuse(sink, MORTISE_UNSUPPORTED, "the plugin lacks this operation");
    for (const Part& part : result->parts()) {
      sink->put(sink, part.kind, borrow(part.media_type), borrow(part.data));
    }
    return MORTISE_OK;
  } catch (const Stopped&) {
    return refuse(sink, MORTISE_STOPPED, "the run is pausing or stopping");
  } catch (const PassingError& error) {
    return refuse(sink, MORTISE_PASSING, error.what());
  } catch (const FatalError& error) {
    return refuse(sink, MORTISE_FATAL, error.what());
  } catch (const std::exception& error) {
    return refuse(sink, MORTISE_FAILED, error.what());
  } catch (...) {
    return refuse(sink, MORTISE_FAILED, "the plugin threw something that is no std::exception");
  }
}

Setup readSetup(const Json& input) {
  return {.instance = std::string(textField(input, "instance")),
          .folder = textField(input, "folder"),
          .plugin_folder = textField(input, "plugin_folder"),
          .host_folder = textField(input, "host_folder")};
}

Query readQuery(const Json& input) {
  const std::int64_t top = std::max<std::int64_t>(integerField(input, "top").value_or(0), 0);
  return {std::string(textField(input, "query")), static_cast<std::size_t>(top)};
}

EndedRun readEndedRun(const Json& input) {
  return {std::string(textField(input, "run")), std::string(textField(input, "status"))};
}

policy::Subject readSubject(const Json& input) {
  constexpr std::array<std::string_view, 5> stages{"input", "call", "result", "reply", "answer"};
  const Json* value = findField(input, "value");
  return {.stage = static_cast<policy::Stage>(std::ranges::find(stages, textField(input, "stage")) -
                                              stages.begin()),
          .value = field(input, "value"),
          .text = value ? toText(*value) : "",
          .tool = std::string(textField(input, "tool")),
          .effect = std::string(textField(input, "effect")),
          .arguments = field(input, "arguments"),
          .failed = flagField(input, "failed"),
          .exposed_by = textsField(input, "exposed_by")};
}

Check readCheck(const Context& context) {
  return {.context = context,
          .setup = readSetup(context.input()),
          .tools = textsField(context.input(), "tools"),
          .sources = textsField(context.input(), "sources")};
}

const Json& settingsField(const Json& input, std::string_view key) {
  static const Json none = JsonObject();
  const Json* settings = findField(input, key);
  return settings ? *settings : none;
}

Result resultOf(const std::vector<Hit>& hits) {
  JsonArray written;
  for (const Hit& hit : hits) {
    JsonObject fields = {{"id", hit.id}, {"title", hit.title}, {"text", hit.text}};
    if (!hit.url.empty()) fields["url"] = hit.url;
    if (hit.score) fields["score"] = *hit.score;
    written.push_back(std::move(fields));
  }
  return jsonResult({{"hits", std::move(written)}});
}

Result resultOf(const Answer& answer) {
  JsonObject fields = {{"answer", answer.text}};
  if (answer.unconfirmed) fields["unconfirmed"] = true;
  return jsonResult(std::move(fields));
}

Result resultOf(const Check& check) {
  return jsonResult({{"faults", writeFindings(check.faults)},
                     {"warnings", writeFindings(check.warnings)},
                     {"strategies", JsonArray(check.strategies.begin(), check.strategies.end())},
                     {"instructions", check.instructions}});
}

}  // namespace mortise::detail
