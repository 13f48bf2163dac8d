#include "../half.h"
#define ANSWER (2 * HALF)
