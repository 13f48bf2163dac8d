// The operator +, with sums of the type SUM. An integer type is unsigned, so that it wraps around.
//
// Every operator defines what follows. It turns each Element into a Value and combines those, and a scan turns them back.

typedef SUM Value;
#define COMMUTES 1
#define value_of(element, index) ((Value) (element))
#define element_of(value) ((Element) (value))

// Adding positive zero would change a negative zero.
HELPER Value identity(INPUT_PARAMETERS) { return (Value) NEGATIVE_ZERO; }
HELPER Value combine(Value left, Value right, INPUT_PARAMETERS) { return left + right; }
