// Works on one tile in the order of its elements. It changes between striped and blocked by way of local memory.

// A gap after every 128 bytes lets a warp read blocked elements from different banks.
#define PADDED(place) ((place) + (int) ((uint32) (place) / (sizeof(Element) > 4 ? 16 : 32)))
#define PADDED_TILE (PADDED(TILE - 1) + 1)

// A barrier must come before `tile` is used again, as it does in every function of collectives.h.
HELPER void to_blocked(Element* own, LOCAL Element* tile) {
#if GROUP > 1
    UNROLLED for (int k = 0; k < ITEMS; k++) tile[PADDED(STRIPED(k))] = own[k];
    BARRIER;
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = tile[PADDED(BLOCKED(k))];
#endif
}

HELPER void store_striped(GLOBAL Element* target, const Element* own, int length) {
    FOR_EACH_PLACE(STRIPED, length, target[place] = own[k])
}

// The next tile can follow at once, since each work item then overwrites only the places that it has read here.
HELPER void store_blocked(GLOBAL Element* target, Element* own, int length, LOCAL Element* tile) {
#if GROUP > 1
    UNROLLED for (int k = 0; k < ITEMS; k++) tile[PADDED(BLOCKED(k))] = own[k];
    BARRIER;
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = tile[PADDED(STRIPED(k))];
#endif
    store_striped(target, own, length);
}

// Returns the combination of this work item's blocked elements, without those beyond the tile's length.
HELPER Value combine_blocked(const Element* own, int64 first, int length, INPUT_PARAMETERS) {
    if (BLOCKED(0) >= length) return identity(INPUT);
    Value value = value_of(own[0], first + BLOCKED(0));
    UNROLLED for (int k = 1; k < ITEMS; k++) {
        if (length == TILE || BLOCKED(k) < length) value = combine(value, value_of(own[k], first + BLOCKED(k)), INPUT);
    }
    return value;
}
