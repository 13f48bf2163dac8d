package org.ferrule.cuda.cusparse;

import java.util.Objects;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.internal.cuda.Attachment;
import org.ferrule.internal.cuda.Operand;
import org.ferrule.internal.cuda.Work;

/**
 * A sparse matrix of floats or doubles on a CUDA device, which multiplies vectors and dense matrices with cuSPARSE.
 *
 * <pre>{@code
 * try (SparseMatrix<float[]> a = SparseMatrix.ofCoordinates(queue, rows, columns, rowIndices, columnIndices, values)) {
 *     a.multiply(x, y);
 * }
 * }</pre>
 *
 * <p>It is stored in compressed sparse row (CSR) form, with indices that count from 0. Every offset and index is checked when
 * the matrix is made. A product is only enqueued, stands in the order of work of its arrays, and can be
 * {@linkplain CommandQueue#capture captured}. Each array must have exactly the elements of its vector or matrix, and the result
 * must not overlap the input.
 *
 * <p>Any thread may use it. It is closed with its device.
 *
 * @param <A> {@code float[]} or {@code double[]}
 */
public final class SparseMatrix<A> implements AutoCloseable {
    /** Indices on the device are downloaded for their check in parts of this many. */
    private static final int INDICES_PER_CHECK = 1 << 22;

    private final int rows;
    private final int columns;
    private final Descriptors descriptors;
    private final Attachment attachment;
    private final DeviceArray<int[]> rowOffsets;
    private final DeviceArray<int[]> columnIndices;
    private final DeviceArray<A> values;

    /** The arrays have been checked. */
    private SparseMatrix(
            CommandQueue queue,
            int rows,
            int columns,
            DeviceArray<int[]> offsets,
            DeviceArray<int[]> indices,
            DeviceArray<A> values) {
        this.rows = rows;
        this.columns = columns;
        this.descriptors = Attachment.create(queue, () -> new Descriptors(rows, columns, offsets, indices, values));
        this.attachment = new Attachment(this, queue, descriptors, Descriptors::setStream, Descriptors::destroy);
        try {
            this.rowOffsets = attachment.keepAlive(offsets);
            this.columnIndices = attachment.keepAlive(indices);
            this.values = attachment.keepAlive(values);
        } catch (RuntimeException e) {
            attachment.close();
            throw e;
        }
    }

    /**
     * Uploads a matrix in CSR form. The entries of row {@code r} are those from {@code rowOffsets[r]} up to
     * {@code rowOffsets[r + 1]}.
     */
    public static SparseMatrix<float[]> ofCsr(
            CommandQueue queue, int rows, int columns, int[] rowOffsets, int[] columnIndices, float[] values) {
        CompressedRows.check(rows, columns, rowOffsets, columnIndices, Objects.requireNonNull(values, "values").length);
        return uploaded(
                queue, rows, columns, rowOffsets, columnIndices, deviceOf(queue).upload(values));
    }

    /** Like {@link #ofCsr(CommandQueue, int, int, int[], int[], float[])}, for doubles. */
    public static SparseMatrix<double[]> ofCsr(
            CommandQueue queue, int rows, int columns, int[] rowOffsets, int[] columnIndices, double[] values) {
        CompressedRows.check(rows, columns, rowOffsets, columnIndices, Objects.requireNonNull(values, "values").length);
        return uploaded(
                queue, rows, columns, rowOffsets, columnIndices, deviceOf(queue).upload(values));
    }

    /**
     * Makes a matrix of arrays in CSR form that are on the device already. They are not copied, and the matrix keeps their
     * memory even if they are closed. Products see later changes to the values. The offsets and indices are downloaded once for
     * their check, so they must not change.
     */
    public static <A> SparseMatrix<A> ofCsr(
            CommandQueue queue,
            int rows,
            int columns,
            DeviceArray<int[]> rowOffsets,
            DeviceArray<int[]> columnIndices,
            DeviceArray<A> values) {
        requireOn(queue, "rowOffsets", rowOffsets);
        requireOn(queue, "columnIndices", columnIndices);
        requireOn(queue, "values", values);
        if (values.type() != float[].class && values.type() != double[].class) {
            throw new IllegalArgumentException(
                    "values is a " + values + ", but a SparseMatrix holds floats or doubles.");
        }
        long count = values.length();
        CompressedRows.checkLengths(rows, columns, rowOffsets.length(), columnIndices.length(), count);
        CompressedRows.checkOffsets(rowOffsets.download(), count);
        for (long from = 0; from < count; from += INDICES_PER_CHECK) {
            int[] part = columnIndices
                    .slice(from, Math.min(count, from + INDICES_PER_CHECK))
                    .download();
            CompressedRows.checkIndices("column", part, from, columns);
        }
        return new SparseMatrix<>(queue, rows, columns, rowOffsets, columnIndices, values);
    }

    /** Uploads a matrix whose entries each have a row, a column and a value. They come in any order, and those in one place are summed. */
    public static SparseMatrix<float[]> ofCoordinates(
            CommandQueue queue, int rows, int columns, int[] rowIndices, int[] columnIndices, float[] values) {
        int count = Objects.requireNonNull(values, "values").length;
        CompressedRows csr =
                CompressedRows.ofCoordinates(rows, columns, rowIndices, columnIndices, count, i -> values[i]);
        return uploaded(
                queue,
                rows,
                columns,
                csr.rowOffsets,
                csr.columnIndices,
                deviceOf(queue).upload(csr.floatValues()));
    }

