package org.ferrule;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.layout.Codec;

/** Copies between Java's records and the whole of a {@link DeviceArray} of structs, by way of byte arrays. */
final class RecordTransfers {
    private static final int PIECE_BYTES = 64 << 20;

    private RecordTransfers() {}

    /** Every record is written out before any is copied, so that a bad one leaves the device's array as it was. */
    static void upload(DeviceArray<?> array, Object[] records, int from) {
        Codec codec = array.layout().codec();
        int size = array.layout().size();
        int count = (int) array.length();
        List<byte[]> pieces = new ArrayList<>();
        for (int done = 0; done < count; ) {
            ByteBuffer piece = ByteBuffer.allocate(pieceOf(count - done, size) * size);
            for (int at = 0; at < piece.capacity(); at += size, done++) {
                Object record = records[from + done];
                if (record == null) {
                    throw new NullPointerException(
                            "Element " + (from + done) + " of the " + array.layout() + "[] is null.");
                }
                codec.write(piece, at, record);
            }
            pieces.add(piece.array());
        }
        DeviceArray<byte[]> bytes = array.as(byte[].class);
        long at = 0;
        for (byte[] piece : pieces) {
            bytes.upload(piece, 0, at, piece.length);
            at += piece.length;
        }
    }

    static void download(DeviceArray<?> array, Object[] records, int to) {
        Codec codec = array.layout().codec();
        int size = array.layout().size();
        int count = (int) array.length();
        DeviceArray<byte[]> bytes = array.as(byte[].class);
        ByteBuffer piece = ByteBuffer.allocate(pieceOf(count, size) * size);
        for (int done = 0; done < count; ) {
            int end = pieceOf(count - done, size) * size;
            bytes.download((long) done * size, piece.array(), 0, end);
            for (int at = 0; at < end; at += size, done++) {
                records[to + done] = codec.read(piece, at);
            }
        }
    }

    /** The record goes into an array of its own, which no other work holds up. The device repeats it from there. */
    static <A> void fill(CommandQueue queue, DeviceArray<A> array, Object value) {
        if (!array.layout().type().isInstance(value)) {
            throw new IllegalArgumentException(
                    array + " cannot be filled with a " + value.getClass().getTypeName() + ".");
        }
        array.checkOpen();
        try (DeviceArray<A> one = array.device().allocateUninitialized(array.type(), 1)) {
            upload(one, new Object[] {value}, 0);
            long element = one.acquire();
            try {
                array.enqueue(queue, (stream, handle) -> {
                    NativeArray.repeat(stream, element, handle, array.offset(), array.byteSize());
                    return 0;
                });
            } finally {
                one.release();
            }
        }
    }

    private static int pieceOf(int left, int size) {
        return Math.min(left, Math.max(1, PIECE_BYTES / size));
    }
}
