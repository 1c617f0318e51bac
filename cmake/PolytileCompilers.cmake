# Tells which of a project's compilers are built on LLVM, and on which version.

# Sets <result> to the major LLVM version behind <language>, or to "" if that language is not
# enabled or its compiler cannot load plugins.
function(_polytile_llvm_version language result)
  set(major "")
  if(CMAKE_${language}_COMPILER_ID MATCHES "^(Clang|LLVMFlang)$")
    string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
  endif()
  set(${result} "${major}" PARENT_SCOPE)
endfunction()
