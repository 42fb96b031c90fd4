#pragma once

#include <mutex>
#include <set>
#include <string>

#include "cli/options.hpp"
#include "cli/terminal/progress_bar.hpp"

namespace mortise::cli {

/// The progress bar, with the log above it. A warning that many runs give is shown once.
class EvalView {
 public:
  EvalView(const Options& options, const Console& console);
  ~EvalView();
  EvalView(const EvalView&) = delete;
  EvalView& operator=(const EvalView&) = delete;

  void show(std::size_t done, std::size_t total, std::string_view note);

 private:
  std::mutex mutex_;
  ProgressBar bar_;
  bool watched_;
  std::set<std::string> logged_;
};

}  // namespace mortise::cli
