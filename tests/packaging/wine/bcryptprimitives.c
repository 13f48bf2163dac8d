// Rust's standard library takes its random numbers from this function of Windows 10. Wine 8.0 lacks the whole DLL.
#include <stddef.h>

__declspec(dllimport) unsigned char SystemFunction036(void *bytes, unsigned long count);

__declspec(dllexport) int ProcessPrng(void *bytes, size_t count) {
    return SystemFunction036(bytes, (unsigned long) count);
}
