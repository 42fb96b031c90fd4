#pragma once

#include <string>
#include <string_view>

#include "base/system/descriptor.hpp"

namespace mortise::cli {

/// A file that the user named for a result. It is made if it does not exist.
class OutputFile {
 public:
  /// `flags` are those of open(2), and say what becomes of a file that exists.
  OutputFile(std::string path, int flags);

  void write(std::string_view bytes) const;

 private:
  std::string path_;
  Descriptor file_;
};

}  // namespace mortise::cli
