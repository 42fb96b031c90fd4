// The floor that keeps nothing. It is a program of its own so that it does not load SQLite.
#include "floor.hpp"

int main(int count, char** arguments) {
  return mortise::bench::runFloor(count, arguments, [](const auto& /*flags*/) {
    return [](long /*run*/, long /*position*/, const std::string& /*text*/) {};
  });
}
