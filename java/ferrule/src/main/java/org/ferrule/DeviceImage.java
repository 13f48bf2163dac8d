package org.ferrule;

import java.lang.reflect.Array;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Function;
import org.ferrule.internal.failure.Flow;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeImage;
import org.ferrule.internal.launch.Launch;
import org.ferrule.internal.life.Resource;

/**
 * A row, a picture, a volume or an array of pictures in a device's memory, laid out for reading neighbours.
 *
 * <p>It passes for an {@code image1d_t}, {@code image2d_t}, {@code image3d_t} or {@code image2d_array_t} on OpenCL, and for a {@code cudaSurfaceObject_t} on CUDA.
 * An array holds its channels pixel by pixel, row by row and slice by slice, without gaps. Work on it is ordered as on
 * a {@link DeviceArray}.
 *
 * @param <A> the Java array type that holds the channels
 */
public final class DeviceImage<A> implements AutoCloseable {
    /**
     * An image with a way to read it. On CUDA it passes for a {@code cudaTextureObject_t}, and on OpenCL for two
     * parameters: an image, and then a {@code sampler_t}.
     */
    public static final class Sampled {
        final DeviceImage<?> image;
        final Sampler sampler;

        private Sampled(DeviceImage<?> image, Sampler sampler) {
            this.image = image;
            this.sampler = sampler;
        }

        @Override
        public String toString() {
            return image + " with " + sampler;
        }
    }

    /** What the engine takes in place of the dimensions for an array of pictures. */
    private static final int ARRAY_KIND = 4;

    final Span span = Span.standalone();
    private final Device device;
    private final ImageFormat<A> format;
    private final Access access;
    private final int[] sides;
    private final boolean isArray;
    private final long key;
    private final Resource resource;
    /** By a sampler's code plus one, and 0 until a launch needs it. */
    private final AtomicLongArray handles = new AtomicLongArray(Sampler.CODES + 1);

    @SuppressWarnings("EnumOrdinal")
    private DeviceImage(Device device, long owner, ImageFormat<A> format, Access access, boolean isArray, int[] sides) {
        this.device = device;
        this.format = Objects.requireNonNull(format, "format");
        this.access = Objects.requireNonNull(access, "access");
        this.sides = sides;
        this.isArray = isArray;
        if (width() < 1 || height() < 1 || depth() < 1) {
            throw new IllegalArgumentException(this + " has a side of less than 1.");
        }
        int channelSize = Element.ofArray(format.type()).size();
        int depth = sides.length == 3 ? depth() : 0;
        long bytes = length() * channelSize;
        long handle = Allocations.withRoom(
                owner,
                bytes,
                () -> NativeImage.create(
                        owner,
                        format.reading.ordinal(),
                        channelSize,
                        format.channels(),
                        width(),
                        sides.length > 1 ? height() : 0,
                        depth,
                        isArray,
                        access.ordinal()));
        this.key = NativeImage.key(handle);
        this.resource = Resource.of(this, handle, NativeImage::free, device.resource, Resource.Kind.IMAGE, bytes);
    }

    static <A> DeviceImage<A> allocate(
            Device device, ImageFormat<A> format, Access access, boolean isArray, int... sides) {
        DeviceImage<A> image =
                device.resource.with(device, it -> new DeviceImage<>(device, it, format, access, isArray, sides));
        try (DeviceArray<A> zeros = device.allocate(format.type(), image.length())) {
            image.copyFrom(zeros);
            return image;
        } catch (RuntimeException e) {
            image.close();
            throw e;
        }
    }

    /** Returns the device that holds this image. */
    public Device device() {
        return device;
    }

    /** Returns what the pixels are. */
    public ImageFormat<A> format() {
        return format;
    }

    /** Returns what kernels may do with this image. */
    public Access access() {
        return access;
    }

    /** Returns the number of pixels in a row. */
    public int width() {
        return sides[0];
    }

    /** Returns the number of rows, which is 1 in one dimension. */
    public int height() {
        return sides.length > 1 ? sides[1] : 1;
    }

    /** Returns the number of slices or layers, which is 1 in one or two dimensions. */
    public int depth() {
        return sides.length == 3 ? sides[2] : 1;
    }

    /** Returns the length of an array that holds every channel of every pixel. */
    public long length() {
        return (long) width() * height() * depth() * format.channels();
    }

