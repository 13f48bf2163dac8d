// The last kernel before the host reads a result. It has one group, which combines the totals of all runs.

// The result's last word is the failure log's first, which saves the host a second download.
kernel void IN_GROUPS write_result(INPUT_PARAMETERS, GLOBAL const char* totals, int runs, GLOBAL int* result) {
    SHARED Value room[ROOM];
    Value total = combine_runs((GLOBAL const Value*) totals, runs, room, INPUT);
    BARRIER;
    if (ITEM == 0) {
        *(GLOBAL Value*) result = total;
#ifdef CAPTURED
        result[(sizeof(Value) + 3) / 4] = *(volatile GLOBAL int*) failures;
#endif
    }
}
