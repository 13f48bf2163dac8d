package org.ferrule.foreign;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.ferrule.Backend;
import org.ferrule.DeviceArray;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.Model;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.memory.HostBuffer;

/** Joins Ferrule's buffers, arrays and records to {@link MemorySegment} and {@link MemoryLayout}. */
public final class Segments {
    private static final long STAGED_BYTES = 64 << 20;

    private Segments() {}

    /**
     * Returns a segment on the bytes of a buffer of any size, without a copy.
     *
     * <p>This call waits for pending copies, but the segment knows nothing of later ones. Once the buffer is closed its
     * contents are lost, though using the segment does no harm.
     */
    @SuppressWarnings("restricted")
    public static MemorySegment of(HostBuffer buffer) {
        checkVersion();
        if (Objects.requireNonNull(buffer, "buffer").size() <= Integer.MAX_VALUE) {
            return MemorySegment.ofBuffer(buffer.asByteBuffer());
        }
        try (HostAccess.Use use = HostAccess.get().use(buffer, true)) {
            // Any window keeps all of the memory mapped, and the segment's scope keeps the window.
            return MemorySegment.ofBuffer(buffer.slice(0, 1).asByteBuffer()).reinterpret(use.size());
        }
    }

    /**
     * Replaces an array's bytes by those of a segment of the same size, on the heap or off it. Its arena cannot be closed
     * until this returns.
     */
    public static void upload(MemorySegment source, DeviceArray<?> target) {
        copy(target, true, source);
    }

    /** Copies an array's bytes into a segment of the same size, and is otherwise like {@link #upload}. */
    public static void download(DeviceArray<?> source, MemorySegment target) {
        if (Objects.requireNonNull(target, "segment").isReadOnly()) {
            throw new IllegalArgumentException(source + " cannot be copied into a segment that is read-only.");
        }
        copy(source, false, target);
    }

    /** Returns the struct that a record is on a back end, with its fields' names and its padding. */
    public static MemoryLayout layoutOf(Class<? extends Record> type, Backend backend) {
        checkVersion();
        return MemoryLayouts.of(Layouts.ofRecord(type, Objects.requireNonNull(backend, "backend")))
                .withName(type.getSimpleName());
    }

    private static void checkVersion() {
        Library.requireVersion("ferrule-foreign", Model.VERSION);
    }

    private static void copy(DeviceArray<?> array, boolean upload, MemorySegment segment) {
        checkVersion();
        long size = Objects.requireNonNull(segment, "segment").byteSize();
        if (size != Objects.requireNonNull(array, "array").byteSize()) {
            throw new IllegalArgumentException(array + " has " + array.byteSize() + " bytes, but the segment has "
                    + size + ". Slice the larger one.");
        }
        if (size == 0) {
            // It throws if the array is closed.
            array.as(byte[].class).download();
        } else if (segment.isNative()) {
            Scopes.hold(segment, () -> copyNative(array, upload, segment));
        } else if (!copyInPlace(array, upload, segment)) {
            copyStaged(array.as(byte[].class), upload, segment);
        }
    }

    private static void copyNative(DeviceArray<?> array, boolean upload, MemorySegment segment) {
        HostBuffer view = HostBuffer.at(segment.address(), segment.byteSize());
        if (upload) {
            array.upload(view);
        } else {
            array.download(view);
        }
    }

    /** Returns false unless the segment shows its Java array, and covers whole elements of the same type, or bytes. */
    private static boolean copyInPlace(DeviceArray<?> array, boolean upload, MemorySegment heap) {
        Object base = heap.heapBase().orElse(null);
        DeviceArray<?> elements = base instanceof byte[] ? array.as(byte[].class) : array;
        long size = elements.byteSize() / elements.length();
        if (base == null || base.getClass() != elements.type() || heap.address() % size != 0) {
            return false;
        }
        copyRange(elements, upload, base, heap.address() / size);
        return true;
    }

    private static <A> void copyRange(DeviceArray<A> array, boolean upload, Object host, long start) {
        if (upload) {
            array.upload(array.type().cast(host), (int) start, 0, (int) array.length());
        } else {
            array.download(0, array.type().cast(host), (int) start, (int) array.length());
        }
    }

    private static void copyStaged(DeviceArray<byte[]> bytes, boolean upload, MemorySegment heap) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stage = arena.allocate(Math.min(STAGED_BYTES, bytes.length()));
            for (long at = 0; at < bytes.length(); at += STAGED_BYTES) {
                MemorySegment piece = stage.asSlice(0, Math.min(STAGED_BYTES, bytes.length() - at));
                if (upload) {
                    piece.copyFrom(heap.asSlice(at, piece.byteSize()));
                }
                copyNative(bytes.slice(at, at + piece.byteSize()), upload, piece);
                if (!upload) {
                    heap.asSlice(at).copyFrom(piece);
                }
            }
        }
    }
}
