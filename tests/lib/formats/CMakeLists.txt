mortise_add_test(
  formats
  LINKS mortise_readers mortise_test_office
  NEEDS mortise-reader
  SOURCES office_test.cpp pages_test.cpp reader_test.cpp tables_test.cpp)
