#include <cstdio>

extern "C" long open_directml_by_name();

int main() { std::printf("%08lX\n", static_cast<unsigned long>(open_directml_by_name())); }
