package org.ferrule.dropin.jocl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.ferrule.Backend.OPENCL;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.jocl.CL.CL_ADDRESS_CLAMP;
import static org.jocl.CL.CL_BUFFER_CREATE_TYPE_REGION;
import static org.jocl.CL.CL_COMMAND_WRITE_BUFFER;
import static org.jocl.CL.CL_EVENT_COMMAND_TYPE;
import static org.jocl.CL.CL_FILTER_NEAREST;
import static org.jocl.CL.CL_KERNEL_ARG_NAME;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_MEM_OBJECT_IMAGE2D;
import static org.jocl.CL.CL_MEM_READ_ONLY;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_PROFILING_COMMAND_END;
import static org.jocl.CL.CL_PROFILING_COMMAND_START;
import static org.jocl.CL.CL_PROGRAM_BINARIES;
import static org.jocl.CL.CL_PROGRAM_BINARY_SIZES;
import static org.jocl.CL.CL_QUEUE_PROFILING_ENABLE;
import static org.jocl.CL.CL_RGBA;
import static org.jocl.CL.CL_UNSIGNED_INT8;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateImage;
import static org.jocl.CL.clCreateImage2D;
import static org.jocl.CL.clCreateProgramWithBinary;
import static org.jocl.CL.clCreateSampler;
import static org.jocl.CL.clCreateSubBuffer;
import static org.jocl.CL.clEnqueueFillBuffer;
import static org.jocl.CL.clEnqueueMapBuffer;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueReadBufferRect;
import static org.jocl.CL.clEnqueueReadImage;
import static org.jocl.CL.clEnqueueSVMMap;
import static org.jocl.CL.clEnqueueSVMMemcpy;
import static org.jocl.CL.clEnqueueSVMUnmap;
import static org.jocl.CL.clEnqueueUnmapMemObject;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clFlush;
import static org.jocl.CL.clGetEventInfo;
import static org.jocl.CL.clGetEventProfilingInfo;
import static org.jocl.CL.clGetKernelArgInfo;
import static org.jocl.CL.clGetProgramInfo;
import static org.jocl.CL.clGetSupportedImageFormats;
import static org.jocl.CL.clReleaseEvent;
import static org.jocl.CL.clReleaseSampler;
import static org.jocl.CL.clSVMAlloc;
import static org.jocl.CL.clSVMFree;
import static org.jocl.CL.clSetKernelArg;
import static org.jocl.CL.clSetKernelArgSVMPointer;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.testing.OnEveryDevice;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_buffer_region;
import org.jocl.cl_command_queue;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_image_desc;
import org.jocl.cl_image_format;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.jocl.cl_sampler;

/** Programs as JOCL's users write them. */
class JoclProgramTest {
    @OnEveryDevice(OPENCL)
    void largeArraysKeepTheQueuesOrder(Device device) {
        try (Setup cl = new Setup(device)) {
            int count = 3 << 20;
            int[] values = IntStream.range(0, count).toArray();
            cl_mem buffer = cl.own(clCreateBuffer(cl.context, CL_MEM_READ_WRITE, 4L * count, null, null));
            clEnqueueFillBuffer(cl.queue, buffer, Pointer.to(new int[] {-1}), 4, 0, 4L * count, 0, null, null);
            cl_event written = new cl_event();
            Pointer rest = Pointer.to(values).withByteOffset(8);
            clEnqueueWriteBuffer(cl.queue, buffer, true, 8, 4L * count - 8, rest, 0, null, written);
            int[] type = {0};
            clGetEventInfo(written, CL_EVENT_COMMAND_TYPE, Sizeof.cl_int, Pointer.to(type), null);
            clReleaseEvent(written);
            cl.add(cl.kernel(Setup.ADD, "add"), buffer, 5, count);

            assertEquals(CL_COMMAND_WRITE_BUFFER, type[0]);
            assertArrayEquals(
                    IntStream.range(0, count).map(i -> i < 2 ? 4 : i + 5).toArray(), cl.read(buffer, count));
            assertFails(CLException.class, () -> cl.read(buffer, count + 1), "CL_INVALID_VALUE");
        }
    }

