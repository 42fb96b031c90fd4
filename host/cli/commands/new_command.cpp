// `mortise new`, which writes a project from the templates in share/mortise/templates.
#include <cctype>
#include <filesystem>
#include <fstream>
#include <map>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "cli/commands.hpp"
#include "cli/terminal/approver.hpp"
#include "loader/packages/search_path.hpp"
#include "manifest/embedding.hpp"

namespace mortise::cli {
namespace {

namespace fs = std::filesystem;

void checkNewProject(const fs::path& folder, const std::string& name) {
  constexpr std::size_t longest = 50;  // it is also part of a tool's name
  const bool starts_well = !name.empty() && std::isalpha(static_cast<unsigned char>(name.front()));
  if (!starts_well || !manifest::isToolName(name) || name.size() > longest) {
    throw Error(ErrorKind::usage,
                "a name starts with a letter, and has at most {} letters, digits, _ and -",
                longest);
  }
  if (name == manifest::embedder_name) {
    throw Error(ErrorKind::usage, "the name {} is kept for programs that embed Mortise", name);
  }
  std::error_code ignored;
  if (exists(folder, ignored) && !(is_directory(folder, ignored) && is_empty(folder, ignored))) {
    throw Error(ErrorKind::usage, "{} already exists; choose another name", folder.string());
  }
}

/// The files of a project, by name. Each folder of templates adds to those before it.
std::map<std::string, std::string> projectFiles(const Options& options, const std::string& name) {
  const fs::path templates = loader::installedPrefix() / "share/mortise/templates";
  std::vector<fs::path> folders{templates, templates / options.kind};
  if (options.language == "python" && options.kind != "tool") {
    throw Error(ErrorKind::usage, "only a tool can be written in Python");
  }
  if (options.kind != "agent") folders.push_back(templates / options.kind / options.language);
  const std::string search_tool = agent::searchTool({.name = name}, "Search.").name();

  std::map<std::string, std::string> files;
  for (const fs::path& folder : folders) {
    if (!is_directory(folder)) {
      throw Error(ErrorKind::usage, "{} is missing; install Mortise again", folder.string());
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.is_directory()) continue;
      const std::string text = replaceAll(readTextFile(entry, mebibyte), "@name@", name);
      files[entry.path().filename()] = replaceAll(text, "@search@", search_tool);
    }
  }
  return files;
}

void writeNewFile(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) {
    throw Error(ErrorKind::usage, "cannot write {}: {}", path.string(), describeErrno(errno));
  }
}

}  // namespace

int newCommand(const Options& options, Console& console) {
  fs::path folder = options.text;
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string name = folder.filename();
  checkNewProject(folder, name);
  const auto files = projectFiles(options, name);

  std::error_code ignored;  // writing the first file says what is wrong
  create_directories(folder, ignored);
  std::vector<std::string> names;
  for (const auto& [file, text] : files) {
    writeNewFile(folder / file, text);
    names.push_back(file);
  }

  if (options.json) {
    console.printLine(
        writeJson(JsonObject{{"folder", folder.string()}, {"files", toJsonArray(names)}}));
    return exit_status::done;
  }
  console.printLine(fmt::format("Wrote {}/: {}", folder.string(), join(names, " ")));
  if (options.language == "python") {
    console.printLine(fmt::format(
        "To try it:\n  cd {}\n  mortise check .\n  mortise run agent.toml \"Greet Ada.\"",
        shellQuoted(folder.string())));
    return exit_status::done;
  }
  console.printLine(fmt::format(R"(To build and test it:
  cd {}
  cmake -B build -DCMAKE_PREFIX_PATH={}
  cmake --build build
  ctest --test-dir build --output-on-failure)",
                                shellQuoted(folder.string()),
                                shellQuoted(loader::installedPrefix().string())));
  return exit_status::done;
}

}  // namespace mortise::cli
