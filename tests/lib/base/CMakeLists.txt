mortise_add_test(
  base
  LINKS mortise_base
  SOURCES chore_test.cpp file_test.cpp messages_test.cpp process_test.cpp threads_test.cpp
          units_test.cpp)
