// An operator that is a Java lambda. It need not commute.

typedef Element Value;
#define COMMUTES 0
#define identity identity_element
#define value_of(element, index) (element)
#define element_of(value) (value)

HELPER Value combine(Value left, Value right, INPUT_PARAMETERS) {
    Value result = left;
    java_combine(&left, &right, &result, CAPTURED);
    return result;
}
