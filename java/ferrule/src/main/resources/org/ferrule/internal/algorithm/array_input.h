// An input that is an array of Element. Every input defines these two macros and load_tile.

#define INPUT_PARAMETERS int64 count, ARRAY(const Element, input)
#define INPUT count, input_start, input_skip

// Gives this work item its striped elements of a tile. Those beyond `length` get a value that means nothing.
HELPER void load_tile(Element* own, int64 first, int length, INPUT_PARAMETERS) {
    GLOBAL const Element* tile = ELEMENTS(const Element, input) + first;
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = 0;
    FOR_EACH_PLACE(STRIPED, length, own[k] = tile[place])
}
