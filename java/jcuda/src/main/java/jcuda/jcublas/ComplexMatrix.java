package jcuda.jcublas;

import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import org.ferrule.internal.call.Extents;

/**
 * Where a matrix lies in an array of complex objects, for the copies of {@link JCublas}. A download changes the objects
 * in place.
 *
 * @param offset the index of the first element
 * @param stride the distance between the starts of two columns
 */
record ComplexMatrix(int rows, int columns, int offset, int stride) {
    int upload(cuComplex[] host, Pointer device, int leading) {
        float[] parts = new float[2 * count(host.length)];
        for (int i = 0; i < parts.length / 2; i++) {
            parts[2 * i] = host[index(i)].x;
            parts[2 * i + 1] = host[index(i)].y;
        }
        return JCublas.cublasSetMatrix(rows, columns, 2 * Float.BYTES, Pointer.to(parts), rows, device, leading);
    }

    int download(Pointer device, int leading, cuComplex[] host) {
        float[] parts = new float[2 * count(host.length)];
        int status = JCublas.cublasGetMatrix(rows, columns, 2 * Float.BYTES, device, leading, Pointer.to(parts), rows);
        for (int i = 0; status == 0 && i < parts.length / 2; i++) {
            host[index(i)].x = parts[2 * i];
            host[index(i)].y = parts[2 * i + 1];
        }
        return status;
    }

    int upload(cuDoubleComplex[] host, Pointer device, int leading) {
        double[] parts = new double[2 * count(host.length)];
        for (int i = 0; i < parts.length / 2; i++) {
            parts[2 * i] = host[index(i)].x;
            parts[2 * i + 1] = host[index(i)].y;
        }
        return JCublas.cublasSetMatrix(rows, columns, 2 * Double.BYTES, Pointer.to(parts), rows, device, leading);
    }

    int download(Pointer device, int leading, cuDoubleComplex[] host) {
        double[] parts = new double[2 * count(host.length)];
        int status = JCublas.cublasGetMatrix(rows, columns, 2 * Double.BYTES, device, leading, Pointer.to(parts), rows);
        for (int i = 0; status == 0 && i < parts.length / 2; i++) {
            host[index(i)].x = parts[2 * i];
            host[index(i)].y = parts[2 * i + 1];
        }
        return status;
    }

    /** Returns the number of elements, and refuses a matrix that does not lie in an array of this length. */
    private int count(int length) {
        long end = Extents.rows(offset, 0, rows, columns, stride);
        if (stride < rows || end > length) {
            throw new IllegalArgumentException(rows + " by " + columns + " elements from index " + offset
                    + ", with columns " + stride + " apart, do not fit in an array of " + length + ".");
        }
        return rows * columns;
    }

    private int index(int element) {
        return offset + element / rows * stride + element % rows;
    }
}
