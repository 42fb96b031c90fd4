// Plugins in C++. Include the header that is generated from plugin.toml, which includes this one,
// write a class or a function, and name it in one of the two macros at the end.
//
// The class is made from `(const Config&, const Setup&, Context&)`, or from as many of the first of
// these as it wants. Its public members, each of which but `check` and `run` may take a `Context&`
// last:
//
//     R name(const Name&)                        for each tool; with no parameters, R name()
//     std::vector<Hit> retrieve(const Query&)    with a [retriever]
//     policy::Verdict review(const policy::Subject&)   with a [policy]
//     Answer run(Run&, const Options&) const     with a [strategy]
//     std::string index()                        optional: brings an index up to date
//     void ended(const EndedRun&)                optional: a run that used the instance has ended
//     static void check(const Config&, Check&)   optional: what the type of the settings cannot say
//     static void check(const Options&, Check&)  optional: the same for a strategy's options
#pragma once

#include <mortise/context.hpp>
#include <mortise/convert.hpp>
#include <mortise/detail/entry.hpp>
#include <mortise/instance.hpp>
#include <mortise/json.hpp>
#include <mortise/plugin.h>
#include <mortise/prompts.hpp>
#include <mortise/result.hpp>
#include <mortise/strategy.hpp>
#include <mortise/text.hpp>

/// Exports a class as the plugin. It goes once in the library, outside any namespace.
#define MORTISE_PLUGIN(...)                                                            \
  extern "C" const mortise_plugin* mortise_plugin_entry() {                            \
    return &::mortise::detail::Entry<::mortise::detail::Manifest, __VA_ARGS__>::table; \
  }

/// Exports a function `Answer(Run&, const Options&)` as a plugin that is only a strategy. It may
/// take `const Prompts&` last. A second function, `void(const Options&, Check&)`, may follow it.
#define MORTISE_STRATEGY(...) MORTISE_PLUGIN(::mortise::detail::StrategyFunction<__VA_ARGS__>)
