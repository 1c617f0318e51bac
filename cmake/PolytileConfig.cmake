# The Polytile package. It defines:
#
#   Polytile::Polytile                           link a target to it to optimize its sources
#   polytile_target_options(<target> <option>...)  the same, with options such as tile-size=64
#
# Each of C, C++ and Fortran gets the plugin that matches its compiler's LLVM version.

if(TARGET Polytile::Polytile)
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/PolytileCompilers.cmake")

function(polytile_target_options target)
  target_link_libraries(${target} PRIVATE Polytile::Polytile)
  get_target_property(languages Polytile::Polytile POLYTILE_LANGUAGES)
  foreach(option IN LISTS ARGN)
    # Without SHELL, CMake would merge the repeated -mllvm into one.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${languages}>:SHELL:-mllvm \"-polytile-${option}\">")
    if(option MATCHES "^parallel(=true|=1)?$")
      target_link_options(${target} PUBLIC -fopenmp)
    endif()
  endforeach()
endfunction()

# Defines the target, or sets <problem> to the reason why it cannot.
function(_polytile_define_target directory problem)
  set(languages "")
  set(flags "")
  set(unmatched "")
  foreach(language C CXX Fortran)
    _polytile_llvm_version(${language} major)
    set(plugin "${directory}/libpolytile-${major}.so")
    if(major AND EXISTS "${plugin}")
      list(APPEND languages ${language})
      # A changed plugin reruns CMake and changes this definition, which rebuilds the objects.
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${plugin}")
      file(SHA1 "${plugin}" digest)
      set(language_flags "-fpass-plugin=${plugin}" "-DPOLYTILE_PLUGIN_DIGEST=${digest}")
      if(NOT language STREQUAL "Fortran")
        # It makes clang 18 and 19 accept the options, and ccache watch the plugin.
        list(APPEND language_flags "-fplugin=${plugin}")
      endif()
      foreach(flag IN LISTS language_flags)
        list(APPEND flags "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
      endforeach()
    elseif(CMAKE_${language}_COMPILER_ID)
      list(APPEND unmatched "${language} (${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION})")
    endif()
  endforeach()
  list(JOIN unmatched ", " unmatched)

  if(NOT languages)
    file(GLOB installed RELATIVE "${directory}" "${directory}/libpolytile-*.so")
    list(TRANSFORM installed REPLACE "[^0-9]" "")
    list(JOIN installed ", " installed)
    string(CONCAT text "No polytile plugin matches a compiler of this project: ${unmatched}. "
                       "${directory} has plugins for LLVM ${installed}. Use clang or flang of that version, "
                       "or install another plugin with 'scripts/install PREFIX VERSION'.")
    set(${problem} "${text}" PARENT_SCOPE)
    return()
  endif()
  if(unmatched AND NOT Polytile_FIND_QUIETLY)
    message(STATUS "Polytile: no plugin matches ${unmatched}; those sources are compiled without it")
  endif()

  list(JOIN languages "," languages)
  # Global, so that a project sees the target which FetchContent defines in a subdirectory.
  add_library(Polytile::Polytile INTERFACE IMPORTED GLOBAL)
  set_target_properties(Polytile::Polytile PROPERTIES
    INTERFACE_COMPILE_OPTIONS "${flags}"
    POLYTILE_LANGUAGES "${languages}")
endfunction()

get_filename_component(_polytile_directory "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
_polytile_define_target("${_polytile_directory}" Polytile_NOT_FOUND_MESSAGE)
unset(_polytile_directory)
if(NOT TARGET Polytile::Polytile)
  set(Polytile_FOUND FALSE)
endif()
