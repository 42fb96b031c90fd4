# The libraries that the host uses. scripts/packages.sh names their Debian packages.

find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CURL 7.87 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_path(MORTISE_PROTOZERO_DIR protozero/pbf_writer.hpp REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(idn2 REQUIRED IMPORTED_TARGET libidn2)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(uchardet REQUIRED IMPORTED_TARGET uchardet)

# mortise_feature(NAME WHAT NEEDS found-variable...)
#
# Adds the setting MORTISE_WITH_NAME, which is ON, OFF, or AUTO for "if its libraries are found", and
# sets MORTISE_HAS_NAME.
function(mortise_feature name what needs)
  set(MORTISE_WITH_${name} AUTO CACHE STRING "Build ${what}: ON, OFF or AUTO")
  set(has "${MORTISE_WITH_${name}}")
  foreach(found IN LISTS ARGN)
    if(NOT ${found})
      set(has OFF)
    endif()
  endforeach()
  set(MORTISE_HAS_${name} ${has} PARENT_SCOPE)
  if(has)
    return()
  elseif(MORTISE_WITH_${name} AND NOT MORTISE_WITH_${name} STREQUAL "AUTO")
    message(SEND_ERROR "MORTISE_WITH_${name} needs ${needs}")
  elseif(MORTISE_BUILD_TESTS)
    message(SEND_ERROR "The tests need ${what}, and so ${needs}. To build without it, "
                       "set -DMORTISE_BUILD_TESTS=OFF.")
  elseif(MORTISE_WITH_${name})
    message(STATUS "Mortise: leaving out ${what}, for which it would need ${needs}")
  endif()
endfunction()

find_package(CLI11 QUIET)
pkg_check_modules(libedit QUIET IMPORTED_TARGET libedit)
pkg_check_modules(md4c QUIET IMPORTED_TARGET md4c)
mortise_feature(CLI "the mortise program" "CLI11, libedit and md4c" CLI11_FOUND libedit_FOUND
                md4c_FOUND)

find_package(PostgreSQL 12 QUIET)
mortise_feature(POSTGRES "the PostgreSQL store" "libpq 12" PostgreSQL_FOUND)

pkg_check_modules(xml2 QUIET IMPORTED_TARGET libxml-2.0)
mortise_feature(HTML "mortise-reader and the fetch and web plugins" "libxml2" xml2_FOUND)

pkg_check_modules(utf8proc QUIET IMPORTED_TARGET libutf8proc)
find_library(MORTISE_STEMMER stemmer)
mortise_feature(DOCUMENTS "the documents plugin" "libstemmer, utf8proc and MORTISE_WITH_HTML"
                MORTISE_STEMMER utf8proc_FOUND MORTISE_HAS_HTML)

pkg_check_modules(poppler QUIET IMPORTED_TARGET poppler-cpp)
mortise_feature(PDF "the reading of PDF" "poppler-cpp" poppler_FOUND)

pkg_check_modules(zip QUIET IMPORTED_TARGET libzip)
mortise_feature(OFFICE "the reading of office files" "libzip" zip_FOUND)

pkg_check_modules(gmime QUIET IMPORTED_TARGET gmime-3.0)
mortise_feature(MAIL "the reading of mail" "GMime 3" gmime_FOUND)

pkg_check_modules(yaml QUIET IMPORTED_TARGET yaml-0.1)
mortise_feature(YAML "the skills plugin and OpenAPI in YAML" "libyaml" yaml_FOUND)

pkg_check_modules(archive QUIET IMPORTED_TARGET libarchive)
mortise_feature(PACKAGES "packing and unpacking plugins" "libarchive" archive_FOUND)

pkg_check_modules(mozjs QUIET IMPORTED_TARGET mozjs-102)
mortise_feature(CODE "the code strategy" "SpiderMonkey 102" mozjs_FOUND)

find_library(MORTISE_CCTZ cctz)
mortise_feature(CLOCK "the clock plugin" "cctz" MORTISE_CCTZ)