    @OnEveryDevice(OPENCL)
    void subBuffersAndRectangles(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_mem whole = cl.buffer(IntStream.range(0, 4096).toArray());
            cl_buffer_region half = new cl_buffer_region(8192, 8192);
            cl_mem part = cl.own(clCreateSubBuffer(whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, half, null));
            int[] box = new int[4];
            long[] origin = {4, 1, 0};
            long[] region = {8, 2, 1};
            clEnqueueReadBufferRect(
                    cl.queue, part, true, origin, new long[3], region, 40, 0, 0, 0, Pointer.to(box), 0, null, null);
            assertArrayEquals(new int[] {2059, 2060, 2069, 2070}, box);
        }
    }

    @OnEveryDevice(OPENCL)
    void localMemoryTakesNullOrAnEmptyPointer(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_kernel kernel = cl.kernel("""
                    kernel void reverse(global int* values, local int* shared) {
                        int i = get_local_id(0);
                        shared[i] = values[i];
                        barrier(CLK_LOCAL_MEM_FENCE);
                        values[i] = shared[3 - i];
                    }""", "reverse");
            for (Pointer none : Arrays.asList(null, new Pointer())) {
                cl_mem buffer = cl.buffer(1, 2, 3, 4);
                clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
                clSetKernelArg(kernel, 1, 4 * Sizeof.cl_int, none);
                clEnqueueNDRangeKernel(cl.queue, kernel, 1, null, new long[] {4}, new long[] {4}, 0, null, null);
                assertArrayEquals(new int[] {4, 3, 2, 1}, cl.read(buffer, 4));
            }
        }
    }

    @OnEveryDevice(OPENCL)
    void images(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_image_format format = new cl_image_format();
            format.image_channel_order = CL_RGBA;
            format.image_channel_data_type = CL_UNSIGNED_INT8;
            cl_image_desc shape = new cl_image_desc();
            shape.image_type = CL_MEM_OBJECT_IMAGE2D;
            shape.image_width = 2;
            shape.image_height = 2;
            Pointer pixels = Pointer.to(new int[] {1, 2, 3, 4});
            cl_mem from = cl.own(clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, format, shape, pixels, null));
            cl_mem to = cl.own(clCreateImage2D(cl.context, 0, new cl_image_format[] {format}, 2, 2, 0, null, null));
            cl_sampler sampler = clCreateSampler(cl.context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, null);
            cl_kernel kernel = cl.kernel("""
                    kernel void transpose(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
                        int2 at = (int2) (get_global_id(0), get_global_id(1));
                        write_imageui(to, at.yx, read_imageui(from, sampler, at));
                    }""", "transpose");
            clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(from));
            clSetKernelArg(kernel, 1, Sizeof.cl_sampler, Pointer.to(sampler));
            clSetKernelArg(kernel, 2, Sizeof.cl_mem, Pointer.to(to));
            cl.run(kernel, 2, 2);
            Consumer<int[]> read = into -> clEnqueueReadImage(
                    cl.queue, to, true, new long[3], new long[] {2, 2, 1}, 0, 0, Pointer.to(into), 0, null, null);
            int[] result = new int[4];
            read.accept(result);
            clReleaseSampler(sampler);
            assertArrayEquals(new int[] {1, 3, 2, 4}, result);
            assertRefused(() -> read.accept(new int[3]), "needs 16");

            cl_image_format[] formats = new cl_image_format[1];
            clGetSupportedImageFormats(cl.context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 1, formats, null);
            assertNotEquals(0, formats[0].image_channel_order);
        }
    }

    @OnEveryDevice(OPENCL)
    void mapping(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_mem buffer = cl.buffer(1, 2, 3);
            ByteBuffer mapped =
                    clEnqueueMapBuffer(cl.queue, buffer, true, CL_MAP_READ | CL_MAP_WRITE, 4, 8, 0, null, null, null);
            assertEquals(ByteOrder.BIG_ENDIAN, mapped.order());
            assertEquals(2, mapped.order(ByteOrder.nativeOrder()).getInt());
            mapped.putInt(9);
            clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, null, null);
            assertArrayEquals(new int[] {1, 2, 9}, cl.read(buffer, 3));
        }
    }

    @OnEveryDevice(OPENCL)
    void sharedVirtualMemory(Device device) {
        try (Setup cl = new Setup(device)) {
            Pointer shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 16, 0);
            clEnqueueSVMMemcpy(cl.queue, true, shared, Pointer.to(new int[] {1, 2, 3, 4}), 16, 0, null, null);
            cl_kernel kernel = cl.kernel(Setup.ADD, "add");
            clSetKernelArgSVMPointer(kernel, 0, shared.withByteOffset(8));
            clSetKernelArg(kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {10}));
            cl.run(kernel, 2);
            clEnqueueSVMMap(cl.queue, true, CL_MAP_READ, shared, 16, 0, null, null);
            int[] result = new int[4];
            shared.getByteBuffer(0, 16)
                    .order(ByteOrder.nativeOrder())
                    .asIntBuffer()
                    .get(result);
            clEnqueueSVMUnmap(cl.queue, shared, 0, null, null);
            clFinish(cl.queue);
            clSVMFree(cl.context, shared);
            assertArrayEquals(new int[] {1, 2, 13, 14}, result);
        }
    }

    @OnEveryDevice(OPENCL)
    void binariesComeThroughNestedPointersWithTheirOffsets(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_program program = cl.source(Setup.ADD);
            cl.kernel(program, "add");
            long[] sizes = {0};
            clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, Sizeof.size_t, Pointer.to(sizes), null);
            byte[] room = new byte[3 + (int) sizes[0]];
            IntConsumer fetch = offset -> clGetProgramInfo(
                    program,
                    CL_PROGRAM_BINARIES,
                    Sizeof.POINTER,
                    Pointer.to(Pointer.to(room).withByteOffset(offset)),
                    null);
            assertRefused(() -> fetch.accept(4), "param_value[0]");
            fetch.accept(3);

            byte[][] binaries = {Arrays.copyOfRange(room, 3, room.length)};
            cl_device_id[] devices = {cl.device};
            cl_program again = cl.own(clCreateProgramWithBinary(cl.context, 1, devices, sizes, binaries, null, null));
            cl_mem buffer = cl.buffer(1);
            cl.add(cl.kernel(again, "add"), buffer, 2, 1);
            assertArrayEquals(new int[] {3}, cl.read(buffer, 1));
        }
    }

    @OnEveryDevice(OPENCL)
    void argumentInfo(Device device) {
        try (Setup cl = new Setup(device)) {
            cl_kernel kernel = cl.kernel(Setup.ADD, "add");
            long[] size = {0};
            clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME, 0, null, size);
            byte[] name = new byte[(int) size[0]];
            clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME, name.length, Pointer.to(name), null);
            assertEquals("amount\0", new String(name, UTF_8));
        }
    }

    @OnEveryDevice(OPENCL)
    void severalQueuesAreOrderedAndTimedByEvents(Device device) {
        try (Setup cl = new Setup(device)) {
            int count = 1 << 18;
            cl_command_queue timed = cl.queue(CL_QUEUE_PROFILING_ENABLE);
            cl_mem buffer = cl.buffer(new int[count]);
            cl_kernel kernel = cl.kernel(Setup.ADD, "add");
            cl.add(kernel, buffer, 4, count);
            clFinish(cl.queue);
            cl_event[] ran = {new cl_event()};
            clEnqueueNDRangeKernel(timed, kernel, 1, null, new long[] {count}, null, 0, null, ran[0]);
            clFlush(timed);
            int[] result = new int[count];
            clEnqueueReadBuffer(cl.queue, buffer, true, 0, 4L * count, Pointer.to(result), 1, ran, null);
            long[] times = new long[2];
            clGetEventProfilingInfo(ran[0], CL_PROFILING_COMMAND_START, 8, Pointer.to(times), null);
            clGetEventProfilingInfo(
                    ran[0], CL_PROFILING_COMMAND_END, 8, Pointer.to(times).withByteOffset(8), null);
            clReleaseEvent(ran[0]);
            assertTrue(Arrays.stream(result).allMatch(value -> value == 8));
            assertTrue(0 < times[0] && times[0] < times[1]);
        }
    }
}
