package org.ferrule.cuda.cufft;

import static org.ferrule.cuda.cufft.cufftType.*;

import java.util.Arrays;
import java.util.Objects;
import org.ferrule.CommandQueue;
import org.ferrule.DeviceArray;
import org.ferrule.Double2;
import org.ferrule.Float2;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.internal.call.Extents;
import org.ferrule.internal.cuda.Attachment;
import org.ferrule.internal.cuda.Operand;
import org.ferrule.internal.cuda.Work;

/**
 * A Fourier transform of one type and size, on a queue and its device's arrays. It stands in their order of work.
 *
 * <p>A complex number is a {@link Float2} or a {@link Double2}. The spectrum of real data has {@code n / 2 + 1} of them
 * along the last dimension. No transform is scaled, so one there and back multiplies by the number of elements.
 *
 * <p>Any thread may use it. It is closed with its device.
 */
public final class CufftPlan implements AutoCloseable {
    private static final int MOST_DIMENSIONS = 3;

    private final int type;
    /** The elements of the whole batch, as complex or real data, and as the spectrum of real data. */
    private final long whole;

    private final long half;
    private final cufftHandle handle;
    private final Attachment attachment;

    private CufftPlan(CommandQueue queue, int type, int batch, int[] sizes) {
        if (batch < 1
                || sizes.length < 1
                || sizes.length > MOST_DIMENSIONS
                || Arrays.stream(sizes).anyMatch(n -> n < 1)) {
            throw new IllegalArgumentException("A plan has 1 to 3 sizes and a batch, each 1 or more, but not "
                    + Arrays.toString(sizes) + " and " + batch + ".");
        }
        int last = sizes[sizes.length - 1];
        long rows = Arrays.stream(sizes, 0, sizes.length - 1).asLongStream().reduce(batch, Extents::times);
        this.type = type;
        this.whole = Extents.times(rows, last);
        this.half = Extents.times(rows, last / 2 + 1);
        this.handle = Attachment.create(queue, () -> CUFFT.cufftPlanMany(sizes, null, 1, 0, null, 1, 0, type, batch));
        this.attachment = new Attachment(this, queue, handle, CUFFT::cufftSetStream, CUFFT::cufftDestroy);
    }

    /** Returns a plan of a {@link cufftType}. It has one to three sizes, of which the last varies fastest. */
    public static CufftPlan on(CommandQueue queue, int type, int... sizes) {
        return batched(queue, type, 1, sizes);
    }

    /** Returns a plan for {@code batch} transforms, whose data follow each other without gaps. */
    public static CufftPlan batched(CommandQueue queue, int type, int batch, int... sizes) {
        return new CufftPlan(
                queue, type, batch, Objects.requireNonNull(sizes, "sizes").clone());
    }

    /** Transforms data into its spectrum. Complex data may be transformed in place. */
    public void forward(DeviceArray<?> data, DeviceArray<?> spectrum) {
        if (type == CUFFT_C2R || type == CUFFT_Z2D) {
            throw new IllegalArgumentException("A plan of " + stringFor(type) + " goes only one way. Call inverse.");
        }
        run("forward", data, spectrum, CUFFT.CUFFT_FORWARD);
    }

    /** Transforms a spectrum into its data. If that is real, the spectrum is overwritten on the way. */
    public void inverse(DeviceArray<?> spectrum, DeviceArray<?> data) {
        if (type == CUFFT_R2C || type == CUFFT_D2Z) {
            throw new IllegalArgumentException("A plan of " + stringFor(type) + " goes only one way. Call forward.");
        }
        run("inverse", data, spectrum, CUFFT.CUFFT_INVERSE);
    }

    /** Returns the handle for {@link CUFFT}. It lasts until this is closed. Leave its stream as it is. */
    public cufftHandle handle() {
        attachment.checkOpen();
        return handle;
    }

    /** Destroys the plan, which may wait for the device. Closing twice does nothing. */
    @Override
    public void close() {
        attachment.close();
    }

    private void run(String method, DeviceArray<?> dataArray, DeviceArray<?> spectrumArray, int direction) {
        boolean forward = direction == CUFFT.CUFFT_FORWARD;
        boolean real = type != CUFFT_C2C && type != CUFFT_Z2Z;
        boolean single = type == CUFFT_C2C || type == CUFFT_R2C || type == CUFFT_C2R;
        Class<?> complex = single ? Float2[].class : Double2[].class;
        Class<?> dataType = real ? single ? float[].class : double[].class : complex;
        try (Work work = attachment.begin(method)) {
            CUdeviceptr data = work.array("data", dataArray, dataType, whole, !forward);
            CUdeviceptr spectrum = work.array("spectrum", spectrumArray, complex, real ? half : whole, forward || real);
            if (real || !data.equals(spectrum)) {
                work.requireApart(
                        new Operand("the data", data, dataArray.byteSize()),
                        new Operand("the spectrum", spectrum, spectrumArray.byteSize()));
            }
            work.start();
            execute(forward ? data : spectrum, forward ? spectrum : data, direction);
        }
    }

    private void execute(CUdeviceptr in, CUdeviceptr out, int direction) {
        switch (type) {
            case CUFFT_C2C -> CUFFT.cufftExecC2C(handle, in, out, direction);
            case CUFFT_Z2Z -> CUFFT.cufftExecZ2Z(handle, in, out, direction);
            case CUFFT_R2C -> CUFFT.cufftExecR2C(handle, in, out);
            case CUFFT_D2Z -> CUFFT.cufftExecD2Z(handle, in, out);
            case CUFFT_C2R -> CUFFT.cufftExecC2R(handle, in, out);
            default -> CUFFT.cufftExecZ2D(handle, in, out);
        }
    }
}
