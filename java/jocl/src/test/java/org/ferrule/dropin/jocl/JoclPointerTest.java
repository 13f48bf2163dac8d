package org.ferrule.dropin.jocl;

import static org.ferrule.Backend.OPENCL;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.jocl.CL.CL_CONTEXT_DEVICES;
import static org.jocl.CL.CL_DEVICE_MAX_COMPUTE_UNITS;
import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_DEVICE_VERSION;
import static org.jocl.CL.clGetContextInfo;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetDeviceInfo;
import static org.jocl.CL.clGetPlatformIDs;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;
import org.junit.jupiter.api.Test;

class JoclPointerTest {
    @OnEveryDevice(OPENCL)
    void anArrayIsReadWhenTheCallIsMade(Device device) {
        try (Setup cl = new Setup(device)) {
            int[] values = {1};
            Pointer pointer = Pointer.to(values);
            assertArrayEquals(new int[] {1}, cl.through(pointer, 1));
            values[0] = 2;
            assertArrayEquals(new int[] {2}, cl.through(pointer, 1));
        }
    }

    @OnEveryDevice(OPENCL)
    void toIgnoresPositionsButHonoursADirectSlice(Device device) {
        try (Setup cl = new Setup(device)) {
            IntBuffer heap = IntBuffer.wrap(new int[] {1, 2, 3, 4}).position(1).limit(2);
            IntBuffer direct =
                    Setup.direct(1, 2, 3, 4).asIntBuffer().position(1).limit(3);
            assertArrayEquals(new int[] {1, 2, 3, 4}, cl.through(Pointer.to(heap), 4));
            assertArrayEquals(new int[] {1, 2}, cl.through(Pointer.to(heap.slice()), 2));
            assertArrayEquals(new int[] {1, 2, 3, 4}, cl.through(Pointer.to(direct), 4));
            assertArrayEquals(new int[] {2, 3}, cl.through(Pointer.to(direct.slice()), 2));
            assertEquals(List.of(1, 1), List.of(heap.position(), direct.position()));
        }
    }

    @OnEveryDevice(OPENCL)
    void toBufferCapturesPositionAndOffset(Device device) {
        try (Setup cl = new Setup(device)) {
            for (IntBuffer whole : List.of(
                    IntBuffer.wrap(new int[] {1, 2, 3, 4}),
                    Setup.direct(1, 2, 3, 4).asIntBuffer())) {
                IntBuffer slice = whole.position(1).slice().position(1);
                Pointer pointer = Pointer.toBuffer(slice);
                slice.position(0);
                assertArrayEquals(new int[] {3, 4}, cl.through(pointer, 2));
            }
        }
    }

    @OnEveryDevice(OPENCL)
    void bytesAreNeverSwapped(Device device) {
        try (Setup cl = new Setup(device)) {
            ByteBuffer bigEndian = ByteBuffer.allocateDirect(4).putInt(0, 1);
            assertArrayEquals(new int[] {1 << 24}, cl.through(Pointer.to(bigEndian.asIntBuffer()), 1));
        }
    }

    @OnEveryDevice(OPENCL)
    void offsetsAddUpInNewObjects(Device device) {
        try (Setup cl = new Setup(device)) {
            Pointer start = Pointer.to(new int[] {1, 2, 3, 4});
            assertArrayEquals(new int[] {4}, cl.through(start.withByteOffset(4).withByteOffset(8), 1));
            assertArrayEquals(new int[] {2 << 24}, cl.through(start.withByteOffset(1), 1));
            assertArrayEquals(new int[] {1}, cl.through(start, 1));
        }
    }

    @OnEveryDevice(OPENCL)
    void programsSubclassPointerAndAddToThePackage(Device device) {
        try (Setup cl = new Setup(device)) {
            assertArrayEquals(new int[] {7}, cl.through(new org.jocl.OwnPointer(IntBuffer.wrap(new int[] {7})), 1));
            assertFalse(Pointer.class.getPackage().isSealed());
        }
    }

    @OnEveryDevice(OPENCL)
    void handlesAreWrittenBackInPlaceOrIntoEmptySlots(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_device_id existing = new cl_device_id();
            cl_device_id[] slots = {null, null};
            for (Pointer pointer : List.of(Pointer.to(existing), Pointer.to(slots))) {
                clGetContextInfo(cl.context, CL_CONTEXT_DEVICES, 16, pointer, null);
            }
            assertEquals(cl.device, existing);
            assertArrayEquals(new cl_device_id[] {cl.device, null}, slots);

            cl_platform_id first = new cl_platform_id();
            cl_platform_id[] platforms = Arrays.copyOf(new cl_platform_id[] {first}, 16);
            clGetPlatformIDs(16, platforms, null);
            assertSame(first, platforms[0]);
            assertNotEquals(new cl_platform_id(), first);
            assertNull(platforms[15]);

            cl_device_id[] devices = new cl_device_id[16];
            clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 16, devices, null);
            assertTrue(Arrays.asList(devices).contains(cl.device));
            assertNull(devices[15]);
        }
    }

    @OnEveryDevice(OPENCL)
    void anInfoQueryIsClampedToItsArray(Device device) {
        try (Setup cl = new Setup(device)) {
            int[] units = {0};
            clGetDeviceInfo(cl.device, CL_DEVICE_MAX_COMPUTE_UNITS, 1024, Pointer.to(units), null);
            assertTrue(units[0] > 0);
            assertFails(
                    CLException.class,
                    () -> clGetDeviceInfo(cl.device, CL_DEVICE_VERSION, 1024, Pointer.to(new byte[2]), null),
                    "CL_INVALID_VALUE");
        }
    }

    @Test
    void viewsAreBigEndianAndReadOnlyHeapBuffersAreRefused() {
        assertEquals(
                0x0203, Pointer.to(new byte[] {1, 2, 3}).getByteBuffer(1, 2).getShort());
        assertEquals(
                ByteOrder.BIG_ENDIAN,
                Pointer.to(Setup.direct(1)).getByteBuffer(0, 4).order());
        assertRefused(() -> Pointer.to(IntBuffer.allocate(1).asReadOnlyBuffer()), "array or be direct");
    }

    @OnEveryDevice(OPENCL)
    void aWideAnswerFitsANarrowArrayUnlessSomethingIsLost(Device device) {
        try (Setup cl = new Setup(device)) {
            long[] whole = new long[1];
            clGetDeviceInfo(cl.device, CL.CL_DEVICE_MAX_WORK_GROUP_SIZE, Sizeof.size_t, Pointer.to(whole), null);
            int[] narrow = {-1, -1};
            clGetDeviceInfo(
                    cl.device,
                    CL.CL_DEVICE_MAX_WORK_GROUP_SIZE,
                    Sizeof.size_t,
                    Pointer.to(narrow).withByteOffset(4),
                    null);
            assertArrayEquals(new int[] {-1, (int) whole[0]}, narrow);
            assertFails(
                    CLException.class,
                    () -> clGetDeviceInfo(cl.device, CL.CL_DEVICE_GLOBAL_MEM_SIZE, 8, Pointer.to(new byte[1]), null),
                    "CL_INVALID_VALUE");
        }
    }
}
