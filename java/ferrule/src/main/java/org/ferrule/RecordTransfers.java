package org.ferrule;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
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

    /** Drivers repeat only patterns of a few sizes, so one struct is copied, and then all that is filled so far. */
    static <A> void fill(CommandQueue queue, DeviceArray<A> array, Object value) {
        if (!array.layout().type().isInstance(value)) {
            throw new IllegalArgumentException(
                    array + " cannot be filled with a " + value.getClass().getTypeName() + ".");
        }
        try (DeviceArray<A> first = array.device().allocateUninitialized(array.type(), Math.min(1, array.length()))) {
            upload(first, new Object[] {value}, 0);
            first.copyTo(queue, array.slice(0, first.length()));
        }
        for (long filled = 1; filled < array.length(); filled *= 2) {
            long more = Math.min(filled, array.length() - filled);
            array.slice(0, more).copyTo(queue, array.slice(filled, filled + more));
        }
    }

    private static int pieceOf(int left, int size) {
        return Math.min(left, Math.max(1, PIECE_BYTES / size));
    }
}
