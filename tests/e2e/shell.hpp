// Scripts that use the built program as a person would, in a folder of their own.
#pragma once

#include <string>

#include "support/files.hpp"
#include "support/program.hpp"

namespace mortise::test {

/// A sanitizer maps terabytes, and needs descriptors of its own, so it cannot work under a cap.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool built_with_sanitizer = true;
#else
inline constexpr bool built_with_sanitizer = false;
#endif

/// Gives bash two minutes, with `mortise` on the PATH, and the store and the cache in `folder`.
inline Finished runScript(const TempFolder& folder, const std::string& script) {
  return runProgram(
      {"timeout", "120", "bash", "-c", "PATH=$0:$PATH\n" + script, buildDir() / "bin"},
      {.folder = folder.path(),
       .environment = {{"MORTISE_STORE", folder.path() / "runs.db"},
                       {"XDG_CACHE_HOME", folder.path() / "cache"}}});
}

}  // namespace mortise::test
