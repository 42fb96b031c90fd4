// The one way from a file's bytes to what it holds.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/system/process.hpp"
#include "formats/blocks.hpp"
#include "formats/kinds.hpp"
#include "formats/writing.hpp"

namespace mortise::formats {

struct ReaderLimits {
  Duration silence = std::chrono::seconds(30);  ///< between two blocks
  Duration waiting = std::chrono::minutes(10);  ///< for one file, in all
  std::size_t output = 512 * mebibyte;          ///< of one file, as it comes from the process
};

/// Reads files one after another. Any that is not plain goes to a process of mortise-reader, which
/// is started for the first and again after a fault, so a crash or a hang costs that file alone.
class Reader {
 public:
  /// `while_waiting` is called about twenty times a second, and may throw to give up.
  Reader(const std::filesystem::path& host_folder, std::function<void()> while_waiting,
         ReaderLimits limits = {})
      : program_(host_folder / "mortise-reader"),
        while_waiting_(std::move(while_waiting)),
        limits_(limits) {}

  /// Throws Unreadable, perhaps after some blocks, or an Error if the fault is not the file's.
  void read(Input input, const BlockSink& sink);

  /// The same as one text. A plain file is only decoded, so it can be edited and written back.
  Text text(Input input);

 private:
  void start();
  void exchange(const Input& input, const BlockSink& sink);

  /// Valid until the next. Gives nothing if the process has ended.
  std::optional<std::string_view> nextLine();
  void awaitOutput();
  std::string describeEnd() const;

  std::filesystem::path program_;
  std::function<void()> while_waiting_;
  ReaderLimits limits_;
  std::optional<Process> process_;
  std::string received_;
  std::size_t taken_ = 0;         // of received_
  std::size_t output_bytes_ = 0;  // for this file
  Clock::duration waited_{};      // likewise
};

}  // namespace mortise::formats