    /** Returns an argument for a kernel that reads this image through a sampler. */
    public Sampled sampled(Sampler sampler) {
        Objects.requireNonNull(sampler, "sampler").code();
        boolean holdsIntegers =
                format.reading == ImageFormat.Reading.SIGNED || format.reading == ImageFormat.Reading.UNSIGNED;
        if (sampler.isLinear() && holdsIntegers) {
            throw new IllegalArgumentException(this + " is read as integers, which " + sampler + " cannot blend.");
        }
        return new Sampled(this, sampler);
    }

    /** Replaces the pixels by those of a Java array of this {@link #length}, which may be changed at once. */
    public void upload(A source) {
        checkLength(Array.getLength(Objects.requireNonNull(source, "source")));
        try (DeviceArray<A> staged = device.allocateUninitialized(format.type(), length())) {
            staged.upload(source);
            copyFrom(staged);
        }
    }

    /** Returns a copy of the pixels in a new Java array. */
    public A download() {
        return download(DeviceArray::download);
    }

    /** Copies the pixels into a Java array of this {@link #length}, and returns that. */
    public A download(A target) {
        checkLength(Array.getLength(Objects.requireNonNull(target, "target")));
        return download(staged -> staged.download(target));
    }

    /** Replaces the pixels by those of an array of this {@link #length}, on the default queue. */
    public void copyFrom(DeviceArray<A> source) {
        copyFrom(device.defaultQueue(), source);
    }

    /** Replaces the pixels by those of an array of this {@link #length}. */
    public void copyFrom(CommandQueue queue, DeviceArray<A> source) {
        copy(queue, true, Objects.requireNonNull(source, "source"));
    }

    /** Copies the pixels into an array of this {@link #length}, on the default queue. */
    public void copyTo(DeviceArray<A> target) {
        copyTo(device.defaultQueue(), target);
    }

    /** Copies the pixels into an array of this {@link #length}. */
    public void copyTo(CommandQueue queue, DeviceArray<A> target) {
        copy(queue, false, Objects.requireNonNull(target, "target"));
    }

    /** Frees the image as soon as pending work is done with it. Closing twice does nothing. */
    @Override
    public void close() {
        resource.close();
    }

    @Override
    public String toString() {
        String third = isArray ? " in " + depth() + " layers" : sides.length == 3 ? " x " + depth() : "";
        String size = width() + (sides.length > 1 ? " x " + height() : "") + third;
        return "DeviceImage " + size + " of " + format + " on " + device.info().id();
    }

    @SuppressWarnings("EnumOrdinal")
    void addTo(Launch launch, int sampler) {
        long handle = handles.get(sampler + 1);
        if (handle == 0 || resource.isClosed()) {
            handle = resource.with(this, image -> NativeImage.handle(image, sampler));
            handles.set(sampler + 1, handle);
        }
        launch.addImage(
                sampler != NativeImage.UNSAMPLED, key, handle, isArray ? ARRAY_KIND : sides.length, access.ordinal());
    }

    Flow flowWith(boolean upload, DeviceArray<?> array) {
        return upload ? Flow.into(span, array.span) : Flow.into(array.span, span);
    }

    private A download(Function<DeviceArray<A>, A> fetch) {
        try (DeviceArray<A> staged = device.allocateUninitialized(format.type(), length())) {
            copyTo(staged);
            return fetch.apply(staged);
        }
    }

    private void copy(CommandQueue queue, boolean upload, DeviceArray<A> array) {
        if (array.type() != format.type()) {
            throw new IllegalArgumentException(this + " cannot be copied from or to a " + array + ".");
        }
        checkLength(array.length());
        Capture capture = Capture.of(Objects.requireNonNull(queue, "queue"), "A copy");
        long image = resource.acquire(this);
        try {
            if (capture != null) {
                capture.recording.copyImage(this, image, upload, array);
                return;
            }
            array.enqueue(queue, (stream, handle) -> {
                NativeImage.copy(stream, image, upload, handle, array.offset(), array.byteSize());
                return 0;
            });
            flowWith(upload, array).apply();
        } finally {
            resource.release();
        }
    }

    private void checkLength(long other) {
        if (other != length()) {
            throw new IllegalArgumentException(
                    this + " takes an array of " + length() + " elements, not of " + other + ".");
        }
    }
}
