// Sets words to zero. Unlike a fill, a kernel can be one of an algorithm's launches.

kernel void IN_GROUPS clear_words(int64 count, int64 run_length, GLOBAL int* words) {
    FOR_EACH_TILE(count, run_length) {
        for (int place = ITEM; place < length; place += GROUP) words[first + place] = 0;
    }
}
