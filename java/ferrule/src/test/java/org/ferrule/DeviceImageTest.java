package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ferrule.testing.OnEveryDevice;

class DeviceImageTest {
    private static final String OPENCL = """
            kernel void look(read_only image2d_t in, sampler_t sampler, float x, float y, global float* out) {
                *out = read_imagef(in, sampler, (float2) (x, y)).x;
            }
            kernel void look3(read_only image3d_t in, sampler_t sampler, global int* out) {
                *out = read_imagei(in, sampler, (float4) (1.5f, 0.5f, 1.5f, 0)).w;
            }
            kernel void paint(write_only image2d_t out) {
                int x = get_global_id(0), y = get_global_id(1);
                write_imagef(out, (int2) (x, y), (float4) (x, y, 0, 1));
            }""";
    private static final String CUDA = """
            __global__ void look(cudaTextureObject_t in, float x, float y, float* out) { *out = tex2D<float4>(in, x, y).x; }
            __global__ void look3(cudaTextureObject_t in, int* out) { *out = tex3D<int4>(in, 1.5f, 0.5f, 1.5f).w; }
            __global__ void paint(cudaSurfaceObject_t out) {
                int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
                surf2Dwrite(make_float4(x, y, 0, 1), out, x * sizeof(float4), y);
            }""";
    private static final Grid ONE = Grid.exactly(1);

    interface Pictures {
        void look(Grid grid, DeviceImage.Sampled in, float x, float y, DeviceArray<float[]> out);

        void paint(Grid grid, DeviceImage<float[]> out);
    }

    @OnEveryDevice
    void aPaintedImageIsReadThroughEachSampler(Device device) {
        Pictures pictures = program(device).bind(Pictures.class);
        DeviceImage<float[]> image = device.allocateImage(ImageFormat.floats(4), 4, 2);
        assertArrayEquals(new float[32], image.download());
        pictures.paint(Grid.exactly(4, 2), image);
        assertArrayEquals(new float[] {3, 1, 0, 1}, Arrays.copyOfRange(image.download(), 28, 32));
        Sampler scaled = Sampler.nearest().normalized();
        assertEquals(1, look(pictures, image, Sampler.nearest(), 1.9f));
        assertEquals(1.5f, look(pictures, image, Sampler.linear(), 2f), 0.01f);
        assertEquals(3, look(pictures, image, Sampler.nearest(), 9f));
        assertEquals(0, look(pictures, image, Sampler.nearest().withEdge(Sampler.Edge.ZERO), 9f));
        assertEquals(1, look(pictures, image, scaled.withEdge(Sampler.Edge.REPEAT), 1.375f));
        assertEquals(2, look(pictures, image, scaled.withEdge(Sampler.Edge.MIRROR), 1.375f));
    }

    @OnEveryDevice
    void normalizedBytesAreReadAsFractions(Device device) {
        DeviceImage<byte[]> image = device.allocateImage(ImageFormat.normalizedBytes(4), Access.READ_ONLY, 1, 1);
        image.upload(new byte[] {51, 0, 0, -1});
        assertEquals(0.2f, look(program(device).bind(Pictures.class), image, Sampler.nearest(), 0.5f), 1e-6f);
    }

    @OnEveryDevice
    void aVolumeKeepsItsOrderOfPixels(Device device) {
        int[] channels = IntStream.range(0, 3 * 2 * 2 * 4).toArray();
        DeviceImage<int[]> volume = device.allocateImage(ImageFormat.ints(4), 3, 2, 2);
        volume.upload(channels);
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        program(device).kernel("look3").launch(device.newQueue(), ONE, volume.sampled(Sampler.nearest()), out);
        assertArrayEquals(new int[] {(6 + 1) * 4 + 3}, out.download());
        assertArrayEquals(channels, volume.download(new int[48]));
    }

