# Joins the viewer's HTML, CSS and JavaScript into one page, and gives the library a source file that
# holds it. This is done while configuring, and again whenever one of those files changes.
function(relucc_embed_page target)
  set(folder ${PROJECT_SOURCE_DIR}/src/relucc/explain/page)
  set(scripts elements.js model.js layout.js graph.js groups.js overview.js chart.js inspector.js
              ports.js clock.js panes.js main.js)
  list(TRANSFORM scripts PREPEND ${folder}/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               ${folder}/page.html ${folder}/page.css ${scripts})

  set(script "")
  foreach(path ${scripts})
    file(READ ${path} text)
    string(APPEND script "${text}\n")
  endforeach()
  file(READ ${folder}/page.css style)
  file(READ ${folder}/page.html page)
  string(REPLACE "@STYLE@" "${style}" page "${page}")
  string(REPLACE "@SCRIPT@" "${script}" page "${page}")

  set(source ${PROJECT_BINARY_DIR}/generated/page.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "relucc/explain/page.hpp"

std::string_view relucc::page_template() { return R"relucc(@page@)relucc"; }
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
