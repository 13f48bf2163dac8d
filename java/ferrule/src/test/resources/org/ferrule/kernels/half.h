#define HALF 21
