// The step of a scan that is each work item's own.

// Replaces blocked elements by their running totals. `before` is the combination of all elements before them.
HELPER void scan_blocked(Element* own, Value before, int length, int is_exclusive, INPUT_PARAMETERS) {
    UNROLLED for (int k = 0; k < ITEMS; k++) {
        if (COMMUTES || BLOCKED(k) < length) {
            Value after = combine(before, value_of(own[k], 0), INPUT);
            if (is_exclusive) own[k] = element_of(before); else own[k] = element_of(after);
            before = after;
        }
    }
}
