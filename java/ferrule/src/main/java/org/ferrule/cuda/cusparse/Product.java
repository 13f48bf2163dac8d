package org.ferrule.cuda.cusparse;

import static org.ferrule.cuda.cusparse.CUSPARSE.*;
import static org.ferrule.cuda.cusparse.cusparseOperation_t.CUSPARSE_OPERATION_NON_TRANSPOSE;
import static org.ferrule.cuda.cusparse.cusparseOrder_t.CUSPARSE_ORDER_COL;
import static org.ferrule.cuda.cusparse.cusparseSpMMAlg_t.CUSPARSE_SPMM_ALG_DEFAULT;
import static org.ferrule.cuda.cusparse.cusparseSpMVAlg_t.CUSPARSE_SPMV_ALG_DEFAULT;

import org.ferrule.cuda.CUdeviceptr;

/** The descriptors for products of one shape. They are used under the handle's lock. */
sealed interface Product {
    /** The sparse side of a product. The operation gives a matrix of {@code rows} and {@code columns}. */
    record Factor(
            cusparseHandle_t handle, cusparseSpMatDescr_t matrix, int type, int operation, int rows, int columns) {}

    /** Describes a dense input and a result with {@code width} columns each. */
    static Product of(Factor a, int width, CUdeviceptr in, CUdeviceptr out) {
        return width == 1
                ? new WithVector(
                        a, cusparseCreateDnVec(a.columns, in, a.type), cusparseCreateDnVec(a.rows, out, a.type))
                : new WithMatrix(
                        a,
                        cusparseCreateDnMat(a.columns, width, a.columns, in, a.type, CUSPARSE_ORDER_COL),
                        cusparseCreateDnMat(a.rows, width, a.rows, out, a.type, CUSPARSE_ORDER_COL));
    }

    long workspaceBytes();

    void pointTo(CUdeviceptr in, CUdeviceptr out);

    void run(double alpha, double beta, CUdeviceptr workspace);

    void destroy();

    record WithVector(Factor a, cusparseDnVecDescr_t x, cusparseDnVecDescr_t y) implements Product {
        private static final int ALGORITHM = CUSPARSE_SPMV_ALG_DEFAULT;

        @Override
        public long workspaceBytes() {
            return cusparseSpMV_bufferSize(a.handle, a.operation, 1, a.matrix, x, 1, y, a.type, ALGORITHM);
        }

        @Override
        public void pointTo(CUdeviceptr in, CUdeviceptr out) {
            cusparseDnVecSetValues(x, in);
            cusparseDnVecSetValues(y, out);
        }

        @Override
        public void run(double alpha, double beta, CUdeviceptr workspace) {
            cusparseSpMV(a.handle, a.operation, alpha, a.matrix, x, beta, y, a.type, ALGORITHM, workspace);
        }

        @Override
        public void destroy() {
            cusparseDestroyDnVec(x);
            cusparseDestroyDnVec(y);
        }
    }

    record WithMatrix(Factor a, cusparseDnMatDescr_t b, cusparseDnMatDescr_t c) implements Product {
        private static final int ALGORITHM = CUSPARSE_SPMM_ALG_DEFAULT;
        private static final int AS_IT_IS = CUSPARSE_OPERATION_NON_TRANSPOSE;

        @Override
        public long workspaceBytes() {
            return cusparseSpMM_bufferSize(a.handle, a.operation, AS_IT_IS, 1, a.matrix, b, 1, c, a.type, ALGORITHM);
        }

        @Override
        public void pointTo(CUdeviceptr in, CUdeviceptr out) {
            cusparseDnMatSetValues(b, in);
            cusparseDnMatSetValues(c, out);
        }

        @Override
        public void run(double alpha, double beta, CUdeviceptr workspace) {
            cusparseSpMM(a.handle, a.operation, AS_IT_IS, alpha, a.matrix, b, beta, c, a.type, ALGORITHM, workspace);
        }

        @Override
        public void destroy() {
            cusparseDestroyDnMat(b);
            cusparseDestroyDnMat(c);
        }
    }
}
