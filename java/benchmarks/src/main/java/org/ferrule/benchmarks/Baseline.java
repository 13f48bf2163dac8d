package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import org.ferrule.Backend;
import org.ferrule.DeviceInfo;

/** Bare driver calls on one device, from the crate in {@code baselines/}. */
final class Baseline implements AutoCloseable {
    static final int GRAPH_LAUNCHES = 500;

    /** The driver's objects, which the peers work on too. {@code x} and {@code y} are the kernel's arrays. */
    public record Handles(long context, long queue, long kernel, long buffer, long x, long y, long pinned) {}

    /** What one thread of a server does in C. */
    record Client(long handle) implements AutoCloseable {
        /** Launches {@code count} times on its own queue, and waits. */
        void launch(int count) {
            launchOnClient(handle, count);
        }

        /** Uploads 1 KiB, launches and downloads 1 KiB, {@code count} times. */
        void request(int count) {
            Baseline.request(handle, count, true);
        }

        /** Launches and downloads one float, {@code count} times. */
        void launchAndRead(int count) {
            Baseline.request(handle, count, false);
        }

        @Override
        public void close() {
            freeClient(handle);
        }
    }

    static {
        load();
    }

    final long bytes;
    final long handle;

    /** No copy may be larger than {@code bytes}. */
    Baseline(DeviceInfo device, long bytes) {
        this(device, bytes, kernel(device));
    }

    /** The source has a kernel {@code scale} like the usual one, which touches at most 1 KiB of each array. */
    Baseline(DeviceInfo device, long bytes, String source) {
        this.bytes = bytes;
        this.handle = open(device.id(), device.name(), source, bytes);
    }

    /** Returns the source of the kernel that both sides launch. */
    static String kernel(DeviceInfo device) {
        return device.backend() == Backend.CUDA ? """
                extern "C" __global__ void scale(float factor, const float* x, float* y, int n) {
                    int i = blockIdx.x * blockDim.x + threadIdx.x;
                    if (i < n) y[i] = factor * x[i];
                }""" : """
                kernel void scale(float factor, global const float* x, global float* y, int n) {
                    int i = get_global_id(0);
                    if (i < n) y[i] = factor * x[i];
                }""";
    }

    /** Launches {@code count} times in a native loop, with the last argument new each time, and waits. */
    void launch(int count) {
        launch(handle, count);
    }

    /** Returns the time from the source to the end of its kernel's first launch. */
    long firstResultMicros() {
        return firstResultMicros(handle);
    }

    /** Calls cuDeviceGetAttribute or clSetKernelArg {@code count} times in a native loop. */
    void call(int count) {
        call(handle, count);
    }

    /** Replays {@link #GRAPH_LAUNCHES} launches {@code count} times, as a graph on CUDA and by a loop on OpenCL, and waits. */
    void replay(int count) {
        replay(handle, count);
    }

    /** Allocates and frees {@code count} times, without a pool. */
    void allocate(int count, long bytes) {
        allocate(handle, count, bytes);
    }

    /** Returns a queue and two arrays for one thread. It must be closed before this is. */
    Client newClient() {
        return new Client(openClient(handle));
    }

    Handles handles() {
        return new Handles(
                handle(handle, 0),
                handle(handle, 1),
                handle(handle, 2),
                handle(handle, 3),
                handle(handle, 4),
                handle(handle, 5),
                handle(handle, 6));
    }

    /** The limit: one copy from or to pinned memory. */
    void copyPinned(long bytes, boolean upload) {
        copyPinned(handle, bytes, upload);
    }

    /** The plain way: one driver copy straight from or to the Java array. */
    void copyPlain(float[] array, boolean upload) {
        copyPlain(handle, array, (long) array.length * Float.BYTES, upload);
    }

    /** Waits until the uploads so far have arrived. One from pageable memory may return before that. */
    void awaitUploads() {
        awaitUploads(handle);
    }

    @Override
    public void close() {
        free(handle);
    }

    @SuppressWarnings("restricted")
    private static void load() {
        String name = System.mapLibraryName("baselines");
        try (InputStream in = Objects.requireNonNull(Baseline.class.getResourceAsStream(name), name)) {
            Path file = Files.createTempFile("ferrule-", name);
            file.toFile().deleteOnExit();
            Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING);
            System.load(file.toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns how much of the C heap is in use, or 0 where the C library does not tell. */
    static native long allocatedBytes();

    private static native long open(String id, String name, String source, long bytes);

    private static native void launch(long handle, int count);

    private static native long firstResultMicros(long handle);

    private static native void call(long handle, int count);

    private static native void replay(long handle, int count);

    private static native void allocate(long handle, int count, long bytes);

    private static native long openClient(long handle);

    private static native void launchOnClient(long client, int count);

    private static native void request(long client, int count, boolean uploads);

    private static native void awaitUploads(long handle);

    private static native void freeClient(long client);

    private static native long handle(long handle, int index);

    private static native void copyPinned(long handle, long bytes, boolean upload);

    private static native void copyPlain(long handle, float[] array, long bytes, boolean upload);

    private static native void free(long handle);
}
