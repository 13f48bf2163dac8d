// An input whose elements a Java lambda computes. The translator has written the functions that start with "java".

#define INPUT_PARAMETERS int64 count, CAPTURED_PARAMETERS
#define INPUT count, CAPTURED

// A function that fails a check reports that and leaves its result alone. The algorithm goes on, and the host throws.
HELPER Element identity_element(INPUT_PARAMETERS) {
    Element result = {0};
    java_identity(&result, CAPTURED);
    return result;
}

HELPER void load_tile(Element* own, int64 first, int length, INPUT_PARAMETERS) {
    Element identity = identity_element(INPUT);
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = identity;
#ifdef HAS_UNCHECKED_ELEMENT
    int is_safe;
    java_is_safe((int) first, (int) first + (length - 1), &is_safe, CAPTURED);
    if (is_safe) {
        FOR_EACH_PLACE(STRIPED, length, java_unchecked_element((int) first + place, &own[k], CAPTURED))
        return;
    }
#endif
    NOT_UNROLLED for (int k = 0; k < ITEMS; k++) {
        Element element = identity;
        if (STRIPED(k) < length) java_element((int) first + STRIPED(k), &element, CAPTURED);
#if GROUP == 1
        own[k] = element;
#else
        // A GPU keeps an array in registers only if all its indices are constants, so the elements move up like a queue.
        UNROLLED for (int other = 1; other < ITEMS; other++) own[other - 1] = own[other];
        own[ITEMS - 1] = element;
#endif
    }
}
