package org.ferrule.dropin.jcuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.jcublas.JCublas2.cublasGetVector;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpy2D;
import static jcuda.runtime.JCuda.cudaMemcpy3D;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUhostFn;
import jcuda.driver.CUstream;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemcpy3DParms;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;

/** Where JCuda itself crashes or stalls. */
class JCudaSafetyTest {
    @OnEveryDevice(CUDA)
    void nothingIsReadOrWrittenPastAnArray(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr memory = cuda.upload(1, 2, 3);
            Pointer two = Pointer.to(new int[2]);
            assertRefused(() -> cuMemcpyDtoH(two, memory, 12), "dstHost has 8 bytes", "needs 12");
            assertRefused(() -> cuMemcpyHtoD(memory, two, (1L << 32) + 4), "needs 4294967300");
            assertRefused(() -> cudaMemcpy(two, memory, 12, cudaMemcpyDeviceToHost), "has 8 bytes");
            assertRefused(() -> cudaMemcpy2D(two, 8, memory, 4, 4, 2, cudaMemcpyDeviceToHost), "needs 12");
            assertRefused(() -> cublasGetVector(2, 4, memory, 1, two, 2), "needs 12");
            cudaMemcpy3DParms box = new cudaMemcpy3DParms();
            box.extent = new cudaExtent(4, 1, 3);
            box.kind = cudaMemcpyDeviceToHost;
            box.srcPtr.ptr = memory;
            box.dstPtr.ptr = two;
            box.srcPtr.pitch = box.dstPtr.pitch = 4;
            box.srcPtr.ysize = box.dstPtr.ysize = 1;
            assertRefused(() -> cudaMemcpy3D(box), "needs 12");
            byte[] name = new byte[4];
            cuDeviceGetName(name, 100, cuda.device);
            assertEquals(device.info().name().substring(0, 3), new String(name, 0, 3, UTF_8));
        }
    }

    @OnEveryDevice(CUDA)
    void aKernelsArgumentsAreCounted(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUdeviceptr memory = cuda.upload(1);
            CUfunction add = cuda.adder();
            Pointer one = Pointer.to(new int[] {1});
            assertRefused(() -> cuda.launch(add, 1, null, Pointer.to(Pointer.to(memory))), "[8, 4]", "[8]");
            assertRefused(() -> cuda.launch(add, 1, null, Pointer.to(memory, one)), "[0, 4]");
            assertRefused(() -> cuda.add(add, one, 1, 1, null), "Java heap");
        }
    }

    @OnEveryDevice(CUDA)
    void theHeapIsNeverPinned(Device device) {
        try (Setup cuda = new Setup(device)) {
            assertRefused(() -> cuMemHostRegister(Pointer.to(new int[1024]), 4096, 0), "Java heap");
            assertEquals(CUDA_SUCCESS, cuCtxSetCurrent(cuda.context));
        }
    }

    @OnEveryDevice(CUDA)
    void anArrayOf2GiBAndMoreIsCopiedWhole(Device device) {
        try (Setup cuda = new Setup(device)) {
            int[] values = new int[(1 << 29) + 1024];
            long bytes = 4L * values.length;
            values[values.length - 1] = 7;
            CUdeviceptr memory = cuda.upload(Pointer.to(values), bytes);
            assertArrayEquals(new int[] {7}, cuda.read(memory.withByteOffset(bytes - 4), 1));
            assertArrayEquals(new int[] {7}, cuda.through(Pointer.to(values).withByteOffset(bytes - 4), 1));
        }
    }

    @OnEveryDevice(CUDA)
    void theCollectorRunsWhileACopyBlocks(Device device) {
        try (Setup cuda = new Setup(device)) {
            for (int count : new int[] {4, 1 << 20}) {
                int[] values = IntStream.range(0, count).toArray();
                CUdeviceptr memory = cuda.upload(values);
                CompletableFuture<Void> collected = CompletableFuture.runAsync(
                        () -> assertCollected(new WeakReference<>(new Object()), "an object"),
                        CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS));
                cuLaunchHostFunc(null, data -> collected.join(), null);
                int[] result = new int[count];
                cuMemcpyDtoH(Pointer.to(result), memory, 4L * count);
                collected.join();
                assertArrayEquals(values, result);
            }
        }
    }

    @OnEveryDevice(CUDA)
    void aCallbackMayThrow(Device device) {
        try (Setup cuda = new Setup(device)) {
            CUstream stream = cuda.stream();
            AtomicInteger calls = new AtomicInteger();
            CUhostFn failing = data -> {
                throw new IllegalStateException("This test throws on purpose: " + calls.incrementAndGet());
            };
            cuLaunchHostFunc(stream, failing, null);
            cuLaunchHostFunc(stream, failing, null);
            cuStreamSynchronize(stream);
            assertEquals(2, calls.get());
        }
    }
}
