// A radix sort, from the lowest digit of 8 bits to the highest. Each digit takes three kernels:
//
// 1. count_digits counts how often each digit is in each run of keys.
// 2. sum_counts turns those into how often it is in all earlier runs, and adds a row of totals.
// 3. move_keys puts each key in its place, with its value if ITEM_WORDS is defined.
//
// No group waits for another, so it needs nothing of a device's scheduler. The first and the last kernel are in the file that
// follows this one, which differs between GPUs and processors.

#ifdef ITEM_WORDS
#define VALUE_PARAMETERS , ARRAY(const Word, from_values), ARRAY(Word, to_values)
#else
#define VALUE_PARAMETERS
#endif

#define COUNT_PARAMETERS \
    int64 count, int64 run_length, int shift, ARRAY(const Key, from), GLOBAL int64* counts, GLOBAL unsigned short* tile_counts
#define MOVE_PARAMETERS                                                                           \
    int64 count, int64 run_length, int shift, ARRAY(const Key, from), GLOBAL const int64* counts, \
    GLOBAL const unsigned short* tile_counts, int runs, ARRAY(Key, to) VALUE_PARAMETERS

// `counts` has a row for each of `count` runs, and each group takes the column of one digit.
kernel void IN_GROUPS sum_counts(int64 count, GLOBAL int64* counts) {
    SHARED Value room[ROOM];
    GLOBAL int64* column = counts + group_id(0);
    int share = ((int) count + GROUP - 1) / GROUP, first = ITEM * share, end = int_min(first + share, count);
    Value own = 0, total;
    for (int run = first; run < end; run++) own += column[(int64) run * DIGITS];
    Value before = scan_group(own, &total, room, INPUT);
    for (int run = first; run < end; run++) {
        Value in_run = column[(int64) run * DIGITS];
        column[(int64) run * DIGITS] = before;
        before += in_run;
    }
    if (ITEM == 0) column[count * DIGITS] = total;
}
