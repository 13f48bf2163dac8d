package org.ferrule.dropin.jcuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasDestroy;
import static jcuda.jcublas.JCublas2.cublasGetMatrix;
import static jcuda.jcublas.JCublas2.cublasSdot;
import static jcuda.jcublas.JCublas2.cublasSetPointerMode;
import static jcuda.jcublas.JCublas2.cublasSetVector;
import static jcuda.jcublas.JCublas2.cublasSgemmBatched;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE;
import static jcuda.jcurand.JCurand.curandCreateGenerator;
import static jcuda.jcurand.JCurand.curandCreateGeneratorHost;
import static jcuda.jcurand.JCurand.curandDestroyGenerator;
import static jcuda.jcurand.JCurand.curandGenerate;
import static jcuda.jcurand.JCurand.curandSetPseudoRandomGeneratorSeed;
import static jcuda.jcurand.curandRngType.CURAND_RNG_PSEUDO_DEFAULT;
import static jcuda.runtime.JCuda.cudaDeviceReset;
import static jcuda.runtime.JCuda.cudaGetDeviceProperties;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMalloc3D;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpy2D;
import static jcuda.runtime.JCuda.cudaMemcpy3D;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaStreamCreate;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;
import static org.ferrule.Backend.CUDA;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.jcublas.cublasHandle;
import jcuda.jcurand.curandGenerator;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaStream_t;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;

/** Programs as the users of JCuda's runtime API, cuBLAS and cuRAND write them. */
class JCudaLibraryTest {
    /** A whole program of the runtime API, which never names a context. */
    public static void main(String[] args) {
        Setup.setExceptionsEnabled(true);
        int[] values = IntStream.range(0, 1 << 22).toArray();
        for (int round = 0; round < 2; round++) {
            Pointer memory = new Pointer();
            int[] result = new int[values.length];
            cudaMalloc(memory, 4L * values.length);
            cudaMemcpy(memory, Pointer.to(values), 4L * values.length, cudaMemcpyHostToDevice);
            cudaMemcpy(Pointer.to(result), memory, 4L * values.length, cudaMemcpyDefault);
            System.out.print(Arrays.equals(values, result) + " ");
            cudaDeviceReset();
        }
    }

    @OnEveryDevice(CUDA)
    void theRuntimeAloneCopiesAgainAfterAReset(Device device) throws Exception {
        assertEquals("true true", Jvm.running(getClass()).output(), device::toString);
    }

    @OnEveryDevice(CUDA)
    void theRuntimeMixesWithTheDriver(Device device) {
        try (Setup cuda = new Setup(device)) {
            int count = 1 << 20;
            int[] values = IntStream.range(0, count).toArray();
            Pointer memory = new Pointer();
            cudaStream_t stream = new cudaStream_t();
            cudaMalloc(memory, 4L * count);
            cudaStreamCreate(stream);
            cudaMemcpyAsync(memory, Pointer.to(values), 4L * count, cudaMemcpyHostToDevice, stream);
            cuda.add(cuda.adder(), memory, 3, count, new CUstream(stream));
            cudaMemcpyAsync(Pointer.to(values), memory, 4L * count, cudaMemcpyDeviceToHost, stream);
            cudaStreamSynchronize(stream);
            assertArrayEquals(IntStream.range(3, count + 3).toArray(), values);
        }
    }

    @OnEveryDevice(CUDA)
    void deviceProperties(Device device) {
        try (Setup cuda = new Setup(device)) {
            cudaDeviceProp properties = new cudaDeviceProp();
            cudaGetDeviceProperties(
                    properties, org.ferrule.cuda.CUdevice.of(device).address());
            byte[] name = new byte[256];
            int[] clock = {0};
            cuDeviceGetName(name, name.length, cuda.device);
            cuDeviceGetAttribute(clock, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, cuda.device);
            assertEquals(device.info().name(), properties.getName());
            assertEquals(device.info().name(), new String(name, UTF_8).trim());
            assertEquals(device.info().memory(), properties.totalGlobalMem);
            assertEquals(1024, properties.maxThreadsDim[0]);
            assertEquals(clock[0], properties.clockRate, "CUDA 13's own struct has no clock rate");
        }
    }

