#include "loader/library.hpp"

#include <array>
#include <climits>
#include <cstddef>
#include <new>

#include <link.h>

#define BOOST_DLL_USE_STD_FS
#include <map>
#include <mutex>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <sys/stat.h>

#include <mortise/plugin.h>

#include "base/error.hpp"
#include "base/units.hpp"

namespace mortise::loader {
namespace {

constexpr std::uint32_t newest_abi = 1;
constexpr std::size_t max_result_bytes = 256 * mebibyte;
constexpr const char* entry_name = "mortise_plugin_entry";

static_assert(static_cast<int>(Status::stopped) == MORTISE_STOPPED);
static_assert(static_cast<int>(PartKind::bytes) == MORTISE_PART_BYTES);

std::string_view viewOf(mortise_text text) {
  return text.data ? std::string_view(text.data, text.size) : std::string_view();
}

mortise_text textOf(std::string_view view) {
  return {view.data(), view.size()};
}

/// The ABI's sink: collects the parts of a plugin's result, up to max_result_bytes.
class Sink : public mortise_sink {
 public:
  Sink() : mortise_sink{sizeof(mortise_sink), &Sink::putPart} {}

  Outcome take(mortise_status status) {
    if (overflowed_) {
      return Outcome::failure(Status::failed,
                              "its result is larger than " + formatSize(max_result_bytes));
    }
    const bool known = status >= MORTISE_OK && status <= MORTISE_STOPPED;
    return {known ? static_cast<Status>(status) : Status::failed, std::move(parts_)};
  }

 private:
  static void putPart(mortise_sink* table, mortise_part_kind kind, mortise_text media_type,
                      mortise_text data) noexcept {
    auto& self = *static_cast<Sink*>(table);
    self.bytes_ += data.size + sizeof(Part);
    self.overflowed_ |= self.bytes_ > max_result_bytes;
    if (self.overflowed_) return;
    const bool known = kind == MORTISE_PART_TEXT || kind == MORTISE_PART_JSON;
    try {
      self.parts_.push_back({.kind = known ? static_cast<PartKind>(kind) : PartKind::bytes,
                             .data = std::string(viewOf(data)),
                             .media_type = std::string(viewOf(media_type))});
    } catch (const std::bad_alloc&) {
      self.overflowed_ = true;
    }
  }

  std::vector<Part> parts_;
  std::size_t bytes_ = 0;
  bool overflowed_ = false;
};

/// The ABI's context: lets a plugin call Services, during one operation whose input is `json`.
class Context : public mortise_context {
 public:
  Context(Services& services, std::string_view json)
      : mortise_context{sizeof(mortise_context), &Context::serve, &Context::isCancelled},
        services_(services),
        json_(json) {}

 private:
  static mortise_status serve(mortise_context* table, mortise_text operation, mortise_text json,
                              mortise_sink* sink) noexcept {
    const Outcome outcome = static_cast<Context*>(table)->answer(viewOf(operation), viewOf(json));
    for (const Part& part : outcome.parts) {
      if (!sink) break;
      sink->put(sink, static_cast<mortise_part_kind>(part.kind), textOf(part.media_type),
                textOf(part.data));
    }
    return static_cast<mortise_status>(outcome.status);
  }

  static int isCancelled(mortise_context* table) noexcept {
    return static_cast<Context*>(table)->services_.cancelled() ? 1 : 0;
  }

  Outcome answer(std::string_view operation, std::string_view json) {
    try {
      const Json input = json.empty() ? Json() : parseJson(json, JsonRules::lenient);
      if (operation == "input") return partOfInput(input);
      return services_.request(operation, input);
    } catch (const std::exception& error) {
      return Outcome::failure(Status::failed, fmt::format("{}: {}", operation, error.what()));
    }
  }

  /// The service `input`: picks a value by JSON Pointer, for a plugin that has no JSON parser.
  Outcome partOfInput(const Json& wanted) const {
    const std::string_view path = textField(wanted, "path");
    const Json* from = findField(wanted, "from");
    const Json input = from ? *from : parseJson(json_, JsonRules::lenient);
    boost::system::error_code ignored;
    const Json* part = input.find_pointer(path, ignored);
    if (!part) return Outcome::failure(Status::failed, fmt::format("the input has no {}", path));
    return flagField(wanted, "json") ? Outcome::ofJson(*part) : Outcome::ofText(toText(*part));
  }

  Services& services_;
  std::string_view json_;
};

Outcome invokeTable(const mortise_plugin& table, void* instance, std::string_view operation,
                    std::string_view json, Services& services) {
  Context context(services, json);
  Sink sink;
  return sink.take(table.invoke(instance, textOf(operation), textOf(json), &context, &sink));
}

class LibraryInstance final : public Plugin {
 public:
  LibraryInstance(const mortise_plugin& table, void* instance)
      : table_(table), instance_(instance) {}
  ~LibraryInstance() override {
    if (table_.destroy) table_.destroy(instance_);
  }
  LibraryInstance(const LibraryInstance&) = delete;
  LibraryInstance& operator=(const LibraryInstance&) = delete;

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    return invokeTable(table_, instance_, operation, json, services);
  }

