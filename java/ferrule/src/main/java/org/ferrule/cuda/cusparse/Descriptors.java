package org.ferrule.cuda.cusparse;

import static org.ferrule.cuda.cusparse.cusparseIndexBase_t.CUSPARSE_INDEX_BASE_ZERO;
import static org.ferrule.cuda.cusparse.cusparseIndexType_t.CUSPARSE_INDEX_32I;
import static org.ferrule.cuda.cusparse.cusparseOperation_t.CUSPARSE_OPERATION_NON_TRANSPOSE;
import static org.ferrule.cuda.cusparse.cusparseOperation_t.CUSPARSE_OPERATION_TRANSPOSE;

import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUstream;
import org.ferrule.cuda.runtime.cudaDataType;
import org.ferrule.internal.cuda.Work;
import org.ferrule.internal.interop.ObjectAccess;
import org.jspecify.annotations.Nullable;

/** What cuSPARSE holds for one {@link SparseMatrix}. It refers to no such matrix, so that the collector can close one. */
final class Descriptors {
    /** A product with what it needs, and with the dense arrays that its descriptors point to. */
    record Plan(Product product, int width, long workspaceBytes, CUdeviceptr in, CUdeviceptr out) {}

    final cusparseHandle_t handle;
    final cusparseSpMatDescr_t matrix;

    private final int rows;
    private final int columns;
    private final int type;
    /** The latest plan with a vector and with a matrix, and then the same for the transpose. The handle's lock guards them. */
    private final @Nullable Plan[] plans = new Plan[4];

    /** The device's context must be current. */
    Descriptors(int rows, int columns, DeviceArray<int[]> offsets, DeviceArray<int[]> indices, DeviceArray<?> values) {
        this.rows = rows;
        this.columns = columns;
        this.type = values.type() == float[].class ? cudaDataType.CUDA_R_32F : cudaDataType.CUDA_R_64F;
        this.matrix = CUSPARSE.cusparseCreateCsr(
                rows,
                columns,
                values.length(),
                addressOf(offsets),
                addressOf(indices),
                addressOf(values),
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_BASE_ZERO,
                type);
        try {
            this.handle = CUSPARSE.cusparseCreate();
        } catch (RuntimeException e) {
            CUSPARSE.cusparseDestroySpMat(matrix);
            throw e;
        }
    }

    void setStream(CUstream stream) {
        CUSPARSE.cusparseSetStream(handle, stream);
    }

    /** Returns the plan for a product, which is the caller's until its work is closed. */
    Plan plan(Work work, boolean transposed, int width, CUdeviceptr in, CUdeviceptr out) {
        work.lock();
        int slot = (transposed ? 2 : 0) + (width == 1 ? 0 : 1);
        Plan old = plans[slot];
        if (old != null && old.width == width) {
            if (old.in.equals(in) && old.out.equals(out)) {
                return old;
            }
            old.product.pointTo(in, out);
            Plan moved = new Plan(old.product, width, old.workspaceBytes, in, out);
            plans[slot] = moved;
            return moved;
        }
        Product.Factor factor = transposed
                ? new Product.Factor(handle, matrix, type, CUSPARSE_OPERATION_TRANSPOSE, columns, rows)
                : new Product.Factor(handle, matrix, type, CUSPARSE_OPERATION_NON_TRANSPOSE, rows, columns);
        Product product = Product.of(factor, width, in, out);
        Plan plan;
        try {
            plan = new Plan(product, width, work.ask(product::workspaceBytes), in, out);
        } catch (RuntimeException e) {
            product.destroy();
            throw e;
        }
        plans[slot] = plan;
        if (old != null) {
            old.product.destroy();
        }
        return plan;
    }

    void destroy() {
        for (Plan plan : plans) {
            if (plan != null) {
                plan.product.destroy();
            }
        }
        CUSPARSE.cusparseDestroySpMat(matrix);
        CUSPARSE.cusparseDestroy(handle);
    }

    private static @Nullable CUdeviceptr addressOf(DeviceArray<?> array) {
        return array.length() == 0 ? null : new CUdeviceptr(ObjectAccess.get().borrowedMemoryOf("cuda", array));
    }
}
