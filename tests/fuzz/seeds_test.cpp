// The fuzzers need Clang and minutes. This keeps their targets working in every build.
#include <filesystem>

#include <gtest/gtest.h>

#include "support/files.hpp"
#include "targets.hpp"

namespace mortise::fuzz {
namespace {

void replay(std::string_view name, void (*target)(std::string_view)) {
  const std::filesystem::path seeds = test::sourceDir() / "tests/fuzz/seeds" / name;
  ASSERT_FALSE(is_empty(seeds)) << seeds;
  for (const auto& seed : std::filesystem::directory_iterator(seeds)) {
    EXPECT_NO_THROW(target(test::readFile(seed.path()))) << seed.path();
  }
}

TEST(Seeds, HaveThePropertiesThatTheFuzzersCheck) {
  replay("signature", signature);
  replay("schema", schema);
  replay("repair", repair);
  replay("events", events);
  replay("calls", calls);
  replay("files", files);
  replay("markers", markers);
  replay("worker", worker);
}

}  // namespace
}  // namespace mortise::fuzz
