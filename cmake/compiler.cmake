set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Relative paths let every checkout share one cache. The sloppiness and the flag let it hold files that use a
# precompiled header.
find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros
      ${CCACHE})
  add_compile_options(-fpch-preprocess)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Werror)
# Designated initialisers are meant to leave the other members at their defaults.
add_compile_options(-Wno-missing-field-initializers)
# GCC 12 reports overlaps and overflows inside std::string that cannot happen (GCC bug 105329).
add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread)
# Fused multiply-add would make one seed give different results on different processors.
add_compile_options(-ffp-contract=off)

# Debian's usual hardening. The C library can fortify only optimised code, which the tests' own is not.
add_compile_options(-fstack-protector-strong)
add_link_options(LINKER:-z,relro,-z,now)
set(optimised "$<AND:$<CONFIG:Release>,$<NOT:$<IN_LIST:-O0,$<TARGET_PROPERTY:COMPILE_OPTIONS>>>>")
add_compile_definitions("$<${optimised}:_FORTIFY_SOURCE=2>")

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
set(sanitizer_options
    ${sanitizers} -O1 -g1 -UNDEBUG -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
    # ASan does not see into the fortified forms of functions.
    -U_FORTIFY_SOURCE
    # These checks of pointers double the time to compile, and ASan still stops at a bad access.
    -fno-sanitize=null,alignment,vptr,pointer-overflow,object-size,nonnull-attribute
    # Instrumentation hides initialisation from this warning, which the optimised build still gives.
    -Wno-maybe-uninitialized)
if(BERTH_SANITIZE)
  add_link_options(${sanitizers})
endif()
