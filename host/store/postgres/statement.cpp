#include "store/postgres/statement.hpp"

#include <array>

namespace mortise::store::postgres {
namespace {

// The fixed numbers of PostgreSQL's own types.
constexpr unsigned bytea_type = 17;
constexpr unsigned bigint_type = 20;
constexpr unsigned bytea_array_type = 1001;
constexpr unsigned bigint_array_type = 1016;

std::string bigEndian(std::uint64_t number, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t at = size; at-- > 0; number >>= 8U) bytes[at] = static_cast<char>(number);
  return bytes;
}

/// One dimension, no nulls, the elements' type, their count, and the index of the first.
std::string arrayHeader(unsigned element_type, std::size_t count) {
  std::string header;
  for (const std::uint64_t number : std::array<std::uint64_t, 5>{1, 0, element_type, count, 1})
    header += bigEndian(number, 4);
  return header;
}

void appendElement(std::string& array, std::string_view element) {
  array.append(bigEndian(element.size(), 4)).append(element);
}

}  // namespace

Statement::Value Statement::encode(std::int64_t number) {
  return {bigint_type, bigEndian(static_cast<std::uint64_t>(number), sizeof number)};
}

Statement::Value Statement::encode(std::string_view bytes) {
  return {bytea_type, std::string(bytes)};
}

Statement::Value Statement::encode(const std::vector<std::int64_t>& numbers) {
  std::string array = arrayHeader(bigint_type, numbers.size());
  for (const std::int64_t number : numbers) appendElement(array, encode(number).bytes);
  return {bigint_array_type, std::move(array)};
}

Statement::Value Statement::encode(const std::vector<std::string_view>& strings) {
  std::string array = arrayHeader(bytea_type, strings.size());
  for (const std::string_view bytes : strings) appendElement(array, bytes);
  return {bytea_array_type, std::move(array)};
}

}  // namespace mortise::store::postgres
