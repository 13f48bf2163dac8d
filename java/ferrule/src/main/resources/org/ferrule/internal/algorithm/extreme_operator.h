// The operator that keeps the first of the least keys, or of the greatest if WANTS_GREATEST is 1. As in Math.min and Math.max, a NaN
// beats every number.

// A Field has at least 4 bytes. Mesa takes ten seconds to compile a kernel whose struct ends with a gap.
typedef struct { int64 index; Field key, distance; } Value;
#define COMMUTES 1

HELPER Value value_of(Key key, int64 index) {
    Value value = {index, key, (Key) (is_nan_key(key) ? 0 : WANTS_GREATEST ? ~rank_of(key) : rank_of(key))};
    return value;
}

HELPER Value identity(INPUT_PARAMETERS) {
    Value value = {~MIN_LONG, 0, ALL_ONES};
    return value;
}

HELPER Value combine(Value left, Value right, INPUT_PARAMETERS) {
    if (right.distance < left.distance || (right.distance == left.distance && right.index < left.index)) return right;
    return left;
}
