package org.ferrule;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.layout.Codec;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.life.SharedLoop;
import org.jspecify.annotations.Nullable;

/**
 * Copies between Java's records and the whole of a {@link DeviceArray} of structs, by way of byte arrays. Converting takes
 * many times as long as copying, so several threads share a large conversion.
 */
final class RecordTransfers {
    /** The most that one byte array holds. */
    private static final int BLOCK_BYTES = 64 << 20;
    /** What a thread converts at a time. */
    private static final int PIECE_BYTES = 64 << 10;
    /** For less than this, another thread wakes too late to help. */
    private static final int BYTES_PER_THREAD = 256 << 10;

    /** The last large byte array. Allocating a new one would take longer than the whole shared conversion. */
    private static final AtomicReference<@Nullable WeakReference<byte[]>> SPARE = new AtomicReference<>();

    private RecordTransfers() {}

    /** Every record is written out before any is copied, so that a bad one leaves the device's array as it was. */
    static void upload(DeviceArray<?> array, Object[] records, int from) {
        Layout layout = array.layout();
        List<Block> blocks = new ArrayList<>();
        for (int done = 0; done < array.length(); done += blocks.get(blocks.size() - 1).count) {
            Block block = new Block(layout, (int) array.length() - done);
            block.write(records, from + done);
            blocks.add(block);
        }
        DeviceArray<byte[]> bytes = array.as(byte[].class);
        long at = 0;
        for (Block block : blocks) {
            bytes.upload(block.bytes, 0, at, block.size());
            at += block.size();
            block.recycle();
        }
    }

    static void download(DeviceArray<?> array, Object[] records, int to) {
        Capture.refuse(Transfers.BLOCKING);
        array.span.check();
        DeviceArray<byte[]> bytes = array.as(byte[].class);
        for (int done = 0; done < array.length(); ) {
            Block block = new Block(array.layout(), (int) array.length() - done);
            bytes.download(array.layout().bytes(done), block.bytes, 0, block.size());
            block.read(records, to + done);
            block.recycle();
            done += block.count;
        }
    }

    /** The record goes into an array of its own, which no other work holds up. The device repeats it from there. */
    static <A> void fill(CommandQueue queue, DeviceArray<A> array, Object value) {
        if (!array.layout().type().isInstance(value)) {
            throw new IllegalArgumentException(
                    array + " cannot be filled with a " + value.getClass().getTypeName() + ".");
        }
        array.checkOpen();
        Capture capture = Capture.of(Objects.requireNonNull(queue, "queue"), "A fill");
        if (capture != null) {
            capture.recording.repeat(capture.scratch(() -> arrayOfOne(array, value)), array);
            return;
        }
        try (DeviceArray<A> one = arrayOfOne(array, value)) {
            long element = one.acquire();
            try {
                array.enqueue(queue, (stream, handle) -> {
                    NativeArray.repeat(stream, element, handle, array.offset(), array.byteSize());
                    return 0;
                });
                array.span.clear();
            } finally {
                one.release();
            }
        }
    }

    private static <A> DeviceArray<A> arrayOfOne(DeviceArray<A> like, Object value) {
        Object elements = Array.newInstance(like.layout().type(), 1);
        Array.set(elements, 0, value);
        return like.device().upload(like.type(), like.type().cast(elements));
    }

    /** The structs of some consecutive records. */
    private static final class Block {
        private final Layout layout;
        private final int count;
        private final int perPiece;
        private final byte[] bytes;
        private boolean isReusable = true;

        /** Makes room for as many of {@code wanted} records as one block takes. */
        Block(Layout layout, int wanted) {
            this.layout = layout;
            this.count = Math.min(wanted, Math.max(1, BLOCK_BYTES / layout.size()));
            this.perPiece = Math.max(1, PIECE_BYTES / layout.size());
            WeakReference<byte[]> known = size() >= BYTES_PER_THREAD ? SPARE.getAndSet(null) : null;
            byte[] spare = known == null ? null : known.get();
            this.bytes = spare != null && spare.length >= size() ? spare : new byte[size()];
        }

        int size() {
            return count * layout.size();
        }

        void write(Object[] records, int from) {
            share(piece -> {
                writePiece(records, from, piece * perPiece, Math.min(count, (piece + 1) * perPiece));
                return () -> {};
            });
        }

        void read(Object[] records, int to) {
            share(piece -> {
                int start = piece * perPiece;
                Object[] made = readPiece(start, Math.min(perPiece, count - start));
                return () -> System.arraycopy(made, 0, records, to + start, made.length);
            });
        }

        void recycle() {
            if (isReusable && size() >= BYTES_PER_THREAD) {
                SPARE.set(new WeakReference<>(bytes));
            }
        }

        private void share(SharedLoop.Body body) {
            int threads = Math.max(1, Math.min(size() / BYTES_PER_THREAD, NativeHost.transferThreads()));
            isReusable = SharedLoop.run((count + perPiece - 1) / perPiece, threads, body);
        }

        private void writePiece(Object[] records, int from, int start, int end) {
            Codec codec = layout.codec();
            int size = layout.size();
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            // The padding must not carry what the array held before.
            Arrays.fill(bytes, start * size, end * size, (byte) 0);
            for (int i = start; i < end; i++) {
                Object record = records[from + i];
                if (record == null) {
                    throw new NullPointerException("Element " + (from + i) + " of the " + layout + "[] is null.");
                }
                codec.write(buffer, i * size, record);
            }
        }

        private Object[] readPiece(int start, int length) {
            Codec codec = layout.codec();
            int size = layout.size();
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            Object[] made = (Object[]) Array.newInstance(layout.type(), length);
            for (int i = 0; i < length; i++) {
                made[i] = codec.read(buffer, (start + i) * size);
            }
            return made;
        }
    }
}
