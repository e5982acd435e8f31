# Writes the bitcode file INPUT as the C source OUTPUT that bitcode.h declares.
file(READ "${INPUT}" bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE "${OUTPUT}" "#include \"dynamic/runtime/bitcode.h\"
const unsigned char WF_LAUNCH_BITCODE[] = {${bytes}};
const size_t WF_LAUNCH_BITCODE_SIZE = sizeof WF_LAUNCH_BITCODE;
")
