#include "common/html_tree.hpp"

#include <ctime>
#include <new>

#include "common/html.hpp"

namespace mortise::common {
namespace {

constexpr std::size_t max_tree_bytes = std::size_t{256} << 20U;
constexpr std::size_t allocations_between_checks = 1024;

/// Goes before each block, since the pool must be told a block's size to take it back.
struct BlockHeader {
  std::size_t size;
};

std::chrono::nanoseconds threadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

/// What a failed assertion of Gumbo's calls, by way of cmake/Gumbo.cmake.
// NOLINTNEXTLINE(readability-identifier-naming): C has no namespaces
extern "C" [[noreturn]] void mortise_gumbo_assert_fail(const char* /*condition*/,
                                                       const char* /*file*/, unsigned /*line*/,
                                                       const char* /*function*/) {
  throw HtmlError("the page's elements are too tangled to parse");
}

HtmlTree::HtmlTree(std::string_view html)
    : deadline_(threadTime() + std::chrono::seconds(1) + std::chrono::microseconds(html.size())) {
  GumboOptions options = kGumboDefaultOptions;
  options.allocator = allocate;
  options.deallocator = deallocate;
  options.userdata = this;
  options.max_errors = 0;
  output_ = gumbo_parse_with_options(&options, html.empty() ? "" : html.data(), html.size());
}

// Gumbo holds nothing but this memory, so an exception may pass through it.
void* HtmlTree::allocate(void* self, std::size_t size) {
  auto& tree = *static_cast<HtmlTree*>(self);
  size += sizeof(BlockHeader);
  tree.bytes_held_ += size;
  if (tree.bytes_held_ > max_tree_bytes) throw HtmlError("the page has too many elements");
  if (++tree.allocations_ % allocations_between_checks == 0 && threadTime() > tree.deadline_) {
    throw HtmlError("the page's elements are nested too deeply");
  }
  return new (tree.pool_.allocate(size, alignof(BlockHeader))) BlockHeader{size} + 1;
}

void HtmlTree::deallocate(void* self, void* memory) {
  if (!memory) return;
  auto& tree = *static_cast<HtmlTree*>(self);
  BlockHeader* header = static_cast<BlockHeader*>(memory) - 1;
  tree.bytes_held_ -= header->size;
  tree.pool_.deallocate(header, header->size, alignof(BlockHeader));
}

}  // namespace mortise::common
