/* Each sanitizer asks the program for its settings. See cmake/Sanitizers.cmake. */
#pragma GCC visibility push(default)

const char* __asan_default_options(void) {
  return MORTISE_SANITIZER_OPTIONS;
}

/* Fontconfig, which Poppler loads, points into its settings by offsets that look like no pointer.
 */
const char* __lsan_default_suppressions(void) {
  return "leak:libfontconfig\n";
}

const char* __lsan_default_options(void) {
  return "print_suppressions=0";
}

const char* __tsan_default_options(void) {
  return MORTISE_SANITIZER_OPTIONS;
}

/* Threads share an exception, and its message, by counts that libstdc++ keeps out of its sight.
 *
 * libcurl may say that a socket is no longer to be watched after it has closed it. By then another
 * group may have that number, and removing it from this group's epoll does nothing. */
const char* __tsan_default_suppressions(void) {
  return "race:std::runtime_error::~runtime_error\n"
         "race:std::__exception_ptr::exception_ptr::_M_release\n"
         "race_top:epoll_ctl\n";
}

const char* __ubsan_default_options(void) {
  return MORTISE_SANITIZER_OPTIONS;
}
