#pragma once

#include <string>

#include "support/files.hpp"
#include "support/program.hpp"

namespace mortise::test {

/// A real Chromium, driven through WebDriver. To find an element, it waits until there is one.
class Browser {
 public:
  static constexpr std::string_view enter = "\uE007";
  static constexpr std::string_view tab = "\uE004";
  static constexpr std::string_view select_all = "\uE009a\uE000";  ///< what follows replaces it

  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  void open(const std::string& url);
  void reload();
  void back();

  /// Gives the page this size, which may be smaller than any window.
  void resize(int width, int height);

  /// Types into an element, which takes the focus. With `enter`, that presses a button or a link.
  void type(const std::string& selector, std::string_view keys);

  /// Clicks with the pointer. It throws if something else covers the element.
  void click(const std::string& selector);

  /// Clicks twice where the element is at first, as slowly as still counts as a double click.
  void doubleClick(const std::string& selector);

  /// Runs the body of a function in the page, and gives what it returns.
  Json evaluate(std::string_view script, JsonArray arguments = {});

  /// The text of all that `selector` matches at this moment.
  std::string text(const std::string& selector);
  bool comesToSay(const std::string& selector, std::string_view words);

  /// What the page has logged as an error, such as an exception or a request that was blocked.
  std::vector<std::string> errors();

  /// Saves the page as NAME.png in the folder MORTISE_SCREENSHOTS, if that is set.
  void photograph(const std::string& name);

 private:
  Json find(const std::string& selector);
  std::string pathOf(const std::string& selector);
  Json command(std::string method, const std::string& path, const Json& body = JsonObject());

  TempFolder home_;
  std::optional<Program> driver_;
  std::string url_;
};

}  // namespace mortise::test
