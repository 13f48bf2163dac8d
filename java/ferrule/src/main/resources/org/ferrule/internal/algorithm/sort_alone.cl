// The sort's kernels for a processor, where one work item goes through a whole run.

kernel void IN_GROUPS count_digits(COUNT_PARAMETERS) {
    GLOBAL const Key* keys = ELEMENTS(const Key, from);
    int64 first = group_id(0) * run_length, end = long_min(first + run_length, count), own[DIGITS];
    CLEAR(own);
    for (int64 at = first; at < end; at++) own[digit_of(keys[at], shift)]++;
    for (int digit = 0; digit < DIGITS; digit++) counts[group_id(0) * DIGITS + digit] = own[digit];
}

kernel void IN_GROUPS move_keys(MOVE_PARAMETERS) {
    int64 first = group_id(0) * run_length, end = long_min(first + run_length, count), next[DIGITS], lesser = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        next[digit] = lesser + counts[group_id(0) * DIGITS + digit];
        lesser += counts[runs * DIGITS + digit];
    }
    for (int64 at = first; at < end; at++) {
        Key key = ELEMENTS(const Key, from)[at];
        int64 target = next[digit_of(key, shift)]++;
        ELEMENTS(Key, to)[target] = key;
#ifdef ITEM_WORDS
        ELEMENTS(Item, to_values)[target] = ELEMENTS(const Item, from_values)[at];
#endif
    }
}
