package org.ferrule.opencl;

import static org.ferrule.opencl.CL.*;
import static org.ferrule.opencl.CLImageInfo.*;
import static org.ferrule.opencl.CLMemFlags.*;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Assumptions;

/** Each pixel has four unsigned bytes, and so is one int. */
class ImageTest {
    private static final long[] ORIGIN = {0, 0, 0};
    private static final long[] ALL = {3, 2, 1};
    private static final int[] PIXELS = {1, 2, 3, 4, 5, 6};

    private final CLImageFormat format = CLImageFormat.create()
            .image_channel_order(CLChannelOrder.CL_RGBA)
            .image_channel_data_type(CLChannelType.CL_UNSIGNED_INT8);
    private final CLImageDesc desc = CLImageDesc.create()
            .image_type(CLMemObjectType.CL_MEM_OBJECT_IMAGE2D)
            .image_width(3)
            .image_height(2);

    private CLMem image(Cl cl) {
        return cl.own(clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, format, desc, PIXELS));
    }

    private static int[] pixels(Cl cl, CLMem image, long... region) {
        int[] pixels = new int[(int) (region[0] * region[1] * region[2])];
        clEnqueueReadImage(cl.queue, image, true, ORIGIN, region, 0, 0, pixels);
        return pixels;
    }

    @OnEveryDevice(Backend.OPENCL)
    void theFormatIsListed(Device device) {
        try (Cl cl = new Cl(device)) {
            List<String> names = new ArrayList<>();
            for (CLImageFormat it : clGetSupportedImageFormats(cl.context, CL_MEM_READ_ONLY, desc.image_type())) {
                names.add(CLChannelOrder.stringFor(it.image_channel_order()) + " "
                        + CLChannelType.stringFor(it.image_channel_data_type()));
            }
            assertTrue(names.contains("CL_RGBA CL_UNSIGNED_INT8"), names::toString);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void everyWayOfCreatingOneTakesItsPixels(Device device) {
        try (Cl cl = new Cl(device)) {
            assertArrayEquals(PIXELS, pixels(cl, image(cl), ALL));
            assertEquals(3, clGetImageInfoLong(image(cl), CL_IMAGE_WIDTH));
            int[] padded = {1, 2, 3, 0, 4, 5, 6, 0};
            CLMem flat = cl.own(clCreateImage2D(cl.context, CL_MEM_COPY_HOST_PTR, format, 3, 2, 0, PIXELS));
            assertArrayEquals(PIXELS, pixels(cl, flat, ALL));
            CLMem deep = cl.own(clCreateImage3D(cl.context, CL_MEM_COPY_HOST_PTR, format, 2, 2, 2, 0, 0, padded));
            assertArrayEquals(padded, pixels(cl, deep, 2, 2, 2));
            if (cl.hasVersion("3.0")) {
                CLMem newest =
                        clCreateImageWithProperties(cl.context, null, CL_MEM_COPY_HOST_PTR, format, desc, PIXELS);
                assertArrayEquals(PIXELS, pixels(cl, cl.own(newest), ALL));
            }
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void hostMemoryThatIsTooSmallIsRefused(Device device) {
        try (Cl cl = new Cl(device)) {
            assertRefused(
                    () -> clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, format, desc, new int[5]), "20 bytes", "24");
            assertRefused(
                    () -> clCreateImage3D(cl.context, CL_MEM_COPY_HOST_PTR, format, 3, 2, 2, 16, 0, new int[15]), "64");
            assertRefused(
                    () -> clEnqueueReadImage(cl.queue, image(cl), true, ORIGIN, ALL, 16, 0, PIXELS), "24 bytes", "28");
            assertRefused(() -> clEnqueueFillImage(cl.queue, image(cl), new int[3], ORIGIN, ALL), "fill_color", "16");
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void writesFillsAndCopiesReachTheirRegions(Device device) {
        try (Cl cl = new Cl(device)) {
            CLMem image = cl.own(clCreateImage(cl.context, CL_MEM_READ_WRITE, format, desc));
            long[] column = {1, 2, 1};
            clEnqueueFillImage(cl.queue, image, new int[] {9, 1, 0, 0}, ORIGIN, ALL);
            clEnqueueWriteImage(cl.queue, image, true, ORIGIN, column, 8, 0, new int[] {7, 0, 8});
            clEnqueueCopyImage(cl.queue, image(cl), image, ORIGIN, new long[] {2, 0, 0}, column);
            assertArrayEquals(new int[] {7, 0x109, 1, 8, 0x109, 4}, pixels(cl, image, ALL));

            CLMem buffer = cl.buffer(0, 0, 0);
            clEnqueueCopyImageToBuffer(cl.queue, image, buffer, ORIGIN, column, 4);
            assertArrayEquals(new int[] {0, 7, 8}, cl.read(buffer));
            clEnqueueCopyBufferToImage(cl.queue, buffer, image, 0, new long[] {0, 1, 0}, new long[] {3, 1, 1});
            assertArrayEquals(new int[] {7, 0x109, 1, 0, 7, 8}, pixels(cl, image, ALL));
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aDepthImageIsFilledWithOneFloat(Device device) {
        try (Cl cl = new Cl(device)) {
            CLImageFormat depth = CLImageFormat.create()
                    .image_channel_order(CLChannelOrder.CL_DEPTH)
                    .image_channel_data_type(CLChannelType.CL_FLOAT);
            CLMem image;
            try {
                image = cl.own(clCreateImage(cl.context, CL_MEM_READ_WRITE, depth, desc));
            } catch (DriverException e) {
                image = Assumptions.abort("the device has no depth images: " + e.codeName());
            }
            clEnqueueFillImage(cl.queue, image, new float[] {0.5f}, ORIGIN, ALL);
            assertEquals(Float.floatToIntBits(0.5f), pixels(cl, image, ALL)[5]);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aMappingEndsWithItsLastPixel(Device device) {
        try (Cl cl = new Cl(device)) {
            CLMem image = image(cl);
            long[] pitch = {0};
            HostBuffer mapped =
                    clEnqueueMapImage(cl.queue, image, true, CLMapFlags.CL_MAP_READ, ORIGIN, ALL, pitch, null);
            assertEquals(pitch[0] + 12, mapped.size());
            assertEquals(6, mapped.getInt(pitch[0] + 8));
            clEnqueueUnmapMemObject(cl.queue, image, mapped);
        }
    }

    @OnEveryDevice(Backend.OPENCL)
    void aSamplerClampsToTheEdge(Device device) {
        try (Cl cl = new Cl(device)) {
            int edge = CLAddressingMode.CL_ADDRESS_CLAMP_TO_EDGE;
            List<CLSampler> samplers =
                    new ArrayList<>(List.of(clCreateSampler(cl.context, false, edge, CLFilterMode.CL_FILTER_NEAREST)));
            if (cl.hasVersion("2.0")) {
                long[] properties = {
                    CLSamplerInfo.CL_SAMPLER_NORMALIZED_COORDS, 0, CLSamplerInfo.CL_SAMPLER_ADDRESSING_MODE, edge
                };
                samplers.add(clCreateSamplerWithProperties(cl.context, properties));
            }
            CLKernel kernel = cl.kernel("""
                    kernel void k(read_only image2d_t image, sampler_t sampler, global int* out) {
                        out[get_global_id(0)] = read_imageui(image, sampler, (int2) (get_global_id(0), 1)).x;
                    }""");
            for (CLSampler sampler : samplers) {
                cl.own(sampler, CL::clReleaseSampler);
                clRetainSampler(sampler);
                assertEquals(2, clGetSamplerInfoInt(sampler, CLSamplerInfo.CL_SAMPLER_REFERENCE_COUNT));
                clReleaseSampler(sampler);
                CLMem out = cl.buffer(new int[5]);
                clSetKernelArg(kernel, 0, image(cl));
                clSetKernelArg(kernel, 1, sampler);
                clSetKernelArg(kernel, 2, out);
                cl.run(kernel, 5);
                assertArrayEquals(new int[] {4, 5, 6, 6, 6}, cl.read(out));
            }
        }
    }
}
