// Stands for a standard header whose useful parts the device's compiler declares by itself.
#ifndef NULL
#define NULL 0
#endif
#ifndef offsetof
#ifdef __CUDACC__
#define offsetof(type, member) ((size_t) __INTADDR__(&((type*) 0)->member))
#else
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
#endif
#ifndef assert
#define assert(condition) ((void) 0)
#endif
