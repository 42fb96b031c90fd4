/* Each sanitizer asks the program for its settings. See cmake/Sanitizers.cmake. */
#pragma GCC visibility push(default)

const char* __asan_default_options(void) {
  return MORTISE_SANITIZER_OPTIONS;
}

const char* __tsan_default_options(void) {
  return MORTISE_SANITIZER_OPTIONS;
}

const char* __ubsan_default_options(void) {
  return MORTISE_SANITIZER_OPTIONS;
}
