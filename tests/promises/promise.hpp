// The built program, in a copy of the manifests of version 1.
#pragma once

#include <optional>

#include <gmock/gmock.h>

#include <mortise/text.hpp>

#include "support/files.hpp"
#include "support/matchers.hpp"
#include "support/program.hpp"

namespace mortise::test {

class Promise : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  static constexpr std::string_view key = "a-key-that-is-long-enough";

  Promise() { copy(frozen / "manifests", folder.path(), std::filesystem::copy_options::recursive); }

  Finished mortise(Words words) const {
    words.insert(words.begin(), options.environment.at("MORTISE"));
    return runProgram(words, options);
  }

  /// What a command that must succeed prints.
  std::string printed(const Words& words) const {
    const Finished finished = mortise(words);
    EXPECT_EQ(finished.status, 0) << join(words, " ") << '\n' << finished.out << finished.err;
    return finished.out;
  }

  /// Starts a service, and gives its URL.
  std::string serve() {
    service.emplace(Words{options.environment.at("MORTISE"), "serve", "helper.toml",
                          "--tokens=tokens.toml", "--listen=127.0.0.1:0"},
                    options);
    EXPECT_TRUE(service->awaitOutput("\n")) << service->printed().err;
    return std::string(trim(service->printed().out));
  }

  std::filesystem::path frozen = sourceDir() / "tests/promises/v1";
  std::filesystem::path built = buildDir() / "tests/promises";
  TempFolder folder;
  ProgramOptions options{.folder = folder.path(),
                         .environment = {{"MORTISE_STORE", folder.path() / "store.db"},
                                         {"MORTISE_PLUGIN_PATH", built / "plugins"},
                                         {"XDG_CACHE_HOME", folder.path() / "cache"},
                                         // The manifests name these.
                                         {"MORTISE", buildDir() / "bin/mortise"},
                                         {"BUNDLED", buildDir() / "lib/mortise/plugins"},
                                         {"SERVER", "http://127.0.0.1"},
                                         {"PROMISED_KEY", std::string(key)},
                                         {"NAP", "0"}}};
  std::optional<Program> service;
};

}  // namespace mortise::test