    @OnEveryDevice
    void everyFormatKeepsItsPixelsOrIsRefusedByName(Device device) {
        for (int channels : new int[] {1, 2, 4}) {
            Map<String, ImageFormat<?>> formats = Map.of(
                    "floats", ImageFormat.floats(channels),
                    "halves", ImageFormat.halves(channels),
                    "normalizedBytes", ImageFormat.normalizedBytes(channels),
                    "normalizedShorts", ImageFormat.normalizedShorts(channels),
                    "bytes", ImageFormat.bytes(channels),
                    "unsignedBytes", ImageFormat.unsignedBytes(channels),
                    "shorts", ImageFormat.shorts(channels),
                    "unsignedShorts", ImageFormat.unsignedShorts(channels),
                    "ints", ImageFormat.ints(channels),
                    "unsignedInts", ImageFormat.unsignedInts(channels));
            formats.forEach((name, format) -> {
                try {
                    assertKeepsPixels(device.allocateImage(format, 3, 2));
                } catch (IllegalArgumentException e) {
                    assertContains(e.getMessage(), "no 2D images of the format " + name + "(" + channels + ")");
                    // OpenCL requires each of these with four channels.
                    assertNotEquals(4, channels, e::getMessage);
                }
            });
        }
    }

    private static <A> void assertKeepsPixels(DeviceImage<A> image) {
        A pixels = image.download();
        for (int i = 0; i < image.length(); i++) {
            assertEquals(0, Array.getDouble(pixels, i));
            Array.setByte(pixels, i, (byte) (i + 1));
        }
        image.upload(pixels);
        assertTrue(Objects.deepEquals(pixels, image.download()), image::toString);
    }

    @OnEveryDevice
    void misuseIsRefused(Device device) {
        Program program = program(device);
        Pictures pictures = program.bind(Pictures.class);
        ImageFormat<float[]> format = ImageFormat.floats(4);
        DeviceImage<float[]> readOnly = device.allocateImage(format, Access.READ_ONLY, 2, 2);
        DeviceImage<float[]> writeOnly = device.allocateImage(format, Access.WRITE_ONLY, 2, 2);
        assertRefused(() -> pictures.paint(ONE, readOnly), "may only be read, but the kernel would write it");
        assertRefused(() -> look(pictures, writeOnly, Sampler.nearest(), 0), "may only be written");
        assertRefused(() -> program.kernel("paint").launch(ONE, 1f), "argument 1 is the float 1");
        assertRefused(() -> readOnly.upload(new float[4]), "takes an array of 16 elements, not of 4");
        assertRefused(() -> readOnly.sampled(Sampler.nearest().withEdge(Sampler.Edge.REPEAT)), "Add normalized()");
        assertRefused(() -> device.allocateImage(ImageFormat.ints(4), 1, 1).sampled(Sampler.linear()), "cannot blend");
        assertRefused(() -> device.allocateImage(format, 0, 1), "a side of less than 1");
        assertRefused(() -> device.allocateImage(format, 1 << 24, 1), "16777216");
        assertRefused(() -> ImageFormat.floats(3), "1, 2 or 4 channels");
        pictures.paint(ONE, writeOnly);
        writeOnly.close();
        assertClosed(() -> pictures.paint(ONE, writeOnly), "DeviceImage 2 x 2");
        assertClosed(writeOnly::download, "DeviceImage");
    }

    @OnEveryDevice(Backend.OPENCL)
    void anImageHasItsParametersDimensions(Device device) {
        DeviceImage<float[]> volume = device.allocateImage(ImageFormat.floats(4), 2, 2, 2);
        assertRefused(() -> program(device).kernel("paint").launch(ONE, volume), "3 dimensions", "image2d_t");
    }

    private static Program program(Device device) {
        return device.compile(Source.of(device.info().backend() == Backend.CUDA ? CUDA : OPENCL));
    }

    private static float look(Pictures pictures, DeviceImage<?> image, Sampler sampler, float x) {
        DeviceArray<float[]> out = image.device().allocate(float[].class, 1);
        pictures.look(ONE, image.sampled(sampler), x, 0.5f, out);
        return out.download()[0];
    }
}
