#include "check/library.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <boost/core/demangle.hpp>
#include <link.h>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "base/system/process.hpp"
#include "loader/packages/package.hpp"
#include "manifest/recipe/recipe.hpp"

namespace mortise::check {
namespace {

constexpr Rule leaked_symbols{
    "leaked-symbols",
    "The host or another plugin can end up sharing or replacing them, across versions."};

constexpr auto expected_symbols = std::to_array<std::string_view>(
    {"mortise_plugin_entry", "_init", "_fini", "_edata", "_end", "__bss_start"});

/// Reads arrays of structs from a file. An array that would pass the end of the file reads as
/// empty.
class ElfFile {
 public:
  explicit ElfFile(const std::filesystem::path& path)
      : file_(path, std::ios::binary), size_(file_size(path)) {}

  template <typename Item>
  std::vector<Item> read(std::size_t offset, std::size_t bytes) {
    if (offset > size_ || bytes > size_ - offset) return {};
    std::vector<Item> items(bytes / sizeof(Item));
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(reinterpret_cast<char*>(items.data()),
               static_cast<std::streamsize>(items.size() * sizeof(Item)));
    return items;
  }

 private:
  std::ifstream file_;
  std::uintmax_t size_;
};

std::vector<std::string> exportedSymbols(const std::filesystem::path& library) {
  using Header = ElfW(Ehdr);
  using Section = ElfW(Shdr);
  using Symbol = ElfW(Sym);
  ElfFile file(library);
  const auto header = file.read<Header>(0, sizeof(Header));
  if (header.empty()) return {};
  const auto sections = file.read<Section>(header[0].e_shoff, header[0].e_shnum * sizeof(Section));
  const auto table = std::ranges::find(sections, SHT_DYNSYM, &Section::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return {};
  auto names =
      file.read<char>(sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  // In a damaged file, the last name may have no terminator.
  names.push_back('\0');

  std::vector<std::string> exported;
  for (const Symbol& symbol : file.read<Symbol>(table->sh_offset, table->sh_size)) {
    const bool defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
    if (defined && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL && symbol.st_name < names.size()) {
      exported.emplace_back(&names[symbol.st_name]);
    }
  }
  return exported;
}

/// LC_ALL=C keeps the output of ldd in English, which `missingLibraries` relies on.
Environment loadingEnvironment() {
  Environment environment = plainEnvironment({{"LC_ALL", "C"}});
  if (const auto path = environmentVariable("LD_LIBRARY_PATH"))
    environment["LD_LIBRARY_PATH"] = *path;
  return environment;
}

/// The shared libraries that `library` needs and that cannot be found. It asks ldd, since loading
/// would name only the first of them. Empty if ldd is not installed.
std::vector<std::string> missingLibraries(const std::filesystem::path& library) {
  ProcessOptions ldd{.command = {"ldd", library}, .environment = loadingEnvironment()};
  if (!findProgram(ldd)) return {};
  const ProcessResult result =
      runProcess(ldd, mebibyte, Cancellation().within(std::chrono::minutes(1)));
  std::vector<std::string> missing;
  for (const std::string_view line : split(result.output, '\n')) {
    const auto arrow = line.find(" => not found");
    if (arrow != std::string_view::npos) missing.emplace_back(trim(line.substr(0, arrow)));
  }
  return missing;
}

void checkDependencies(const manifest::PluginManifest& plugin, Diagnostics& diagnostics) {
  for (const manifest::ToolDeclaration& tool : plugin.tools) {
    if (tool.command.empty() || !manifest::placeholdersIn(tool.command.front()).empty()) continue;
    if (findProgram({.command = tool.command, .folder = plugin.folder})) continue;
    diagnostics.add(tool.place,
                    "the program {} is not in PATH or the plugin's folder, or may not be run",
                    tool.command.front());
  }
  if (plugin.library.empty()) return;
  if (const auto missing = missingLibraries(plugin.library); !missing.empty()) {
    diagnostics.add(plugin.place,
                    "{} needs {}, which cannot be found; install what is missing, link it "
                    "statically, or ship it beside the plugin with an RPATH of $ORIGIN",
                    plugin.library.filename().string(), listNames(missing, 50));
  }
}

}  // namespace

manifest::PluginManifest inspectPlugin(const std::filesystem::path& path) {
  Diagnostics diagnostics;
  const auto plugin = manifest::readPluginManifest(path, diagnostics);
  if (plugin) checkDependencies(*plugin, diagnostics);
  diagnostics.throwIfAny();
  const auto package = loader::Package::open(
      std::make_shared<loader::Provenance>(path), diagnostics,
      {.isolation = manifest::Isolation::process, .env = loadingEnvironment()});
  diagnostics.throwIfAny();
  return package->manifest();
}

std::optional<Warning> leakedSymbols(const manifest::PluginManifest& plugin) {
  if (plugin.library.empty()) return std::nullopt;
  std::vector<std::string> leaked;
  for (const std::string& name : exportedSymbols(plugin.library)) {
    if (std::ranges::count(expected_symbols, name) > 0) continue;
    leaked.push_back(
        shorten(name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name, 60));
  }
  if (leaked.empty()) return std::nullopt;
  std::ranges::sort(leaked);
  const std::string message = fmt::format(
      "{} exports {} beside its entry point; link it with a version script, as mortise_add_plugin "
      "does",
      plugin.library.filename().string(), listNames(leaked, 8));
  return Warning{leaked_symbols, "", {plugin.place, message}};
}

}  // namespace mortise::check
