#include "run/policy/caution.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "run/grounding/plausibility.hpp"
#include "run/grounding/urls.hpp"

namespace mortise::run {
namespace {

/// How far a value was the user's idea. Of a whole, it is the greatest of its parts.
enum class Backing { nothing_given, grounded, ungrounded };

Backing backingOf(const Json& value, const types::Type* type, const Grounds& grounds) {
  static const types::Type any;
  const Json* usual = type != nullptr ? types::defaultOf(*type) : nullptr;
  if (value.is_null() || (usual != nullptr && sameJson(*usual, value)))
    return Backing::nothing_given;
  const types::Type& shape = type != nullptr ? types::resolved(*type) : any;
  const auto of_scalar = [&](const Json& scalar) {
    const bool backed = !scalar.is_bool() && stands(grounds, scalar, firm_origins);
    return backed ? Backing::grounded : Backing::ungrounded;
  };
  if (!value.is_structured()) return of_scalar(value);

  Backing backing = Backing::nothing_given;
  if (value.is_array()) {
    for (const Json& item : value.get_array()) {
      backing = std::max(backing, backingOf(item, shape.array.items, grounds));
    }
    return backing;
  }
  for (const auto& [key, member] : value.get_object()) {
    const types::Property* property = types::findProperty(shape, key);
    if (!property) backing = std::max(backing, of_scalar(Json(key)));
    backing = std::max(backing, backingOf(member, property ? property->type : nullptr, grounds));
  }
  return backing;
}

Backing backingOfParameter(const ExposedCall& call, const std::string& name,
                           const Grounds& grounds) {
  if (call.tool.bind.contains(name)) return Backing::grounded;
  const Json* value = call.arguments.if_contains(name);
  if (!value) return Backing::nothing_given;
  return backingOf(*value, types::findProperty(*call.tool.parameters, name)->type, grounds);
}

/// How a read could carry data away, if it could.
std::optional<std::string> leakIn(const ExposedCall& call, const Grounds& grounds) {
  if (call.tool.isTrusted()) return std::nullopt;
  const auto with_cure = [&](const std::string& what) {
    return fmt::format(
        R"({}, which could carry data away. For such calls to run unasked, set approval = "allow" )"
        "under [tools.{}]",
        what, call.tool.name());
  };
  for (const std::string& url : urlsIn(*call.tool.parameters, call.arguments)) {
    if (!grounds.hasUrl(url))
      return with_cure("nobody gave it the URL " + writeJson(Json(shorten(url, 200))));
  }
  const auto beside = textBesideUrl(*call.tool.parameters, call.arguments);
  if (!beside) return std::nullopt;
  return with_cure(fmt::format("beside a URL it has text in {}", shorten(*beside, 80)));
}

std::optional<std::string> riskOf(const ExposedCall& call, const Grounds& grounds) {
  const agent::Tool& tool = call.tool;
  bool gives_grounded = false;
  for (const std::string& name : tool.grounded.value_or(std::vector<std::string>())) {
    const Backing backing = backingOfParameter(call, name, grounds);
    if (backing == Backing::ungrounded) {
      return fmt::format("the value of {} came from neither the user nor a trusted source", name);
    }
    gives_grounded |= backing == Backing::grounded;
  }
  // An agent starts out exposed too, so it is its own calls that wait.
  if (call.allowed || tool.agent) return std::nullopt;
  if (tool.effect == manifest::Effect::read) return leakIn(call, grounds);
  if (gives_grounded) return std::nullopt;
  constexpr std::string_view risk = "this call may be their idea and not the user's";
  if (tool.approvalFor(nullptr) != manifest::Approval::allow) return std::string(risk);
  return fmt::format(
      R"({}. For such calls to run unasked, set `grounded` or approval = "allow" under [tools.{}])",
      risk, tool.name());
}

}  // namespace

std::optional<std::string> cautionFor(const ExposedCall& call, const Exposure& exposure,
                                      const Grounds& grounds) {
  const std::optional<std::string> risk = riskOf(call, grounds);
  if (!risk) return std::nullopt;
  return fmt::format("the run has read untrusted words from {}, and {}",
                     listNames(listSources(exposure)), *risk);
}

}  // namespace mortise::run
