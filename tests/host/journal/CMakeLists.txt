mortise_add_test(journal LINKS mortise_journal SOURCES record_test.cpp)
