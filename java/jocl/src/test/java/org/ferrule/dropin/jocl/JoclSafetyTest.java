package org.ferrule.dropin.jocl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.ferrule.Backend.OPENCL;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_MEM_USE_HOST_PTR;
import static org.jocl.CL.CL_PROGRAM_SOURCE;
import static org.jocl.CL.CL_SUCCESS;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueBarrierWithWaitList;
import static org.jocl.CL.clEnqueueMapBuffer;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clGetProgramInfo;
import static org.jocl.CL.clSetEventCallback;
import static org.jocl.CL.clSetKernelArg;
import static org.jocl.CL.clSetUserEventStatus;
import static org.jocl.CL.clWaitForEvents;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;
import org.jocl.EventCallbackFunction;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** Where JOCL itself crashes, leaks or stalls. */
class JoclSafetyTest {
    @OnEveryDevice(OPENCL)
    void nothingIsReadOrWrittenPastAnArray(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_mem buffer = cl.buffer(1, 2, 3);
            Pointer two = Pointer.to(new int[2]);
            assertRefused(() -> cl.read(buffer, 12, two), "has 8 bytes", "needs 12");
            assertRefused(() -> cl.read(buffer, 12, Pointer.to(Setup.direct(0, 0))), "has 8 bytes");
            assertRefused(() -> cl.through(two.withByteOffset(4), 2), "has 4 bytes");
            assertRefused(() -> cl.through(two.withByteOffset(-4), 1), "4 bytes before");
            assertRefused(() -> clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, 12, two, null), "host_ptr");
            assertRefused(() -> clGetPlatformIDs(2, new cl_platform_id[1], null), "1 elements");
            assertRefused(() -> clWaitForEvents(1, new cl_event[0]), "0 elements");
        }
    }

    @OnEveryDevice(OPENCL)
    void sizesDoNotWrapAt2GiB(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_mem buffer = cl.buffer(1);
            Pointer one = Pointer.to(new int[1]);
            assertRefused(() -> cl.read(buffer, (1L << 32) + 4, one), "needs 4294967300");
            assertRefused(() -> cl.read(buffer, 4, one.withByteOffset(1L << 32)), "has 0 bytes");
            assertRefused(
                    () -> clEnqueueMapBuffer(cl.queue, buffer, true, CL_MAP_READ, 0, 1L << 32, 0, null, null, null),
                    "2 GiB");
        }
    }

    @OnEveryDevice(OPENCL)
    void anArrayThatTheDriverWouldKeepIsCopied(Device device) {
        try (Setup cl = new Setup(device)) {
            int[] values = {1, 2, 3};
            cl_mem buffer = cl.own(clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, 12, Pointer.to(values), null));
            System.gc();
            cl.add(cl.kernel(Setup.ADD, "add"), buffer, 10, 3);
            assertArrayEquals(new int[] {11, 12, 13}, cl.read(buffer, 3));
            assertArrayEquals(new int[] {1, 2, 3}, values);
        }
    }

    @OnEveryDevice(OPENCL)
    void theCollectorRunsWhileATransferBlocks(Device device) throws Exception {
        try (Setup cl = new Setup(device)) {
            for (int count : new int[] {4, 1 << 20}) {
                int[] values = IntStream.range(0, count).toArray();
                cl_mem buffer = cl.buffer(values);
                cl_event gate = cl.userEvent();
                clEnqueueBarrierWithWaitList(cl.queue, 1, new cl_event[] {gate}, null);
                CompletableFuture<int[]> read = CompletableFuture.supplyAsync(() -> cl.read(buffer, count));
                Thread.sleep(50);
                assertCollected(new WeakReference<>(new Object()), "an object");
                assertFalse(read.isDone());
                clSetUserEventStatus(gate, CL_COMPLETE);
                assertArrayEquals(values, read.get());
            }
        }
    }

    @OnEveryDevice(OPENCL)
    void pendingTransfersHoldDirectBuffersWithoutThreads(Device device) {
        try (Setup cl = new Setup(device)) {
            int count = 100;
            cl_mem buffer = cl.buffer(new int[count]);
            cl_event[] gate = {cl.userEvent()};
            int threads = Thread.activeCount();
            List<WeakReference<ByteBuffer>> sources = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                ByteBuffer source = Setup.direct(i);
                sources.add(new WeakReference<>(source));
                clEnqueueWriteBuffer(cl.queue, buffer, false, 4L * i, 4, Pointer.to(source), 1, gate, null);
            }
            System.gc();
            boolean held = sources.stream().noneMatch(source -> source.refersTo(null));
            int added = Thread.activeCount() - threads;
            clSetUserEventStatus(gate[0], CL_COMPLETE);
            assertTrue(held);
            assertTrue(added < 5, added + " new threads");
            assertArrayEquals(IntStream.range(0, count).toArray(), cl.read(buffer, count));
            assertCollected(sources.get(0), "the buffer of a transfer that has ended");
        }
    }

    @OnEveryDevice(OPENCL)
    void aTransferThatDoesNotBlockRefusesTheHeap(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_mem buffer = cl.buffer(1);
            Pointer heap = Pointer.to(new int[1]);
            assertRefused(() -> clEnqueueReadBuffer(cl.queue, buffer, false, 0, 4, heap, 0, null, null), "direct");
            assertRefused(() -> clEnqueueWriteBuffer(cl.queue, buffer, false, 0, 4, heap, 0, null, null), "direct");
        }
    }

    @OnEveryDevice(OPENCL)
    void aCallbackMayThrow(Device device) throws InterruptedException {
        try (Setup cl = new Setup(device)) {
            cl_event event = cl.userEvent();
            CountDownLatch called = new CountDownLatch(2);
            EventCallbackFunction failing = (it, type, data) -> {
                called.countDown();
                throw new IllegalStateException("This test throws on purpose.");
            };
            clSetEventCallback(event, CL_COMPLETE, failing, null);
            clSetEventCallback(event, CL_COMPLETE, failing, null);
            assertEquals(CL_SUCCESS, clSetUserEventStatus(event, CL_COMPLETE));
            called.await();
        }
    }

    @OnEveryDevice(OPENCL)
    void sourceIsUtf8WhateverTheDefaultCharset(Device device) {
        try (Setup cl = new Setup(device)) {
            String source = "// Größe in µm\n" + Setup.ADD;
            cl_program program = cl.own(clCreateProgramWithSource(
                    cl.context, 1, new String[] {source}, new long[] {source.length()}, null));
            byte[] expected = (source + "\0").getBytes(UTF_8);
            byte[] actual = new byte[expected.length];
            clGetProgramInfo(program, CL_PROGRAM_SOURCE, actual.length, Pointer.to(actual), null);
            assertArrayEquals(expected, actual);
        }
    }

    @OnEveryDevice(OPENCL)
    void aNumberIsNotTakenForAMemoryObject(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_kernel kernel = cl.kernel(Setup.ADD, "add");
            assertRefused(() -> clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(new long[] {12345})));
        }
    }
}
