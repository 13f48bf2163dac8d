// Counts how often each bin is in the input. A group counts in local memory if that has room for all bins.

#define MOST_LOCAL_BINS 4096

kernel void IN_GROUPS count_bins(INPUT_PARAMETERS, int64 run_length, GLOBAL int* counts, int bins) {
    SHARED int group_counts[MOST_LOCAL_BINS];
    int local_bins = bins <= MOST_LOCAL_BINS ? bins : 0;
    for (int bin = ITEM; bin < local_bins; bin += GROUP) group_counts[bin] = 0;
    BARRIER;
    FOR_EACH_TILE(count, run_length) {
        int own[ITEMS];
        load_tile(own, first, length, INPUT);
        bool is_usual = length == TILE;
        UNROLLED for (int k = 0; k < ITEMS; k++) is_usual &= is_index(own[k], local_bins);
        if (is_usual) {
            UNROLLED for (int k = 0; k < ITEMS; k++) INCREMENT_SHARED(&group_counts[own[k]]);
        } else {
            int wrong = 0;
            bool has_wrong = false;
            UNROLLED for (int k = 0; k < ITEMS; k++) {
                if (STRIPED(k) >= length) continue;
                if (is_index(own[k], local_bins)) INCREMENT_SHARED(&group_counts[own[k]]);
                else if (is_index(own[k], bins)) int_atomic_add_in_global(&counts[own[k]], 1);
                else wrong = own[k], has_wrong = true;
            }
            // The host adds this check after the lambda's own.
            if (has_wrong) REPORT(LAMBDA_CHECKS, wrong, bins);
        }
    }
    BARRIER;
    for (int bin = ITEM; bin < local_bins; bin += GROUP) {
        if (group_counts[bin] > 0) int_atomic_add_in_global(&counts[bin], group_counts[bin]);
    }
}
