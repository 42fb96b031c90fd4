#include "types/validate/validate.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/validate/checker.hpp"

namespace mortise::types {
namespace {

bool isPlainStep(std::string_view name) {
  return !name.empty() && isUtf8(name) && std::ranges::none_of(name, [](unsigned char c) {
    return c <= ' ' ||
           std::string_view(".[]\":\x7f").find(static_cast<char>(c)) != std::string::npos;
  });
}

void appendStep(std::string& out, const Path::value_type& step) {
  constexpr std::size_t max_name_bytes = 48;
  if (const auto* index = std::get_if<std::size_t>(&step)) {
    out += fmt::format("[{}]", *index);
    return;
  }
  const auto& name = std::get<std::string>(step);
  if (isPlainStep(name)) {
    if (!out.empty() && !out.ends_with("...")) out += '.';
    out += shorten(name, max_name_bytes);
  } else {
    out += fmt::format("[{}]", writeJson(Json(shorten(name, max_name_bytes))));
  }
}

std::string joinCut(std::vector<std::string> lines, std::size_t line_bytes) {
  for (std::string& line : lines) line = shorten(line, line_bytes);
  return join(lines, "\n");
}

}  // namespace

std::string describe(const Path& path) {
  constexpr std::size_t steps_at_each_end = 6;
  std::string text;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (i < steps_at_each_end || i + steps_at_each_end >= path.size()) {
      appendStep(text, path[i]);
    } else if (i == steps_at_each_end) {
      text += "...";
    }
  }
  return text;
}

std::string describe(const Fault& fault) {
  if (fault.path.empty()) return fault.message;
  return fmt::format("{}: {}", describe(fault.path), fault.message);
}

std::string describe(const Faults& faults) {
  constexpr std::size_t max_lines = 10;
  constexpr std::size_t max_bytes = 1400;
  std::vector<std::string> lines;
  for (const Fault& fault : faults.first) {
    if (lines.size() < max_lines) lines.push_back("- " + describe(fault));
  }
  if (faults.count > lines.size()) {
    lines.push_back(fmt::format("and {} more", faults.count - lines.size()));
  }

  // Lower the limit on a line until the whole fits, so that the longest lines are cut first.
  std::string text = join(lines, "\n");
  for (std::size_t line_bytes = max_bytes; text.size() > max_bytes; line_bytes -= 20) {
    text = joinCut(lines, line_bytes);
  }
  return text;
}

Faults validate(const Type& type, const Json& value, const Audience& audience) {
  Faults faults;
  try {
    Checker().findFaults(type, value, audience, faults);
  } catch (const TooMuchEffortError& reason) {
    if (faults.empty()) faults = {{{.message = fmt::format("the value {}", reason.what())}}, 1};
  }
  return faults;
}

bool fits(const Type& type, const Json& value) {
  try {
    return Checker().fits(type, value);
  } catch (const TooMuchEffortError&) {
    return false;
  }
}

}  // namespace mortise::types
