# Read by llama.cpp's build. dialcli loads only libllama, and `common` is most of the compiling.
set(LLAMA_BUILD_COMMON OFF)
