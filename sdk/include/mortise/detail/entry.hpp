// The C table of a C++ plugin. Only generated code and the macros in plugin.hpp use this.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <mortise/context.hpp>
#include <mortise/convert.hpp>
#include <mortise/instance.hpp>
#include <mortise/plugin.h>
#include <mortise/policy.hpp>
#include <mortise/prompts.hpp>
#include <mortise/result.hpp>
#include <mortise/strategy.hpp>

/// A method by its name alone, so that concepts can ask whether a class has it.
#define MORTISE_DETAIL_METHOD(name)                                                     \
  [](auto& self,                                                                        \
     auto&&... given) -> decltype(self.name(std::forward<decltype(given)>(given)...)) { \
    return self.name(std::forward<decltype(given)>(given)...);                          \
  }

namespace mortise::detail {

/// The generated header defines this: Config, Options (void without a strategy), has_retriever,
/// has_policy, description, and call(plugin, tool, context).
struct Manifest;

struct Operation {
  std::string_view name;
  void* instance;
  mortise_context* host;
};

/// Gives nothing for an operation that the plugin does not know.
using Handler = std::optional<Result> (*)(const Operation& operation, const Json& input);

/// Parses `json`, runs `handler`, and puts its result, or whatever it threw, into `sink`.
mortise_status serve(Handler handler, const Operation& operation, mortise_text json,
                     mortise_sink* sink) noexcept;

Setup readSetup(const Json& input);
Query readQuery(const Json& input);
EndedRun readEndedRun(const Json& input);
policy::Subject readSubject(const Json& input);
Check readCheck(const Context& context);

/// The settings or the options in `input`, which are an empty object if there are none.
const Json& settingsField(const Json& input, std::string_view key);

Result resultOf(const std::vector<Hit>& hits);
Result resultOf(const Answer& answer);
Result resultOf(const Check& check);

/// Whether a Given can be returned as an Expected with nothing lost.
template <typename Given, typename Expected>
constexpr bool returnable() {
  if constexpr (std::same_as<Given, Expected> || std::same_as<Given, Result>) {
    return true;
  } else if constexpr (std::same_as<Given, bool> && std::is_arithmetic_v<Expected>) {
    return false;
  } else if constexpr (std::same_as<Expected, std::int64_t>) {
    return std::integral<Given>;
  } else if constexpr (std::same_as<Expected, std::string>) {
    return std::convertible_to<Given, std::string_view>;
  } else {
    return !std::same_as<Expected, bool> && std::convertible_to<Given, Expected>;
  }
}

/// Calls `method`, with the context last if it takes one.
template <typename Method, typename... Arguments>
  requires std::invocable<Method, Arguments..., Context&> || std::invocable<Method, Arguments...>
auto callMethod(Method method, Context& context, Arguments&&... arguments) {
  if constexpr (std::invocable<Method, Arguments..., Context&>) {
    return method(std::forward<Arguments>(arguments)..., context);
  } else {
    return method(std::forward<Arguments>(arguments)...);
  }
}

template <typename Method, typename... Arguments>
using Returned = decltype(callMethod(std::declval<Method>(), std::declval<Context&>(),
                                     std::declval<Arguments>()...));

template <typename Plugin, typename Method, typename Expected, typename... Arguments>
concept HasMethod = returnable<Returned<Method, Plugin&, Arguments...>, Expected>();

/// A tool that gives an Expected, and takes one struct of Arguments or none.
template <typename Expected, typename... Arguments>
struct Tool {
  template <typename Plugin, typename Method>
  static constexpr bool implemented = HasMethod<Plugin, Method, Expected, Arguments...>;

  template <typename Plugin, typename Method>
  static Result call(Plugin& plugin, Method method, Context& context) {
    if constexpr (implemented<Plugin, Method>) {
      const auto run = [&] {
        return callMethod(method, context, plugin, fromJson<Arguments>(context.arguments())...);
      };
      if constexpr (std::is_void_v<decltype(run())>) {
        run();
      } else {
        return resultFrom(run());
      }
    }
    return {};
  }

