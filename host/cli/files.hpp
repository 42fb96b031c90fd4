// Files on their way from the disk to a run, and back.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "cli/terminal/console.hpp"
#include "run/report.hpp"
#include "run/request.hpp"

namespace mortise::cli {

/// Throws an Error of kind `usage` that names the file.
run::Attachment attachmentFrom(const std::filesystem::path& path);

/// Makes the folder of --save, so that a wrong one is found before the run. Throws likewise.
void prepareFolder(const std::filesystem::path& folder);

/// Writes a run's files, and says where. A name that another file has gets a number.
void saveFiles(store::Store& store, const std::string& run, std::span<const journal::File> files,
               const std::filesystem::path& folder, const Console& console);

}  // namespace mortise::cli
