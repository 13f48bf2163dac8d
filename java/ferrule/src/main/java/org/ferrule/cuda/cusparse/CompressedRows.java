package org.ferrule.cuda.cusparse;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;

/** A matrix in compressed sparse row (CSR) form on the host, and the checks that keep cuSPARSE within its arrays. */
final class CompressedRows {
    /** The offsets are one more than the rows, and must fit in a Java array. */
    private static final int LARGEST_SIZE = Integer.MAX_VALUE - 16;

    final int[] rowOffsets;
    final int[] columnIndices;
    final double[] values;

    private CompressedRows(int[] rowOffsets, int[] columnIndices, double[] values) {
        this.rowOffsets = rowOffsets;
        this.columnIndices = columnIndices;
        this.values = values;
    }

    /** Sorts entries by row and then by column, and sums those that have the same place. */
    static CompressedRows ofCoordinates(
            int rows, int columns, int[] rowIndices, int[] columnIndices, int count, IntToDoubleFunction value) {
        checkSizes(rows, columns);
        checkCount("rowIndices", Objects.requireNonNull(rowIndices, "rowIndices").length, count);
        checkCount("columnIndices", Objects.requireNonNull(columnIndices, "columnIndices").length, count);
        checkIndices("row", rowIndices, 0, rows);
        checkIndices("column", columnIndices, 0, columns);

        int[] offsets = new int[rows + 1];
        for (int row : rowIndices) {
            offsets[row]++;
        }
        Arrays.parallelPrefix(offsets, Integer::sum);
        // A key has an entry's column, and then its place in the input. This loop turns each row's end into its start.
        long[] keys = new long[count];
        for (int i = 0; i < count; i++) {
            keys[--offsets[rowIndices[i]]] = (long) columnIndices[i] << Integer.SIZE | i;
        }

        int[] indices = new int[count];
        double[] sums = new double[count];
        int kept = 0;
        for (int row = 0; row < rows; row++) {
            int from = offsets[row];
            Arrays.sort(keys, from, offsets[row + 1]);
            offsets[row] = kept;
            for (int i = from; i < offsets[row + 1]; i++) {
                int column = (int) (keys[i] >>> Integer.SIZE);
                if (i == from || column != indices[kept - 1]) {
                    indices[kept++] = column;
                }
                sums[kept - 1] += value.applyAsDouble((int) keys[i]);
            }
        }
        offsets[rows] = kept;
        return new CompressedRows(offsets, Arrays.copyOf(indices, kept), Arrays.copyOf(sums, kept));
    }

    float[] floatValues() {
        float[] floats = new float[values.length];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }

    /** Checks whole arrays in CSR form, for {@code count} values. */
    static void check(int rows, int columns, int[] rowOffsets, int[] columnIndices, int count) {
        checkLengths(
                rows,
                columns,
                Objects.requireNonNull(rowOffsets, "rowOffsets").length,
                Objects.requireNonNull(columnIndices, "columnIndices").length,
                count);
        checkOffsets(rowOffsets, count);
        checkIndices("column", columnIndices, 0, columns);
    }

    static void checkLengths(int rows, int columns, long offsets, long indices, long count) {
        checkSizes(rows, columns);
        if (offsets != rows + 1L) {
            throw new IllegalArgumentException(
                    "rowOffsets has " + offsets + " elements, but " + rows + " rows need " + (rows + 1L) + ".");
        } else if (count > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "A SparseMatrix holds at most " + Integer.MAX_VALUE + " values, not " + count + ".");
        }
        checkCount("columnIndices", indices, count);
    }

    static void checkOffsets(int[] offsets, long count) {
        int rows = offsets.length - 1;
        if (offsets[0] != 0) {
            throw new IllegalArgumentException(
                    "rowOffsets[0] is " + offsets[0] + ", but offsets and indices count from 0.");
        }
        for (int row = 1; row <= rows; row++) {
            if (offsets[row] < offsets[row - 1]) {
                throw new IllegalArgumentException("rowOffsets[" + row + "] is " + offsets[row]
                        + ", which is less than the " + offsets[row - 1] + " before it.");
            }
        }
        if (offsets[rows] != count) {
            throw new IllegalArgumentException(
                    "rowOffsets ends with " + offsets[rows] + ", but there are " + count + " values.");
        }
    }

    /** Checks the indices of a "row" or a "column". They are a part of the caller's array that begins at {@code first}. */
    static void checkIndices(String kind, int[] indices, long first, int limit) {
        for (int i = 0; i < indices.length; i++) {
            if (indices[i] < 0 || indices[i] >= limit) {
                throw new IllegalArgumentException(kind + "Indices[" + (first + i) + "] is " + indices[i] + ", but the "
                        + kind + "s are 0 to " + (limit - 1) + ".");
            }
        }
    }

    private static void checkSizes(int rows, int columns) {
        if (Math.min(rows, columns) < 1 || Math.max(rows, columns) > LARGEST_SIZE) {
            throw new IllegalArgumentException("A SparseMatrix has 1 to " + LARGEST_SIZE + " rows and columns, but not "
                    + rows + " and " + columns + ".");
        }
    }

    private static void checkCount(String name, long indices, long count) {
        if (indices != count) {
            throw new IllegalArgumentException(
                    name + " has " + indices + " elements, but there are " + count + " values.");
        }
    }
}