    @OnEveryDevice(CUDA)
    void aCopyIn3D(Device device) {
        try (Setup cuda = new Setup(device)) {
            cudaMemcpy3DParms copy = new cudaMemcpy3DParms();
            copy.extent = new cudaExtent(8, 2, 2);
            copy.kind = cudaMemcpyHostToDevice;
            copy.srcPtr.ptr = Pointer.to(IntStream.range(0, 8).toArray());
            copy.srcPtr.pitch = copy.srcPtr.xsize = 8;
            copy.srcPtr.ysize = 2;
            cudaMalloc3D(copy.dstPtr, copy.extent);
            cudaMemcpy3D(copy);
            int[] lastRows = new int[4];
            Pointer slice = copy.dstPtr.ptr.withByteOffset(2 * copy.dstPtr.pitch);
            cudaMemcpy2D(Pointer.to(lastRows), 8, slice, copy.dstPtr.pitch, 8, 2, cudaMemcpyDeviceToHost);
            assertArrayEquals(cuda.through(copy.srcPtr.ptr.withByteOffset(16), 4), lastRows);
        }
    }

    @OnEveryDevice(CUDA)
    void batchedProductsTakeArraysOfPointers(Device device) {
        try (Setup cuda = new Setup(device)) {
            cublasHandle handle = new cublasHandle();
            cublasCreate(handle);
            CUdeviceptr a = cuda.upload(new int[8]);
            CUdeviceptr c = cuda.upload(new int[8]);
            cublasSetVector(8, Sizeof.FLOAT, Pointer.to(new float[] {1, 2, 3, 4, 0, 1, 1, 0}), 1, a, 1);
            Pointer as = cuda.upload(Pointer.to(a, a.withByteOffset(16)), 2L * Sizeof.POINTER);
            Pointer cs = cuda.upload(Pointer.to(c, c.withByteOffset(16)), 2L * Sizeof.POINTER);
            Pointer two = Pointer.to(new float[] {2});
            Pointer zero = Pointer.to(new float[] {0});
            cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, two, as, 2, as, 2, zero, cs, 2, 2);
            float[] products = new float[8];
            cublasGetMatrix(2, 4, Sizeof.FLOAT, c, 2, Pointer.to(products), 2);
            float[] dot = {0};
            cublasSdot(handle, 4, a, 1, a, 1, Pointer.to(dot));
            cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
            assertRefused(() -> cublasSdot(handle, 4, a, 1, a, 1, Pointer.to(dot)), "result");
            cublasDestroy(handle);
            assertArrayEquals(new float[] {14, 20, 30, 44, 2, 0, 0, 2}, products);
            assertEquals(30, dot[0]);
        }
    }

    @OnEveryDevice(CUDA)
    void randomNumbersAreTheSameOnHostAndDevice(Device device) {
        try (Setup cuda = new Setup(device)) {
            int count = 1 << 16;
            curandGenerator onDevice = new curandGenerator();
            curandGenerator onHost = new curandGenerator();
            curandCreateGenerator(onDevice, CURAND_RNG_PSEUDO_DEFAULT);
            curandCreateGeneratorHost(onHost, CURAND_RNG_PSEUDO_DEFAULT);
            CUdeviceptr memory = cuda.upload(new int[count]);
            int[] bits = new int[count];
            Map.of(onDevice, memory, onHost, Pointer.to(bits)).forEach((generator, to) -> {
                curandSetPseudoRandomGeneratorSeed(generator, 42);
                curandGenerate(generator, to, count);
            });
            assertRefused(() -> curandGenerate(onDevice, Pointer.to(bits), count), "Java heap");
            assertArrayEquals(bits, cuda.read(memory, count));
            curandDestroyGenerator(onDevice);
            curandDestroyGenerator(onHost);
            assertEquals(0.5, Arrays.stream(bits).filter(it -> it < 0).count() / (double) count, 0.01);
        }
    }

    @OnEveryDevice(CUDA)
    @SuppressWarnings("try")
    void copiesOnTheHostGoBetweenArraysAndPinnedMemory(Device device) {
        try (Setup cuda = new Setup(device)) {
            int[] values = IntStream.range(0, 200_000).toArray();
            long bytes = 4L * (values.length - 1);
            float[] floats = new float[values.length];
            int[] back = new int[values.length];
            int[] last = new int[values.length];
            Pointer pinned = new Pointer();
            JCuda.cudaMallocHost(pinned, bytes);
            cudaMemcpy(Pointer.to(floats), Pointer.to(values).withByteOffset(4), bytes, cudaMemcpyHostToHost);
            cudaMemcpy(pinned, Pointer.to(floats), bytes, cudaMemcpyDefault);
            cudaMemcpyAsync(Pointer.to(back), pinned, bytes, cudaMemcpyHostToHost, null);
            cudaMemcpy(Pointer.to(last).withByteOffset(4), Pointer.to(back), bytes, cudaMemcpyHostToHost);
            assertArrayEquals(values, last);
            assertRefused(() -> cudaMemcpy(Pointer.to(new int[1]), Pointer.to(values), 8, cudaMemcpyHostToHost), "dst");
            JCuda.cudaFreeHost(pinned);
        }
    }
}
