#include <algorithm>
#include <functional>
#include <list>
#include <mutex>

#include <fmt/format.h>

#include "collection.hpp"
#include "documents.gen.hpp"
#include "formats/encoding.hpp"

namespace mortise::documents {
namespace {

class Documents {
 public:
  Documents(const Config& config, const Setup& setup)
      : settings_{setup.folder, config.paths,     config.language, config.encoding.value_or(""),
                  config.index, setup.host_folder} {}

  static void check(const Config& config, Check& check) {
    const Settings settings{check.setup.folder, config.paths};
    for (std::size_t at = 0; at < config.paths.size(); ++at) {
      std::string fault = faultInPath(settings, config.paths[at]);
      if (!fault.empty()) check.faults.push_back({std::move(fault), {"paths", at}});
    }
    const std::vector<std::string> languages = Analyser::languages();
    if (std::ranges::count(languages, config.language) == 0) {
      check.faults.push_back({"must be one of " + join(languages, ", "), {"language"}});
    }
    if (config.encoding && !formats::isLegacyCharset(*config.encoding)) {
      check.faults.push_back({std::string(formats::charset_advice), {"encoding"}});
    }
  }

  std::vector<Hit> retrieve(const Query& query, Context& context) {
    const Places places = placesFor(settings_, context.scope());
    return use(places, context, [&](Collection& collection) {
      return collection.search(places.roots, query, context);
    });
  }

  std::string index(Context& context) {
    const Places places = placesFor(settings_, context.scope());
    return use(places, context,
               [&](Collection& collection) { return collection.build(places.roots, context); });
  }

 private:
  static constexpr std::size_t max_idle = 16;

  /// Each call has a collection to itself, so calls overlap just as processes do.
  template <typename Work>
  std::invoke_result_t<Work, Collection&> use(const Places& places, const Context& context,
                                              const Work& work) {
    try {
      std::list<Collection> held = take(places, context);
      auto result = mendingDamage(held.front(), context, work);
      const std::scoped_lock lock(mutex_);
      idle_.splice(idle_.begin(), held);
      if (idle_.size() > max_idle) held.splice(held.end(), idle_, std::prev(idle_.end()));
      return result;
    } catch (const common::SqliteError& error) {
      throw ToolError(
          fmt::format("cannot use the index {}: {}", places.index_file.native(), error.what()));
    }
  }

  template <typename Work>
  static std::invoke_result_t<Work, Collection&> mendingDamage(Collection& collection,
                                                               const Context& context,
                                                               const Work& work) {
    try {
      return work(collection);
    } catch (const common::SqliteError& error) {
      if (error.code() != SQLITE_CORRUPT && error.code() != SQLITE_NOTADB) throw;
    }
    context.log(Severity::warning, "the index was damaged, so it is being built again");
    collection.discard(context);
    return work(collection);
  }

  /// A list of one.
  std::list<Collection> take(const Places& places, const Context& context) {
    std::list<Collection> held;
    std::unique_lock lock(mutex_);
    idle_.remove_if(std::mem_fn(&Collection::isErased));
    const auto idle = std::ranges::find(idle_, places.index_file, &Collection::indexFile);
    if (idle != idle_.end()) held.splice(held.end(), idle_, idle);
    lock.unlock();
    if (!held.empty()) return held;
    held.emplace_back(places.index_file, settings_);
    if (places.is_of_scope && !linkFromCache(places.index_file, context.scope())) {
      context.log(Severity::warning,
                  fmt::format("forgetting the scope will not erase {}, since no link to it can be "
                              "made under XDG_CACHE_HOME; let this plugin write there",
                              places.index_file.native()));
    }
    return held;
  }

  Settings settings_;
  std::mutex mutex_;
  std::list<Collection> idle_;  // the last used first; guarded by mutex_
};

}  // namespace
}  // namespace mortise::documents

MORTISE_PLUGIN(mortise::documents::Documents)
