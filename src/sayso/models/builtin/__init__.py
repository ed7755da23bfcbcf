"""The built-in runtime: llama.cpp in a child process, and the files that it runs."""
