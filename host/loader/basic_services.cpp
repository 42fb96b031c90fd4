#include "loader/basic_services.hpp"

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "types/schema/from_schema.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/repair.hpp"

namespace mortise::loader {
namespace {

Outcome validateFor(const Json& input) {
  const types::TypePtr type = readType(field(input, "type"));
  types::Reading reading;
  if (findField(input, "text")) {
    reading = types::readValue(*type, textField(input, "text"), types::Repair::on);
  } else {
    reading.value = field(input, "value");
    reading.faults = types::validate(*type, reading.value);
  }
  if (reading.faults.empty()) types::fillDefaults(*type, reading.value);

  JsonArray errors;
  JsonArray paths;
  for (const types::Fault& fault : reading.faults.first) {
    errors.emplace_back(types::describe(fault));
    if (!fault.path.empty()) paths.emplace_back(types::describe(fault.path));
  }
  return Outcome::ofJson(JsonObject{
      {"valid", errors.empty()}, {"value", reading.value}, {"errors", errors}, {"paths", paths}});
}

}  // namespace

Outcome BasicServices::request(std::string_view operation, const Json& input) {
  if (operation == "validate") return validateFor(input);
  if (operation == "log") {
    const LogLevel level = enumNamed<LogLevel>(textField(input, "level")).value_or(LogLevel::info);
    logAt(std::min(level, LogLevel::error), "{}: {}", speaker_, textField(input, "message"));
    return {};
  }
  return Outcome::failure(Status::unsupported,
                          fmt::format("the host has no operation {} here", shorten(operation, 60)));
}

types::TypePtr readType(const Json& type) {
  if (!type.is_string()) return types::fromSchema(type);
  try {
    return types::parseType(type.get_string());
  } catch (const types::SyntaxError& error) {
    const Position at = positionOf(type.get_string(), error.offset());
    throw Error(ErrorKind::usage, "line {}, column {} of the type: {}", at.line, at.column,
                error.what());
  }
}

}  // namespace mortise::loader
