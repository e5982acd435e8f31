# Makes the references from OBJECTS to LLVM's C++ symbols weak, with OBJCOPY. Another release of LLVM lacks
# some of them, and the dynamic loader would refuse the plugin before plugin/host_check.cpp could say why.
# The same goes for clang's symbols, none of which opt has.
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND "${OBJCOPY}" --preserve-dates --wildcard
    --weaken-symbol=_ZN4llvm* --weaken-symbol=_ZNK4llvm* --weaken-symbol=_ZT?N4llvm*
    --weaken-symbol=_ZN5clang* --weaken-symbol=_ZNK5clang* --weaken-symbol=_ZT?N5clang* "${object}")
endforeach()
