// mortise-js, which only the `code` strategy starts. It gives driver.js to SpiderMonkey.
//
//   mortise-js CPU_SECONDS MEMORY_MIB TIME_MS

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <js/CompilationAndEvaluation.h>
#include <js/Date.h>
#include <js/Initialization.h>
#include <js/MapAndSet.h>
#include <js/MemoryCallbacks.h>
#include <js/Promise.h>
#include <js/SourceText.h>
#include <jsapi.h>
#include <jsfriendapi.h>
#include <unistd.h>

#include "confinement.hpp"
#include "driver.hpp"

namespace mortise::code {
namespace {

constexpr std::size_t max_stack_bytes = std::size_t{2} << 20;

/// They are global because SpiderMonkey passes no data of ours to the callbacks that need them.
struct Settings {
  std::uint64_t cpu_seconds = 0;
  std::uint64_t memory_mib = 0;
  double time_ms = 0;
};
Settings settings;

bool isOutOfTime() {
  return std::cmp_greater_equal(std::clock() / CLOCKS_PER_SEC, settings.cpu_seconds);
}

/// Ends at once, since the program could catch an exception. It allocates nothing.
[[noreturn]] void stopAtLimit(JSContext* context, std::uint64_t amount, const char* unit) {
  JS::AutoFilename file;
  unsigned line = 0;
  std::cout << R"({"error":")";
  if (JS::DescribeScriptedCaller(context, &file, &line) && file.get() != nullptr &&
      std::string_view(file.get()) == "program") {
    std::cout << "line " << line << ": ";
  }
  std::cout << "it needed more than " << amount << unit << ".\"}\n" << std::flush;
  _exit(0);
}

bool evaluate(JSContext* context, std::string_view text, const char* name,
              JS::MutableHandleValue value) {
  JS::CompileOptions options(context);
  options.setFileAndLine(name, 1);
  JS::SourceText<mozilla::Utf8Unit> source;
  return source.init(context, text.data(), text.size(), JS::SourceOwnership::Borrowed) &&
         JS::Evaluate(context, options, source, value);
}

/// The first argument, in UTF-8. Nothing if an exception is pending.
std::optional<std::string> textArgument(JSContext* context, const JS::CallArgs& arguments) {
  JSString* text = JS::ToString(context, arguments.get(0));
  JSLinearString* linear = text != nullptr ? JS_EnsureLinearString(context, text) : nullptr;
  if (linear == nullptr) return std::nullopt;
  std::string bytes(JS::GetDeflatedUTF8StringLength(linear), '\0');
  JS::DeflateStringToUTF8Buffer(linear, {bytes.data(), bytes.size()});
  return bytes;
}

bool compile(JSContext* context, const JS::CallArgs& arguments) {
  const auto text = textArgument(context, arguments);
  return text && evaluate(context, *text, "program", arguments.rval());
}

bool send(JSContext* context, const JS::CallArgs& arguments) {
  const auto line = textArgument(context, arguments);
  if (line) std::cout << *line << '\n' << std::flush;
  return line.has_value();
}

bool receive(JSContext* context, const JS::CallArgs& arguments) {
  std::string line;
  if (!std::getline(std::cin, line))
    throw std::bad_alloc();  // the other cause is that the host has gone
  JSString* text = JS_NewStringCopyUTF8N(context, JS::UTF8Chars(line.data(), line.size()));
  if (text != nullptr) arguments.rval().setString(text);
  return text != nullptr;
}

bool runJobs(JSContext* context, const JS::CallArgs& /*arguments*/) {
  js::RunJobs(context);
  return true;
}

/// No C++ exception may pass through the engine.
template <bool (*function)(JSContext*, const JS::CallArgs&)>
bool native(JSContext* context, unsigned count, JS::Value* values) try {
  const JS::CallArgs arguments = JS::CallArgsFromVp(count, values);
  arguments.rval().setUndefined();
  return function(context, arguments);
} catch (const std::bad_alloc&) {
  stopAtLimit(context, settings.memory_mib, " MiB of memory");
}

/// Keeps the Set `unhandled` to the promises that are rejected and that nothing catches.
void trackRejection(JSContext* context, bool /*muted*/, JS::HandleObject promise,
                    JS::PromiseRejectionHandlingState state, void* unhandled) {
  const auto& set = *static_cast<JS::RootedObject*>(unhandled);
  const JS::RootedValue key(context, JS::ObjectValue(*promise));
  bool was_there = false;
  if (state == JS::PromiseRejectionHandlingState::Unhandled) {
    JS::SetAdd(context, set, key);
  } else {
    JS::SetDelete(context, set, key, &was_there);
  }
}

void watchLimits(JSContext* context) {
  JS_SetNativeStackQuota(context, max_stack_bytes);
  JS::SetOutOfMemoryCallback(
      context,
      [](JSContext* own, void* /*data*/) {
        stopAtLimit(own, settings.memory_mib, " MiB of memory");
      },
      nullptr);
  JS_AddInterruptCallback(context, [](JSContext* own) {
    if (isOutOfTime()) stopAtLimit(own, settings.cpu_seconds, " s of computing");
    return true;
  });

  std::thread([context] {
    while (!isOutOfTime()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    JS_RequestInterruptCallback(context);
  }).detach();
}

bool drive(JSContext* context) {
  static const JSClass global_class{"global", JSCLASS_GLOBAL_FLAGS, &JS::DefaultGlobalClassOps};
  const JS::RootedObject global(
      context, JS_NewGlobalObject(context, &global_class, nullptr, JS::FireOnNewGlobalHook,
                                  JS::RealmOptions()));
  if (!global) return false;
  const JSAutoRealm realm(context, global);
  JS::RootedObject unhandled(context, JS::NewSetObject(context));
  JS::SetPromiseRejectionTrackerCallback(context, trackRejection, &unhandled);

  const JS::RootedObject host(context, JS_NewPlainObject(context));
  const auto define = [&](const char* name, JSNative function) {
    return JS_DefineFunction(context, host, name, function, 0, 0) != nullptr;
  };
  JS::RootedValue driver(context);
  if (!unhandled || !host || !JS_DefineProperty(context, host, "unhandled", unhandled, 0) ||
      !define("compile", native<compile>) || !define("send", native<send>) ||
      !define("receive", native<receive>) || !define("runJobs", native<runJobs>) ||
      !evaluate(context, driver_source, "driver", &driver)) {
    return false;
  }
  // The system's limit is for an operation that the engine cannot interrupt.
  confine(settings.cpu_seconds + 2, settings.memory_mib << 20U);
  const JS::RootedValue argument(context, JS::ObjectValue(*host));
  JS::RootedValue ignored(context);
  if (!JS::Call(context, global, driver, JS::HandleValueArray(argument), &ignored)) {
    std::cout << R"({"error":"it threw something that cannot be shown."})" << '\n' << std::flush;
  }
  return true;
}

void work(std::span<char*> arguments) {
  if (arguments.size() != 4)
    throw std::runtime_error("Mortise starts this program itself, for the `code` strategy");
  settings = {std::stoull(arguments[1]), std::stoull(arguments[2]), std::stod(arguments[3])};
  std::ios::sync_with_stdio(false);
  JS::DisableJitBackend();  // programs mostly wait for calls, and most exploits need a compiler
  JSContext* context = JS_Init() ? JS_NewContext(UINT32_MAX) : nullptr;
  const bool is_ready =
      context != nullptr && js::UseInternalJobQueues(context) && JS::InitSelfHostedCode(context);
  // Every reading of the clock passes through this, in microseconds.
  JS::SetReduceMicrosecondTimePrecisionCallback(
      [](double /*now*/, JSContext* /*own*/) { return settings.time_ms * 1000; });
  if (is_ready) watchLimits(context);
  if (!is_ready || !drive(context)) throw std::runtime_error("SpiderMonkey cannot start");
}

}  // namespace
}  // namespace mortise::code

int main(int count, char** arguments) {
  int status = 0;
  try {
    mortise::code::work({arguments, static_cast<std::size_t>(count)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  _exit(status);  // the watching thread may still use the engine
}
