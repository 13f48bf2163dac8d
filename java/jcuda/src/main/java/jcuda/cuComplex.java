package jcuda;

/** A complex number of two floats. */
public class cuComplex {
    /** The real part. */
    public float x;

    /** The imaginary part. */
    public float y;

    private cuComplex() {}

    /** Returns the number with these parts. */
    public static cuComplex cuCmplx(float r, float i) {
        cuComplex number = new cuComplex();
        number.x = r;
        number.y = i;
        return number;
    }

    /** Returns the real part. */
    public static float cuCreal(cuComplex x) {
        return x.x;
    }

    /** Returns the imaginary part. */
    public static float cuCimag(cuComplex x) {
        return x.y;
    }

    /** Returns the conjugate. */
    public static cuComplex cuConj(cuComplex x) {
        return cuCmplx(x.x, -x.y);
    }

    /** Returns the sum. */
    public static cuComplex cuCadd(cuComplex x, cuComplex y) {
        return cuCmplx(x.x + y.x, x.y + y.y);
    }

    /** Returns the product. */
    public static cuComplex cuCmul(cuComplex x, cuComplex y) {
        return cuCmplx(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
    }

    /** Returns the quotient. Both are scaled first, so that no square overflows. */
    public static cuComplex cuCdiv(cuComplex x, cuComplex y) {
        float size = cuCabs(y);
        return cuCmul(cuCmplx(x.x / size, x.y / size), cuCmplx(y.x / size, -y.y / size));
    }

    /** Returns the magnitude. */
    public static float cuCabs(cuComplex x) {
        return (float) Math.hypot(x.x, x.y);
    }

    @Override
    public String toString() {
        return "(" + x + "," + y + ")";
    }
}
