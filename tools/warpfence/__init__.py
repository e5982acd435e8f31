"""The `warpfence` command. It drives clang and reads the plugin's reports; all analysis is the plugin's."""
