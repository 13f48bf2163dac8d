// For kernels that use the collectives, but read no input through load_tile.

#define INPUT_PARAMETERS int64 count
#define INPUT count
