// The input and the operator of sumByKey. The keys are sorted, and a segment is a stretch of equal ones.

// Mesa 22.3 garbles arrays of these if they begin with a char, or have a gap between the fields.
typedef struct { SUM starts_segment, number; } Element;

// What some consecutive elements amount to: how many segments start among them, and the sum of the last one so far.
typedef struct { int64 segments; SUM sum; } Value;

#define INPUT_PARAMETERS int64 count, GLOBAL const Key* keys, GLOBAL const Number* numbers
#define INPUT count, keys, numbers
#define COMMUTES 0

HELPER Element element_at(int64 index, INPUT_PARAMETERS) {
    int starts_segment = (index == 0) | (rank_of(keys[long_max(index - 1, 0)]) != rank_of(keys[index]));
    Element element = {(SUM) starts_segment, (SUM) numbers[index]};
    return element;
}

HELPER void load_tile(Element* own, int64 first, int length, INPUT_PARAMETERS) {
    Element nothing = {0};
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = nothing;
    FOR_EACH_PLACE(STRIPED, length, own[k] = element_at(first + place, INPUT))
}

HELPER Value value_of(Element element, int64 index) {
    Value value = {element.starts_segment != 0, element.number};
    return value;
}

HELPER Value identity(INPUT_PARAMETERS) {
    Value value = {0, (SUM) NEGATIVE_ZERO};
    return value;
}

HELPER Value combine(Value left, Value right, INPUT_PARAMETERS) {
    // Mesa 22.3 takes any int that was widened to a long for greater than a constant, so this tests for equality.
    Value value = {left.segments + right.segments, right.segments != 0 ? right.sum : left.sum + right.sum};
    return value;
}
