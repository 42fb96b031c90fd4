mortise_add_test(
  signatures
  LINKS mortise_types rapidcheck
  SOURCES parse_test.cpp
          render_test.cpp
          signature_property_test.cpp
          typescript_test.cpp)

mortise_add_test(
  validation
  LINKS mortise_types
  SOURCES from_schema_test.cpp
          repair_test.cpp
          strings_test.cpp
          validate_test.cpp)
