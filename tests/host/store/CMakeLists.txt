mortise_add_test(
  store
  LINKS mortise_store mortise_test_database PostgreSQL::PostgreSQL SQLite::SQLite3
  SOURCES child.cpp contract_test.cpp postgres_test.cpp sharing_test.cpp sqlite_disk_test.cpp
          sqlite_file_test.cpp)
