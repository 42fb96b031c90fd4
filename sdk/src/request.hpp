// Asking the host for an operation, through the C table.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <mortise/json.hpp>
#include <mortise/plugin.h>
#include <mortise/result.hpp>

namespace mortise::detail {

/// In the order of Severity.
inline constexpr std::array<std::string_view, 4> severity_names = {"debug", "info", "warning",
                                                                   "error"};

inline mortise_text borrow(std::string_view text) {
  return {text.data(), text.size()};
}

/// Gathers what the host puts.
struct PartSink : mortise_sink {
  PartSink() : mortise_sink{sizeof(mortise_sink), keep} {}

  static void keep(mortise_sink* sink, mortise_part_kind kind, mortise_text media_type,
                   mortise_text data) noexcept {
    auto& self = *static_cast<PartSink*>(sink);
    try {
      self.parts.push_back({kind, std::string(std::string_view(media_type.data, media_type.size)),
                            std::string(std::string_view(data.data, data.size))});
    } catch (const std::exception&) {
      self.out_of_memory = true;  // it is thrown once the host's frames are off the stack
    }
  }

  std::vector<Part> parts;
  bool out_of_memory = false;
};

/// Gives nothing if the host does not know the operation, and throws for any other refusal.
std::optional<std::vector<Part>> tryRequest(mortise_context* host, std::string_view operation,
                                            std::string_view json);
std::vector<Part> requestParts(mortise_context* host, std::string_view operation,
                               std::string_view json);

/// The first JSON part, or null.
Json jsonIn(const std::vector<Part>& parts);
Json requestJson(mortise_context* host, std::string_view operation, std::string_view json);

inline std::string copyText(const Json& message, std::string_view key) {
  return std::string(textField(message, key));
}

/// Moves a field out of a message. An absent one is null.
Json takeField(Json& message, std::string_view key);

/// Writes an object straight into a request, so that no value is copied on its way.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::string& out) : out_(out) { out_ += '{'; }

  ObjectWriter& text(std::string_view key, std::string_view text);
  ObjectWriter& texts(std::string_view key, const std::vector<std::string>& texts);
  ObjectWriter& json(std::string_view key, const Json& value);
  void close() { out_ += '}'; }

 private:
  void start(std::string_view key);

  std::string& out_;
  bool empty_ = true;
};

/// Moves an array of `count` items out of the host's response.
JsonArray takeItems(Json& response, std::string_view key, std::size_t count);

/// Appends an array. `write(out, item)` appends one item's JSON.
template <typename Items, typename Write>
void writeItems(std::string& out, const Items& items, Write write) {
  out += '[';
  for (const auto& item : items) {
    write(out, item);
    out += ',';
  }
  if (!items.empty()) out.pop_back();
  out += ']';
}

/// `read(json)` may gut what came of one item.
template <typename Read>
auto readItems(JsonArray&& items, Read read) {
  std::vector<Outcome<std::invoke_result_t<Read, Json&>>> outcomes;
  outcomes.reserve(items.size());
  for (Json& item : items) {
    if (const Json* error = findField(item, "error")) {
      outcomes.emplace_back(std::nullopt, toText(*error));
    } else {
      outcomes.emplace_back(read(item));
    }
  }
  return outcomes;
}

/// Performs a batch. `beside` holds any further fields of the request, each after a comma.
template <typename Items, typename Write, typename Read>
auto requestBatch(mortise_context* host, std::string_view operation, const Items& items,
                  Write write, Read read, std::string_view beside = {}) {
  if (items.empty()) return readItems({}, read);

  std::string request;
  request.reserve(256);
  request += R"({"items":)";
  writeItems(request, items, write);
  request += beside;
  request += '}';

  Json response = requestJson(host, operation, request);
  return readItems(takeItems(response, "items", items.size()), read);
}

/// The value of a batch of one. Throws its error.
template <typename Value>
Value only(std::vector<Outcome<Value>> outcomes) {
  return *std::move(outcomes.front());
}

}  // namespace mortise::detail