 private:
  template <typename Given>
  static Result resultFrom(Given given) {
    Result result;
    if constexpr (std::same_as<Given, Result>) {
      result = std::move(given);
    } else if constexpr (std::same_as<Expected, std::string>) {
      result.text(std::string(std::move(given)));
    } else {
      result.json(mortise::toJson(static_cast<Expected>(std::move(given))));
    }
    return result;
  }
};

inline constexpr auto retrieve_method = MORTISE_DETAIL_METHOD(retrieve);
inline constexpr auto review_method = MORTISE_DETAIL_METHOD(review);
inline constexpr auto index_method = MORTISE_DETAIL_METHOD(index);
inline constexpr auto ended_method = MORTISE_DETAIL_METHOD(ended);

template <typename Plugin>
concept Retrieves =
    std::same_as<Returned<decltype(retrieve_method), Plugin&, Query>, std::vector<Hit>>;
template <typename Plugin>
concept Reviews =
    std::same_as<Returned<decltype(review_method), Plugin&, policy::Subject>, policy::Verdict>;

template <typename Plugin>
concept Indexes = HasMethod<Plugin, decltype(index_method), std::string>;
template <typename Plugin>
concept Ends = std::is_void_v<Returned<decltype(ended_method), Plugin&, EndedRun>>;
template <typename Plugin, typename Settings>
concept Checks = requires(const Settings& settings, Check& check) {
  { Plugin::check(settings, check) } -> std::same_as<void>;
};
template <typename Plugin, typename Options>
concept Runs = requires(const Plugin& plugin, Run& run, const Options& options) {
  { plugin.run(run, options) } -> std::same_as<Answer>;
};

template <typename Declared, typename Plugin>
class Entry {
  using Config = Declared::Config;
  using Options = Declared::Options;

  /// In a function, since a failed assertion in the class would hide those about the tools.
  static void assertMembers() {
    static_assert(std::constructible_from<Plugin, const Config&, const Setup&, Context&> ||
                      std::constructible_from<Plugin, const Config&, const Setup&> ||
                      std::constructible_from<Plugin, const Config&> ||
                      std::constructible_from<Plugin>,
                  "the plugin needs a public constructor that takes (const Config&, "
                  "const mortise::Setup&, mortise::Context&), or only the first two, one or none");
    static_assert(!Declared::has_retriever || Retrieves<Plugin>,
                  "the retriever needs the public method "
                  "std::vector<mortise::Hit> retrieve(const mortise::Query&)");
    static_assert(!Declared::has_policy || Reviews<Plugin>,
                  "the policy needs the public method "
                  "mortise::policy::Verdict review(const mortise::policy::Subject&)");
    static_assert(
        std::is_void_v<Options> || Runs<Plugin, Options>,
        "the strategy must be mortise::Answer run(mortise::Run&, const Options&) const, or "
        "such a function");

    // An optional member with a slip in its type would otherwise never be called.
    static_assert(
        Indexes<Plugin> || !requires { &Plugin::index; }, "index must be std::string index()");
    static_assert(
        Ends<Plugin> || !requires { &Plugin::ended; },
        "ended must be void ended(const mortise::EndedRun&)");
    static_assert(
        Checks<Plugin, Config> || Checks<Plugin, Options> || !requires { &Plugin::check; },
        "check must be static void check(const Config& or const Options&, mortise::Check&)");
  }

  static std::unique_ptr<Plugin> make(const Config& config, const Setup& setup, Context& context) {
    if constexpr (std::constructible_from<Plugin, const Config&, const Setup&, Context&>) {
      return std::make_unique<Plugin>(config, setup, context);
    } else if constexpr (std::constructible_from<Plugin, const Config&, const Setup&>) {
      return std::make_unique<Plugin>(config, setup);
    } else if constexpr (std::constructible_from<Plugin, const Config&>) {
      return std::make_unique<Plugin>(config);
    } else {
      return std::make_unique<Plugin>();
    }
  }

