// Finds the rank of the k-th greatest key, one digit at a time from the highest, without moving any key.
//
// This file is also the input of mark.cl: it says which keys are above that threshold, or else which are at it.

typedef struct {
    // The digits that have been found, and zeros below them.
    uint64 rank;
    // How many of the keys with those digits are among the k greatest.
    int wanted;
    int counts[DIGITS];
} Threshold;

#define INPUT_PARAMETERS int64 count, ARRAY(const Key, keys), GLOBAL const char* threshold, int wants_equal
#define INPUT count, keys_start, keys_skip, threshold, wants_equal

HELPER void load_tile(int* own, int64 first, int length, INPUT_PARAMETERS) {
    GLOBAL const Key* keys = ELEMENTS(const Key, keys) + first;
    Key rank = ((GLOBAL const Threshold*) threshold)->rank;
    Key loaded[ITEMS] = {0};
    FOR_EACH_PLACE(STRIPED, length, loaded[k] = keys[place])
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = wants_equal ? rank_of(loaded[k]) == rank : rank_of(loaded[k]) > rank;
}

// Counts the digits at `shift` of the keys whose higher digits are the threshold's.
kernel void IN_GROUPS count_candidates(int64 count, int64 run_length, ARRAY(const Key, keys), GLOBAL char* bytes, int shift) {
    GLOBAL Threshold* threshold = (GLOBAL Threshold*) bytes;
    SHARED int counts[DIGITS];
    for (int digit = ITEM; digit < DIGITS; digit += GROUP) counts[digit] = 0;
    BARRIER;
    Key rank = threshold->rank;
    FOR_EACH_TILE(count, run_length) {
        GLOBAL const Key* keys = ELEMENTS(const Key, keys) + first;
        Key own[ITEMS];
        FOR_EACH_PLACE(STRIPED, length, own[k] = keys[place])
        FOR_EACH_PLACE(STRIPED, length, if ((rank_of(own[k]) ^ rank) >> shift < DIGITS) INCREMENT_SHARED(&counts[digit_of(own[k], shift)]))
    }
    BARRIER;
    for (int digit = ITEM; digit < DIGITS; digit += GROUP) {
        if (counts[digit] > 0) int_atomic_add_in_global(&threshold->counts[digit], counts[digit]);
    }
}

// One group runs this after each count. The threshold starts as zeros, so the first call sets `wanted`.
kernel void IN_GROUPS choose_digit(GLOBAL char* bytes, int shift, int k) {
    GLOBAL Threshold* threshold = (GLOBAL Threshold*) bytes;
    SHARED int counts[DIGITS];
    for (int digit = ITEM; digit < DIGITS; digit += GROUP) {
        counts[digit] = threshold->counts[digit];
        threshold->counts[digit] = 0;
    }
    BARRIER;
    if (ITEM == 0) {
        int wanted = shift == KEY_BITS - 8 ? k : threshold->wanted, digit = DIGITS - 1;
        for (; digit > 0 && counts[digit] < wanted; digit--) wanted -= counts[digit];
        threshold->rank |= (uint64) digit << shift;
        threshold->wanted = wanted;
    }
}

// Joins the indices of the keys above the threshold and of the first ones at it. Sorting by `order` then puts the greatest first.
kernel void IN_GROUPS join_winners(
        int64 k, int64 run_length, ARRAY(const Key, keys), GLOBAL const char* threshold, GLOBAL const int* above,
        GLOBAL const int* equal, GLOBAL Key* order, GLOBAL int* indices) {
    int count_above = k - ((GLOBAL const Threshold*) threshold)->wanted;
    FOR_EACH_TILE(k, run_length) {
        for (int64 at = first + ITEM; at < first + length; at += GROUP) {
            int index = at < count_above ? above[at] : equal[at - count_above];
            indices[at] = index;
            order[at] = ~rank_of(ELEMENTS(const Key, keys)[index]);
        }
    }
}
