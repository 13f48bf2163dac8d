package jcuda;

/** The sizes of Java's primitives and of a pointer, in bytes. */
public class Sizeof {
    public static final int BYTE = Byte.BYTES;
    public static final int CHAR = Character.BYTES;
    public static final int SHORT = Short.BYTES;
    public static final int INT = Integer.BYTES;
    public static final int FLOAT = Float.BYTES;
    public static final int LONG = Long.BYTES;
    public static final int DOUBLE = Double.BYTES;
    /** It is no constant of the compiler's, so a compiled program asks for it. */
    public static final int POINTER = addressSize();

    private Sizeof() {}

    private static int addressSize() {
        return Long.BYTES;
    }
}