  /// The operation's `instance` is where the new one goes.
  static std::optional<Result> construct(const Operation& operation, const Json& input) {
    Context context(operation.host, input);
    const auto config = fromJson<Config>(settingsField(input, "config"));
    *static_cast<void**>(operation.instance) = make(config, readSetup(input), context).release();
    return Result();
  }

  template <typename Settings>
  static std::optional<Result> check(const Context& context, std::string_view key) {
    if constexpr (Checks<Plugin, Settings>) {
      Check found = readCheck(context);
      Plugin::check(fromJson<Settings>(settingsField(context.input(), key)), found);
      return resultOf(found);
    }
    return std::nullopt;
  }

  static std::optional<Result> useInstance(const Operation& operation, Context& context) {
    const Json& input = context.input();
    Plugin& plugin = *static_cast<Plugin*>(operation.instance);
    if (operation.name == "call") return Declared::call(plugin, textField(input, "tool"), context);
    if constexpr (Runs<Plugin, Options>) {
      if (operation.name == "run") {
        Run run(operation.host, input);
        const auto options = fromJson<Options>(settingsField(input, "options"));
        return resultOf(std::as_const(plugin).run(run, options));
      }
    }
    if constexpr (Retrieves<Plugin>) {
      if (operation.name == "retrieve") {
        return resultOf(callMethod(retrieve_method, context, plugin, readQuery(input)));
      }
    }
    if constexpr (Declared::has_policy && Reviews<Plugin>) {
      if (operation.name == "review") {
        return Result().json(callMethod(review_method, context, plugin, readSubject(input)).json());
      }
    }
    if constexpr (Indexes<Plugin>) {
      if (operation.name == "index") return Tool<std::string>::call(plugin, index_method, context);
    }
    if constexpr (Ends<Plugin>) {
      if (operation.name == "ended") {
        callMethod(ended_method, context, plugin, readEndedRun(input));
        return Result();
      }
    }
    return std::nullopt;
  }

  static std::optional<Result> perform(const Operation& operation, const Json& input) {
    Context context(operation.host, input);
    if (operation.name == "describe") return Result().json(parseJson(Declared::description));
    if (operation.name == "check") {
      return findField(input, "options") ? check<Options>(context, "options")
                                         : check<Config>(context, "config");
    }
    return operation.instance ? useInstance(operation, context) : std::nullopt;
  }

  static mortise_status create(mortise_text json, mortise_context* host, mortise_sink* sink,
                               void** instance) noexcept {
    return serve(construct, {"create", static_cast<void*>(instance), host}, json, sink);
  }

  static void destroy(void* instance) noexcept {
    try {
      delete static_cast<Plugin*>(instance);
    } catch (...) {  // NOLINT(bugprone-empty-catch): there is nobody to tell, and none may cross
    }
  }

  static mortise_status invoke(void* instance, mortise_text name, mortise_text json,
                               mortise_context* host, mortise_sink* sink) noexcept {
    assertMembers();
    return serve(perform, {{name.data, name.size}, instance, host}, json, sink);
  }

 public:
  static constexpr mortise_plugin table = {sizeof(mortise_plugin), 1, create, destroy, invoke};
};

template <auto Strategy, typename Options>
concept TakesPrompts = std::invocable<decltype(Strategy), Run&, const Options&, const Prompts&>;

/// The class that MORTISE_STRATEGY makes of one function or two.
template <auto Strategy, auto... Checker>
class StrategyFunction {
 public:
  template <typename Config>
  StrategyFunction(const Config& /*config*/, const Setup& setup) : files_(setup) {}

  template <typename Options>
  auto run(Run& host, const Options& options) const -> decltype(Strategy(host, options)) {
    return Strategy(host, options);
  }

  template <typename Options>
    requires TakesPrompts<Strategy, Options>
  auto run(Run& host, const Options& options) const {
    return Strategy(host, options, Prompts(files_, host));
  }

  template <typename Options>
    requires TakesPrompts<Strategy, Options> ||
             std::invocable<decltype(Strategy), Run&, const Options&>
  static void check(const Options& options, Check& found) {
    checkCommonOptions(found);
    (Checker(options, found), ...);
  }

 private:
  PromptFiles files_;
};

}  // namespace mortise::detail
