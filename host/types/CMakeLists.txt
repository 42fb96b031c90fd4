mortise_add_layer(
  types
  USES base
  LINKS PkgConfig::idn2 PkgConfig::pcre2
  SOURCES constraints.cpp
          format.cpp
          pattern.cpp
          pattern_dialect.cpp
          print/inliner.cpp
          print/print.cpp
          print/sketch.cpp
          print/summarise.cpp
          schema/from_schema.cpp
          schema/schema_index.cpp
          schema/schema_keywords.cpp
          schema/subschemas.cpp
          schema/to_schema.cpp
          shape_hash.cpp
          signature/comments.cpp
          signature/lexer.cpp
          signature/parse.cpp
          signature/scope.cpp
          signature/tags.cpp
          signature/type_parser.cpp
          type.cpp
          validate/branches.cpp
          validate/checker.cpp
          validate/checker_kinds.cpp
          validate/defaults.cpp
          validate/loose_json.cpp
          validate/repair.cpp
          validate/validate.cpp
          validate/wording.cpp
          values.cpp
          wordless.cpp)