 private:
  const mortise_plugin& table_;
  void* instance_;
};

/// What to do about the dynamic linker's complaint.
std::string_view cureFor(std::string_view complaint) {
  const auto says = [&](std::string_view words) {
    return complaint.find(words) != std::string_view::npos;
  };
  if (says("GLIBC")) return "it was built on a newer system; build it on the oldest that runs it";
  if (says("undefined symbol")) return "link the plugin with the library that has that symbol";
  if (says("ELF") || says("file too short")) return "it is not a shared library for this machine";
  return "install the library that it needs, or build it for this machine";
}

/// The dynamic linker gives back what it has loaded under a name, even if another file has that
/// name by now. So each new version of a file is loaded by a spelling of its own, "folder/./name".
std::filesystem::path spellingFor(const std::filesystem::path& file) {
  static std::mutex mutex;
  static auto& versions =
      *new std::map<std::filesystem::path, std::vector<std::pair<dev_t, ino_t>>>();
  struct stat status{};
  ::stat(file.c_str(), &status);
  const std::pair identity(status.st_dev, status.st_ino);

  const std::scoped_lock lock(mutex);
  auto& known = versions[file];
  std::filesystem::path folder = file.parent_path();
  for (const auto& version : known) {
    if (version == identity) return folder / file.filename();
    folder /= ".";
  }
  known.push_back(identity);
  return folder / file.filename();
}

boost::dll::shared_library openPermanently(const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) {
    throw Error(ErrorKind::manifest, "{} does not exist; build the plugin, or correct `library`",
                file.string());
  }
  // Binding now finds a missing symbol at load, and not in the middle of a call.
  namespace mode = boost::dll::load_mode;
  const auto never_unload = static_cast<mode::type>(RTLD_NODELETE);
  boost::dll::shared_library library(spellingFor(file), error,
                                     mode::rtld_now | mode::rtld_local | never_unload);
  if (!error) return library;
  const char* complaint = dlerror();
  const std::string reason = complaint ? complaint : error.message();
  throw Error(ErrorKind::manifest, "cannot load {} ({}): {}", file.filename().string(), reason,
              cureFor(reason));
}

const mortise_plugin* findTable(const std::filesystem::path& file) {
  const boost::dll::shared_library library = openPermanently(file);
  if (!library.has(entry_name)) {
    throw Error(ErrorKind::manifest,
                "{} does not export {}; end its source with MORTISE_PLUGIN or MORTISE_STRATEGY",
                file.string(), entry_name);
  }
  const mortise_plugin* table = library.get<decltype(mortise_plugin_entry)>(entry_name)();
  // The table may grow at its end, so only the fields up to `invoke` are required.
  constexpr std::size_t min_size = offsetof(mortise_plugin, invoke) + sizeof(table->invoke);
  if (!table || table->size < min_size || table->abi == 0 || !table->invoke) {
    throw Error(ErrorKind::manifest, "{} has a broken table; set its size, abi and invoke",
                file.string());
  }
  if (table->abi > newest_abi) {
    throw Error(ErrorKind::manifest, "{} needs ABI {}, and this host has {}; upgrade Mortise",
                file.string(), table->abi, newest_abi);
  }
  return table;
}

}  // namespace

Library::Library(const std::filesystem::path& file) : table_(findTable(file)) {}

Outcome Library::invoke(std::string_view operation, std::string_view json, Services& services) {
  return invokeTable(*table_, nullptr, operation, json, services);
}

std::unique_ptr<Plugin> Library::create(std::string_view json, Services& services) {
  void* instance = nullptr;
  if (table_->create) {
    Context context(services, json);
    Sink sink;
    const Outcome outcome = sink.take(table_->create(textOf(json), &context, &sink, &instance));
    if (!outcome.ok()) throw Error(ErrorKind::manifest, "it did not start: {}", outcome.text());
  }
  return std::make_unique<LibraryInstance>(*table_, instance);
}

std::unique_ptr<Plugin> adoptInstance(const mortise_plugin& table, void* instance) {
  return std::make_unique<LibraryInstance>(table, instance);
}

std::filesystem::path hostLocation() {
  // The dynamic linker knows a program only by the name that it was started with.
  Dl_info info{};
  link_map* map = nullptr;
  dladdr1(&newest_abi, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  if (!map || *map->l_name == '\0') return boost::dll::program_location();
  std::filesystem::path file = map->l_name;
  // The working folder may have changed since; the linker noted where the library was then.
  std::array<char, PATH_MAX> origin{};
  if (file.is_relative() && dlinfo(map, RTLD_DI_ORIGIN, origin.data()) == 0) {
    file = origin.data() / file.filename();
  }
  return std::filesystem::canonical(file);
}

}  // namespace mortise::loader
