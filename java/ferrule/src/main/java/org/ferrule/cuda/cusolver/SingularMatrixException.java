package org.ferrule.cuda.cusolver;

/** A factorisation has met a pivot that it cannot use, because the matrix is singular or is not positive definite. */
public final class SingularMatrixException extends ArithmeticException {
    private static final long serialVersionUID = 1;

    /** The pivot's place on the diagonal. */
    private final int pivot;

    SingularMatrixException(String message, int pivot) {
        super(message);
        this.pivot = pivot;
    }

    /** Returns the place of the first such pivot on the diagonal, counted from 0. */
    public int pivot() {
        return pivot;
    }
}
