package org.ferrule.dropin.jcuda;

import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseIndexBase.CUSPARSE_INDEX_BASE_ZERO;
import static jcuda.jcusparse.cusparseIndexType.CUSPARSE_INDEX_32I;
import static jcuda.jcusparse.cusparseOperation.CUSPARSE_OPERATION_NON_TRANSPOSE;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.ferrule.Backend.CUDA;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import jcuda.Pointer;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseSpMatDescr;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The real JCusparse, whose native code reads and writes the private fields of JCuda's classes. */
@EnabledOnOs(
        value = OS.LINUX,
        architectures = "amd64",
        disabledReason = "only that native library of JCusparse is at hand")
class JCudaAddOnTest {
    /** Multiplies [1 0 2; 0 3 0] with a vector. */
    public static void main(String[] args) {
        Setup.setExceptionsEnabled(true);
        JCusparse.setExceptionsEnabled(true);
        cusparseHandle handle = new cusparseHandle();
        cusparseCreate(handle);
        cusparseSpMatDescr a = new cusparseSpMatDescr();
        cusparseCreateCsr(
                a,
                2,
                3,
                3,
                upload(Pointer.to(new int[] {0, 2, 3}), 12),
                upload(Pointer.to(new int[] {0, 2, 1}), 12),
                upload(Pointer.to(new float[] {1, 2, 3}), 12),
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_BASE_ZERO,
                CUDA_R_32F);
        cusparseDnVecDescr x = new cusparseDnVecDescr();
        cusparseCreateDnVec(x, 3, upload(Pointer.to(new float[] {1, 10, 100}), 12), CUDA_R_32F);
        float[] result = new float[2];
        Pointer out = upload(Pointer.to(result), 8);
        cusparseDnVecDescr y = new cusparseDnVecDescr();
        cusparseCreateDnVec(y, 2, out, CUDA_R_32F);

        Pointer scalars = Pointer.to(new float[] {0, 2});
        Pointer workspace = upload(Pointer.to(new byte[1 << 16]), 1 << 16);
        cusparseSpMV(
                handle,
                CUSPARSE_OPERATION_NON_TRANSPOSE,
                scalars.withByteOffset(4),
                a.asConst(),
                x.asConst(),
                scalars,
                y,
                CUDA_R_32F,
                0,
                workspace);
        cudaMemcpy(Pointer.to(result), out, 8, cudaMemcpyDeviceToHost);
        System.out.println(Arrays.toString(result));
    }

    @OnEveryDevice(CUDA)
    void jCusparseComputesOnTheDropInsMemory(Device device) throws Exception {
        assertEquals("[402.0, 60.0]", Jvm.running(getClass()).output());
    }

    private static Pointer upload(Pointer host, long bytes) {
        Pointer memory = new Pointer();
        cudaMalloc(memory, bytes);
        cudaMemcpy(memory, host, bytes, cudaMemcpyHostToDevice);
        return memory;
    }
}
