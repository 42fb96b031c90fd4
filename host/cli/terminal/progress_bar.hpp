#pragma once

#include <string_view>

#include "cli/terminal/console.hpp"

namespace mortise::cli {

/// One line on a terminal, which each report draws over.
class ProgressBar {
 public:
  explicit ProgressBar(const Console& console) : console_(console) {}
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// `total` is 0 if it is not known.
  void show(double done, double total, std::string_view message);
  void clear();

 private:
  const Console& console_;
  bool shown_ = false;
};

}  // namespace mortise::cli
