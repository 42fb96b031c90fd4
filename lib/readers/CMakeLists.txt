# A target of its own, since the web plugin takes the tags out of its snippets with it.
add_library(mortise_html STATIC html.cpp html_layout.cpp)
target_link_libraries(mortise_html PUBLIC mortise_formats PRIVATE PkgConfig::xml2)
target_precompile_headers(mortise_html REUSE_FROM mortise_host_headers)

mortise_add_layer(
  readers
  USES formats
  LINKS mortise_html
  SOURCES readers.cpp)

# GMime's flags define macros, with which the shared precompiled header cannot be used.
set_target_properties(mortise_readers PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# mortise_add_reader(FEATURE LIBRARIES file...)
function(mortise_add_reader feature libraries)
  if(MORTISE_HAS_${feature})
    target_sources(mortise_readers PRIVATE ${ARGN})
    target_link_libraries(mortise_readers PRIVATE ${libraries})
    target_compile_definitions(mortise_readers PRIVATE MORTISE_HAS_${feature})
  endif()
endfunction()

mortise_add_reader(MAIL PkgConfig::gmime mail.cpp)
mortise_add_reader(PDF PkgConfig::poppler pdf/page_layout.cpp pdf/pdf.cpp)
mortise_add_reader(
  OFFICE "PkgConfig::zip;PkgConfig::xml2"
  office/docx.cpp office/docx_styles.cpp office/number_format.cpp office/odf.cpp office/office.cpp
  office/package.cpp office/pptx.cpp office/xlsx.cpp office/xml.cpp)
