package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLMemFlags.*;
import static org.ferrule.opencl.CLMemInfo.*;
import static org.ferrule.testing.Eventually.assertBecomes;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

class BufferTest {
    private static final long[] ORIGIN = {0, 0, 0};

    @OnEveryDevice(Backend.OPENCL)
    void writesCopiesAndFillsReachTheirRanges(Device device) {
        try (Cl cl = new Cl(device);
                HostBuffer host = HostBuffer.allocate(8)) {
            CLMem buffer = cl.own(clCreateBuffer(cl.context, CL_MEM_READ_WRITE, 32));
            clEnqueueFillBuffer(cl.queue, buffer, 7, 0, 32);
            clEnqueueFillBuffer(cl.queue, buffer, new int[] {8, 9}, 24, 8);
            clEnqueueWriteBuffer(cl.queue, buffer, true, 4, new float[] {1f});
            clEnqueueCopyBuffer(cl.queue, cl.buffer(1, 2, 3), buffer, 4, 12, 8);
            clEnqueueMigrateMemObjects(cl.queue, new CLMem[] {buffer}, CLMemMigrationFlags.CL_MIGRATE_MEM_OBJECT_HOST);
            assertArrayEquals(new int[] {7, 0x3f800000, 7, 2, 3, 7, 8, 9}, cl.read(buffer));
            clEnqueueReadBuffer(cl.queue, buffer, true, 28, host.slice(4, 8));
            assertEquals(9L << 32, host.getLong(0));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aLargeArrayArrivesWholeAndAFailedReadLeavesItAlone(Device device) {
        try (Cl cl = new Cl(device)) {
            int[] values = IntStream.range(0, 3_000_001).toArray();
            CLMem buffer = cl.buffer(values);
            assertArrayEquals(values, cl.read(buffer));
            assertFails(
                    DriverException.class,
                    () -> clEnqueueReadBuffer(cl.queue, buffer, true, 4, values),
                    "CL_INVALID_VALUE");
            assertEquals(3_000_000, values[3_000_000]);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void rectanglesKeepWhatLiesAroundThem(Device device) {
        try (Cl cl = new Cl(device)) {
            CLMem grid = cl.buffer(new int[12]);
            long[] square = {8, 2, 1};
            clEnqueueWriteBufferRect(
                    cl.queue, grid, true, new long[] {4, 1, 0}, ORIGIN, square, 16, 0, 0, 0, new int[] {1, 2, 3, 4});
            assertArrayEquals(new int[] {0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0}, cl.read(grid));
            CLMem copy = cl.buffer(new int[4]);
            clEnqueueCopyBufferRect(cl.queue, grid, copy, new long[] {4, 1, 0}, ORIGIN, square, 16, 0, 0, 0);
            assertArrayEquals(new int[] {1, 2, 3, 4}, cl.read(copy));

            int[] host = {9, 9, 9, 9, 9, 9};
            long[] right = {4, 0, 0};
            clEnqueueReadBufferRect(cl.queue, copy, true, ORIGIN, right, square, 0, 0, 12, 0, host);
            assertArrayEquals(new int[] {9, 1, 2, 9, 3, 4}, host);
            assertRefused(
                    () -> clEnqueueReadBufferRect(cl.queue, copy, true, ORIGIN, right, square, 0, 0, 12, 0, new int[5]),
                    "ptr has 20 bytes, but the call needs 24");
            assertRefused(
                    () -> clEnqueueReadBufferRect(
                            cl.queue, copy, true, ORIGIN, new long[] {-4, 0, 0}, square, 0, 0, 0, 0, host),
                    "-4");
            assertRefused(
                    () -> clEnqueueReadBufferRect(
                            cl.queue, copy, true, ORIGIN, new long[] {0, 4, 0}, square, 0, 0, 1L << 62, 0, host),
                    "needs");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aSubBufferIsPartOfItsParent(Device device) {
        try (Cl cl = new Cl(device)) {
            int start = clGetDeviceInfoInt(cl.device, CLDeviceInfo.CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
            CLMem parent = cl.buffer(IntStream.range(0, start).toArray());
            CLBufferRegion region = CLBufferRegion.create().origin(start).size(8);
            CLMem part = cl.own(clCreateSubBuffer(parent, 0, CLBufferCreateType.CL_BUFFER_CREATE_TYPE_REGION, region));
            assertArrayEquals(new int[] {start / 4, start / 4 + 1}, cl.read(part));
            assertEquals(parent.address(), clGetMemObjectInfoLong(part, CL_MEM_ASSOCIATED_MEMOBJECT));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aMappingIsClosedByItsUnmap(Device device) {
        try (Cl cl = new Cl(device)) {
            CLMem buffer = cl.buffer(1, 2, 3);
            long flags = CLMapFlags.CL_MAP_READ | CLMapFlags.CL_MAP_WRITE;
            HostBuffer mapped = clEnqueueMapBuffer(cl.queue, buffer, true, flags, 4, 8);
            HostBuffer part = mapped.slice(4, 8);
            assertEquals(8, mapped.size());
            part.putInt(0, mapped.getInt(0) * 10);
            assertRefused(() -> clEnqueueUnmapMemObject(cl.queue, buffer, part), "not the buffer");
            clEnqueueUnmapMemObject(cl.queue, buffer, mapped);
            assertArrayEquals(new int[] {1, 2, 20}, cl.read(buffer));
            assertClosed(() -> part.getInt(0), "HostBuffer");
            assertClosed(() -> clEnqueueUnmapMemObject(cl.queue, buffer, mapped), "HostBuffer");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void theDestructorIsCalledAtTheLastRelease(Device device) throws Exception {
        try (Cl cl = new Cl(device)) {
            CLMem buffer = clCreateBuffer(cl.context, 0, 16);
            CompletableFuture<CLMem> destroyed = new CompletableFuture<>();
            clSetMemObjectDestructorCallback(buffer, destroyed::complete);
            clRetainMemObject(buffer);
            assertEquals(2, clGetMemObjectInfoInt(buffer, CL_MEM_REFERENCE_COUNT));
            clReleaseMemObject(buffer);
            assertFalse(destroyed.isDone());
            clReleaseMemObject(buffer);
            assertEquals(buffer, destroyed.get(30, TimeUnit.SECONDS));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aBufferWithPropertiesHasItsContents(Device device) {
        try (Cl cl = new Cl(device)) {
            cl.assumeVersion("3.0");
            int[] values = {4, 5};
            assertArrayEquals(
                    values,
                    cl.read(cl.own(clCreateBufferWithProperties(cl.context, null, CL_MEM_COPY_HOST_PTR, values))));
        }
    }

    /** A closed buffer of this size loses its contents at once, unless something holds it. */
    private static HostBuffer pages(int last) {
        HostBuffer host = HostBuffer.allocate(1 << 20);
        host.putInt(host.size() - 4, last);
        return host;
    }

    @OnEveryDevice(Backend.OPENCL)
    void hostMemoryThatABufferUsesOutlivesItsClose(Device device) {
        try (Cl cl = new Cl(device)) {
            HostBuffer host = pages(42);
            ByteBuffer window = host.asByteBuffer();
            CLMem buffer = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, host);
            host.close();
            assertEquals(42, cl.read(buffer)[(1 << 18) - 1]);
            clReleaseMemObject(buffer);
            assertBecomes(() -> window.getInt(window.limit() - 4) == 0, "the pages are given back");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void theSourceOfAPendingWriteOutlivesItsClose(Device device) {
        try (Cl cl = new Cl(device)) {
            HostBuffer host = pages(42);
            ByteBuffer window = host.asByteBuffer();
            CLMem buffer = cl.own(clCreateBuffer(cl.context, 0, host.size()));
            CLEvent gate = cl.own(clCreateUserEvent(cl.context));
            clEnqueueWriteBuffer(cl.queue, buffer, false, 0, host, new CLEvent[] {gate}, null);
            host.close();
            System.gc();
            clSetUserEventStatus(gate, CLCommandExecutionStatus.CL_COMPLETE);
            assertEquals(42, cl.read(buffer)[(1 << 18) - 1]);
            assertBecomes(() -> window.getInt(window.limit() - 4) == 0, "the pages are given back");
        }
    }
}
