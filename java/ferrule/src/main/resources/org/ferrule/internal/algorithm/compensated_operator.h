// The operator + for floating point where there is no wider type. It keeps the rounding errors in a second sum.

typedef struct { Element sum, error; } Value;
#define COMMUTES 1

HELPER Value value_of(Element element, int64 index) {
    Value value = {element, 0};
    return value;
}

HELPER Value identity(INPUT_PARAMETERS) { return value_of(0, 0); }

// This is Knuth's two-sum. After an infinity the error is NaN, and the host ignores it.
HELPER Value combine(Value left, Value right, INPUT_PARAMETERS) {
    Element sum = left.sum + right.sum, from_right = sum - left.sum;
    Element error = (left.sum - (sum - from_right)) + (right.sum - from_right);
    Value value = {sum, left.error + (right.error + error)};
    return value;
}
