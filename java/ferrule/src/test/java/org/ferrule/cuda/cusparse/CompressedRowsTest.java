package org.ferrule.cuda.cusparse;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import org.ferrule.cuda.Reals;
import org.junit.jupiter.api.Test;

/** What happens on the host before a matrix reaches the device. */
class CompressedRowsTest {
    @Test
    void coordinatesInAnyOrderGiveSortedRowsWithTheSameSums() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            int rows = random.nextInt(1, 9);
            int columns = random.nextInt(1, 9);
            int count = random.nextInt(40);
            int[] rowIndices = random.ints(count, 0, rows).toArray();
            int[] columnIndices = random.ints(count, 0, columns).toArray();
            double[] values = Reals.random(random, count);
            double[] expected = new double[rows * columns];
            for (int i = 0; i < count; i++) {
                expected[rowIndices[i] * columns + columnIndices[i]] += values[i];
            }

            CompressedRows csr =
                    CompressedRows.ofCoordinates(rows, columns, rowIndices, columnIndices, count, i -> values[i]);
            CompressedRows.check(rows, columns, csr.rowOffsets, csr.columnIndices, csr.values.length);
            double[] actual = new double[rows * columns];
            for (int row = 0; row < rows; row++) {
                for (int i = csr.rowOffsets[row]; i < csr.rowOffsets[row + 1]; i++) {
                    assertTrue(i == csr.rowOffsets[row] || csr.columnIndices[i - 1] < csr.columnIndices[i]);
                    actual[row * columns + csr.columnIndices[i]] = csr.values[i];
                }
            }
            assertArrayEquals(expected, actual);
        }
    }

    @Test
    void eachFaultOfCsrArraysIsNamedWithItsPlace() {
        int[] indices = {0, 2, 1};
        assertRefused(() -> CompressedRows.check(0, 3, new int[] {0}, indices, 3), "not 0 and 3");
        assertRefused(
                () -> CompressedRows.check(2, 3, new int[] {0, 3}, indices, 3), "has 2 elements", "2 rows need 3");
        assertRefused(
                () -> CompressedRows.check(2, 3, new int[] {1, 2, 4}, indices, 3), "rowOffsets[0] is 1", "from 0");
        assertRefused(() -> CompressedRows.check(2, 3, new int[] {0, 4, 3}, indices, 3), "rowOffsets[2] is 3", "the 4");
        assertRefused(() -> CompressedRows.check(2, 3, new int[] {0, 1, 2}, indices, 3), "ends with 2", "3 values");
        assertRefused(
                () -> CompressedRows.check(2, 3, new int[] {0, 1, 2}, indices, 2), "columnIndices has 3", "2 values");
        assertRefused(
                () -> CompressedRows.check(2, 2, new int[] {0, 1, 3}, indices, 3), "columnIndices[1] is 2", "0 to 1");
    }

    @Test
    void eachFaultOfCoordinatesIsNamedWithItsPlace() {
        int[] good = {0, 1};
        assertRefused(() -> coordinates(2, new int[] {0, -1}, good), "rowIndices[1] is -1", "rows are 0 to 1");
        assertRefused(() -> coordinates(2, good, new int[] {2, 0}), "columnIndices[0] is 2");
        assertRefused(() -> coordinates(2, new int[1], good), "rowIndices has 1", "2 values");
        assertRefused(() -> coordinates(Integer.MAX_VALUE, good, good), "not 2147483647 and 2");
    }

    private static void coordinates(int rows, int[] rowIndices, int[] columnIndices) {
        CompressedRows.ofCoordinates(rows, 2, rowIndices, columnIndices, 2, i -> 1);
    }
}
