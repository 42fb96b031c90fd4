#include "cli/eval/output_file.hpp"

#include <cerrno>

#include <fcntl.h>

#include "base/error.hpp"
#include "base/system/file.hpp"

namespace mortise::cli {
namespace {

[[noreturn]] void throwCannotWrite(const std::string& path, ErrorKind kind) {
  throw Error(kind, "cannot write {}: {}", path, describeErrno(errno));
}

}  // namespace

OutputFile::OutputFile(std::string path, int flags)
    : path_(std::move(path)),
      file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666)) {
  if (!file_) throwCannotWrite(path_, ErrorKind::usage);
}

void OutputFile::write(std::string_view bytes) const {
  if (!writeAll(file_.get(), bytes)) throwCannotWrite(path_, ErrorKind::internal);
}

}  // namespace mortise::cli
