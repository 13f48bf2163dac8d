package org.ferrule.cuda.curand;

import java.util.function.Consumer;
import org.ferrule.CommandQueue;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.internal.cuda.Attachment;
import org.ferrule.internal.cuda.Work;

/**
 * cuRAND on a queue and its device's arrays. Each method fills a whole array, in that array's order of work.
 *
 * <p>Any thread may use it. It is closed with its device.
 */
public final class CurandGenerator implements AutoCloseable {
    private static final String NOT_CAPTURED =
            "changes the generator's state on the host, so each replay would give the same numbers";

    private final curandGenerator_t handle;
    private final Attachment attachment;

    private CurandGenerator(CommandQueue queue, int type) {
        handle = Attachment.create(queue, () -> CURAND.curandCreateGenerator(type));
        attachment = new Attachment(this, queue, handle, CURAND::curandSetStream, CURAND::curandDestroyGenerator);
    }

    /** Returns a new generator of a {@link curandRngType}, whose work goes into a queue of a CUDA device. */
    public static CurandGenerator on(CommandQueue queue, int type) {
        return new CurandGenerator(queue, type);
    }

    /** Starts the sequence of a seed from its beginning. */
    public CurandGenerator seed(long seed) {
        try (Work work = attachment.begin("seed")) {
            work.startOnce(NOT_CAPTURED);
            CURAND.curandSetPseudoRandomGeneratorSeed(handle, seed);
            CURAND.curandSetGeneratorOffset(handle, 0);
            return this;
        }
    }

    /** Fills an array with random bits. */
    public void bits(DeviceArray<int[]> values) {
        fill("bits", values, int[].class, to -> CURAND.curandGenerate(handle, to, values.length()));
    }

    /** Fills an array with the bits of a quasirandom generator of 64 bits. */
    public void longBits(DeviceArray<long[]> values) {
        fill("longBits", values, long[].class, to -> CURAND.curandGenerateLongLong(handle, to, values.length()));
    }

    /** Fills an array with numbers above 0, up to and including 1. */
    public void uniform(DeviceArray<float[]> values) {
        fill("uniform", values, float[].class, to -> CURAND.curandGenerateUniform(handle, to, values.length()));
    }

    /** Like {@link #uniform}. */
    public void uniformDouble(DeviceArray<double[]> values) {
        fill(
                "uniformDouble",
                values,
                double[].class,
                to -> CURAND.curandGenerateUniformDouble(handle, to, values.length()));
    }

    /** Fills an array with normally distributed numbers. Most generators need its length to be even. */
    public void normal(DeviceArray<float[]> values, float mean, float deviation) {
        fill(
                "normal",
                values,
                float[].class,
                to -> CURAND.curandGenerateNormal(handle, to, values.length(), mean, deviation));
    }

    /** Like {@link #normal}. */
    public void normalDouble(DeviceArray<double[]> values, double mean, double deviation) {
        fill(
                "normalDouble",
                values,
                double[].class,
                to -> CURAND.curandGenerateNormalDouble(handle, to, values.length(), mean, deviation));
    }

    /** Like {@link #normal}, but it is the numbers' logarithms that have this mean and deviation. */
    public void logNormal(DeviceArray<float[]> values, float mean, float deviation) {
        fill(
                "logNormal",
                values,
                float[].class,
                to -> CURAND.curandGenerateLogNormal(handle, to, values.length(), mean, deviation));
    }

    /** Like {@link #logNormal}. */
    public void logNormalDouble(DeviceArray<double[]> values, double mean, double deviation) {
        fill(
                "logNormalDouble",
                values,
                double[].class,
                to -> CURAND.curandGenerateLogNormalDouble(handle, to, values.length(), mean, deviation));
    }

    /** Fills an array with counts that have a Poisson distribution. */
    public void poisson(DeviceArray<int[]> values, double lambda) {
        fill("poisson", values, int[].class, to -> CURAND.curandGeneratePoisson(handle, to, values.length(), lambda));
    }

    /** Returns the handle for {@link CURAND}'s settings. It lasts until this is closed. Leave its stream as it is. */
    public curandGenerator_t handle() {
        attachment.checkOpen();
        return handle;
    }

    /** Destroys the generator, which may wait for the device. Closing twice does nothing. */
    @Override
    public void close() {
        attachment.close();
    }

    private void fill(String method, DeviceArray<?> values, Class<?> type, Consumer<CUdeviceptr> generate) {
        try (Work work = attachment.begin(method)) {
            CUdeviceptr to = work.array("values", values, type, 0, true);
            work.startOnce(NOT_CAPTURED);
            if (values.length() > 0) {
                generate.accept(to);
            }
        }
    }
}
