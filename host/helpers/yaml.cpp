// mortise-yaml reads YAML from stdin and prints it as JSON.
#include "yaml/yaml.hpp"

#include <cstdint>
#include <cstdio>
#include <string>

#include <unistd.h>

#include "base/system/file.hpp"

int main() try {
  const std::string text = mortise::readFile("/dev/stdin", SIZE_MAX / 2);
  return mortise::writeAll(STDOUT_FILENO, mortise::writeJson(mortise::parseYaml(text))) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