    /** Like {@link #ofCoordinates(CommandQueue, int, int, int[], int[], float[])}, for doubles. */
    public static SparseMatrix<double[]> ofCoordinates(
            CommandQueue queue, int rows, int columns, int[] rowIndices, int[] columnIndices, double[] values) {
        int count = Objects.requireNonNull(values, "values").length;
        CompressedRows csr =
                CompressedRows.ofCoordinates(rows, columns, rowIndices, columnIndices, count, i -> values[i]);
        return uploaded(
                queue,
                rows,
                columns,
                csr.rowOffsets,
                csr.columnIndices,
                deviceOf(queue).upload(csr.values));
    }

    /** Returns the number of rows. */
    public int rows() {
        return rows;
    }

    /** Returns the number of columns. */
    public int columns() {
        return columns;
    }

    /** Returns the number of entries that are stored. */
    public int entries() {
        return (int) values.length();
    }

    /** Sets the vector {@code y} to A x. */
    public void multiply(DeviceArray<A> x, DeviceArray<A> y) {
        multiply(1, 1, x, 0, y);
    }

    /** Sets the vector {@code y} to alpha A x + beta y. */
    public void multiply(double alpha, DeviceArray<A> x, double beta, DeviceArray<A> y) {
        multiply(1, alpha, x, beta, y);
    }

    /** Sets {@code y} to alpha A x + beta y, where both are dense matrices with {@code width} columns, stored by columns. */
    public void multiply(int width, double alpha, DeviceArray<A> x, double beta, DeviceArray<A> y) {
        run("multiply", false, width, alpha, x, beta, y);
    }

    /** Like {@link #multiply(DeviceArray, DeviceArray)}, with the transpose of A. */
    public void multiplyTransposed(DeviceArray<A> x, DeviceArray<A> y) {
        multiplyTransposed(1, 1, x, 0, y);
    }

    /** Like {@link #multiply(double, DeviceArray, double, DeviceArray)}, with the transpose of A. */
    public void multiplyTransposed(double alpha, DeviceArray<A> x, double beta, DeviceArray<A> y) {
        multiplyTransposed(1, alpha, x, beta, y);
    }

    /**
     * Like {@link #multiply(int, double, DeviceArray, double, DeviceArray)}, with the transpose of A. cuSPARSE adds up such a
     * product in no fixed order, so its last bits can differ from call to call.
     */
    public void multiplyTransposed(int width, double alpha, DeviceArray<A> x, double beta, DeviceArray<A> y) {
        run("multiplyTransposed", true, width, alpha, x, beta, y);
    }

    /** Returns the handle for {@link CUSPARSE}. It lasts until this is closed. Leave its stream as it is. */
    public cusparseHandle_t handle() {
        attachment.checkOpen();
        return descriptors.handle;
    }

    /** Releases the matrix and its hold on its arrays, which may wait for the device. Closing twice does nothing. */
    @Override
    public void close() {
        attachment.close();
    }

    @Override
    public String toString() {
        return "SparseMatrix of " + rows + " by " + columns + " with " + entries() + " entries on "
                + values.device().info().id();
    }

    private void run(
            String method,
            boolean transposed,
            int width,
            double alpha,
            DeviceArray<A> x,
            double beta,
            DeviceArray<A> y) {
        if (width < 1) {
            throw new IllegalArgumentException(method + ": the width is " + width + ", but must be 1 or more.");
        }
        try (Work work = attachment.begin(method)) {
            Operand in = work.matrix("x", x, values.type(), transposed ? rows : columns, width, false);
            Operand out = work.matrix("y", y, values.type(), transposed ? columns : rows, width, true);
            work.requireApart(out, in);
            work.reads(rowOffsets);
            work.reads(columnIndices);
            work.reads(values);
            Descriptors.Plan plan = descriptors.plan(work, transposed, width, in.start(), out.start());
            CUdeviceptr workspace = work.workspace(plan.workspaceBytes())[0];
            work.start();
            plan.product().run(alpha, beta, workspace);
        }
    }

    /** Takes charge of the values. */
    private static <A> SparseMatrix<A> uploaded(
            CommandQueue queue, int rows, int columns, int[] rowOffsets, int[] columnIndices, DeviceArray<A> values) {
        try (values;
                DeviceArray<int[]> offsets = queue.device().upload(rowOffsets);
                DeviceArray<int[]> indices = queue.device().upload(columnIndices)) {
            return new SparseMatrix<>(queue, rows, columns, offsets, indices, values);
        }
    }

    private static Device deviceOf(CommandQueue queue) {
        return Objects.requireNonNull(queue, "queue").device();
    }

    private static void requireOn(CommandQueue queue, String name, DeviceArray<?> array) {
        if (Objects.requireNonNull(array, name).device() != deviceOf(queue)) {
            throw new IllegalArgumentException(
                    name + " is a " + array + ", which belongs to another Device than the queue.");
        }
    }
}
