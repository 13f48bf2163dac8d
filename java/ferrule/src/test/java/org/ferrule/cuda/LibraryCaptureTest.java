package org.ferrule.cuda;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static org.ferrule.cuda.cublas.cublasOperation_t.CUBLAS_OP_N;
import static org.ferrule.cuda.cufft.cufftType.CUFFT_C2C;
import static org.ferrule.cuda.curand.curandRngType.CURAND_RNG_PSEUDO_DEFAULT;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float2;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.PreparedLaunch;
import org.ferrule.cuda.cublas.CublasHandle;
import org.ferrule.cuda.cufft.CufftPlan;
import org.ferrule.cuda.curand.CurandGenerator;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Threads;

class LibraryCaptureTest {
    private static final Grid TWO = Grid.exactly(2);

    @OnEveryDevice(CUDA)
    void cublasAndKernelsRunInOrderAtEachReplay(Device device) {
        CommandQueue queue = device.newQueue();
        CublasHandle blas = CublasHandle.on(queue);
        DeviceArray<float[]> swap = device.upload(new float[] {0, 1, 1, 0});
        DeviceArray<float[]> x = device.upload(new float[] {1, 2});
        DeviceArray<float[]> y = device.allocate(float[].class, 2);
        DeviceArray<float[]> dot = device.allocate(float[].class, 1);
        PreparedLaunch scale = Kernels.common(device).kernel("scale").prepare(TWO, 2f, y, x, 2);
        Graph graph = queue.capture(() -> {
            blas.sgemv(CUBLAS_OP_N, 2, 2, 1f, swap, 2, x, 1, 0f, y, 1);
            blas.saxpy(0, 1f, x, 1, y, 1);
            scale.launch(queue);
            blas.sdot(2, x, 1, y, 1, dot);
        });
        assertArrayEquals(new float[2], y.download());
        graph.replay(queue);
        assertArrayEquals(new float[] {10}, dot.download());
        scale.set(0, 10f);
        graph.replay();
        assertEquals(2000, blas.sdot(2, x, 1, x, 1));
        assertArrayEquals(new float[] {20, 40}, x.download());
        blas.close();
        assertClosed(graph::replay, "CublasHandle");
    }

    @OnEveryDevice(CUDA)
    void aBatchAndATransformAreCaptured(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        CufftPlan plan = CufftPlan.on(device.queue(), CUFFT_C2C, 2);
        DeviceArray<float[]> three = device.upload(new float[] {3});
        DeviceArray<float[]> sum = device.allocate(float[].class, 1);
        DeviceArray<Float2[]> signal = device.upload(new Float2[] {new Float2(3, 0), new Float2(1, 0)});
        Graph graph = device.queue().capture(() -> {
            List<DeviceArray<float[]>> threes = List.of(three);
            blas.sgemmBatched(CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, threes, 1, threes, 1, 1, List.of(sum), 1, 1);
            plan.forward(signal, signal);
        });
        device.upload(new long[] {-1}).close();
        graph.replay();
        graph.replay(device.newQueue());
        assertArrayEquals(new float[] {18}, sum.download());
        assertArrayEquals(new float[] {6, 0, 2, 0}, signal.as(float[].class).download(), 0);
    }

    @OnEveryDevice(CUDA)
    void callsThatAReplayCouldNotRepeatAreRefused(Device device) {
        CublasHandle blas = CublasHandle.on(device.queue());
        CublasHandle elsewhere = CublasHandle.on(device.newQueue());
        CurandGenerator random = CurandGenerator.on(device.queue(), CURAND_RNG_PSEUDO_DEFAULT);
        DeviceArray<float[]> x = device.upload(new float[] {3, 4});
        Graph graph = device.queue().capture(() -> {
            assertFails(IllegalStateException.class, () -> blas.snrm2(2, x, 1), "snrm2", "Pass a DeviceArray");
            assertFails(IllegalStateException.class, () -> random.uniform(x), "uniform", "same numbers");
            assertFails(IllegalStateException.class, () -> elsewhere.sscal(2, 2f, x, 1), "sscal", "another queue");
            assertFails(IllegalStateException.class, () -> CUstream.of(device.queue()), "raw handle");
            blas.sscal(2, 2f, x, 1);
        });
        assertEquals(5, blas.snrm2(2, x, 1));
        graph.replay();
        assertEquals(10, blas.snrm2(2, x, 1));
    }

    @OnEveryDevice(CUDA)
    void otherThreadsOpenAndCloseThingsDuringCaptures(Device device) {
        AtomicBoolean isOver = new AtomicBoolean();
        Threads.run(2, thread -> {
            CommandQueue queue = device.newQueue();
            DeviceArray<float[]> sum = device.allocate(float[].class, 1);
            DeviceArray<float[]> one = device.upload(new float[] {1});
            if (thread == 0) {
                try {
                    for (int round = 0; round < 20; round++) {
                        CublasHandle.on(queue).close();
                        CufftPlan.on(queue, CUFFT_C2C, 8).close();
                        Kernels.common(device).close();
                        device.allocatePinned(4096).close();
                        device.trim();
                    }
                } finally {
                    isOver.set(true);
                }
                return;
            }
            CublasHandle blas = CublasHandle.on(queue);
            int replays = 0;
            for (; !isOver.get(); replays++) {
                try (Graph graph = queue.capture(() -> blas.saxpy(1, 1f, one, 1, sum, 1))) {
                    graph.replay(queue);
                }
            }
            assertEquals(replays, sum.download()[0]);
        });
    }

    @OnEveryDevice(CUDA)
    @SuppressWarnings("try")
    void aCaptureThroughTheCApiLeavesTheQueueAndItsArraysUsable(Device device) {
        Kernel add = Kernels.common(device).kernel("add");
        CommandQueue queue = device.newQueue();
        CUstream stream = CUstream.of(queue);
        DeviceArray<int[]> values = device.allocate(int[].class, 2);
        DeviceArray<int[]> unused = device.allocate(int[].class, 2);
        values.fill(queue, 1);
        CU.cuCtxPushCurrent(CUcontext.of(device));
        try {
            CU.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
            add.launch(queue, TWO, values, 10);
            assertFails(IllegalStateException.class, queue::finish, "cuStreamBeginCapture", "CommandQueue.capture");
            assertFails(IllegalStateException.class, values::download, "cuStreamBeginCapture");
            assertFails(IllegalStateException.class, () -> add.launch(TWO, values, 100), "cuStreamBeginCapture");
            assertFails(IllegalStateException.class, () -> add.launch(queue, TWO, unused, 1), "cuStreamBeginCapture");
            CUgraph graph = CU.cuStreamEndCapture(stream);
            CUgraphExec executable = CU.cuGraphInstantiateWithFlags(graph, 0);
            assertArrayEquals(new int[] {1, 1}, values.download());
            try (CommandQueue.Borrow borrow = queue.borrow(values)) {
                CU.cuGraphLaunch(executable, stream);
            }
            add.launch(TWO, values, 100);
            assertArrayEquals(new int[] {111, 111}, values.download());
            assertArrayEquals(new int[2], unused.download());
            CU.cuGraphExecDestroy(executable);
            CU.cuGraphDestroy(graph);
        } finally {
            CU.cuCtxPopCurrent();
        }
    }
}
