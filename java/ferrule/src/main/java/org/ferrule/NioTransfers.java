package org.ferrule;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.ferrule.internal.host.Arenas;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.memory.HostBuffer;

/** Copies between a {@link DeviceArray} and the elements from an NIO buffer's position to its limit. */
final class NioTransfers {
    /** What the classes of buffers have in common, but no supertype for. */
    private record Kind<B extends Buffer, A>(
            Class<B> type,
            Class<A> arrayType,
            Function<B, ByteOrder> order,
            BiConsumer<B, A> get,
            BiConsumer<B, A> put) {

        /** The buffer is the caller's own duplicate. */
        void copy(DeviceArray<?> array, boolean upload, Buffer any) {
            B buffer = type.cast(any);
            if (array.type() != arrayType || array.length() != buffer.remaining()) {
                throw new IllegalArgumentException(array + " cannot be copied from or to a " + type.getSimpleName()
                        + " with " + buffer.remaining() + " elements remaining.");
            }
            if (buffer.hasArray()) {
                Transfers.withArray(array, upload, buffer.array(), buffer.arrayOffset() + buffer.position());
            } else if (!isNative(buffer)
                    || !Arenas.whileOpen(buffer, () -> copyInPlace(array, upload, buffer.slice()))) {
                copyThroughHeap(array, upload, buffer);
            }
        }

        /** Returns whether the buffer has bytes at an address, in the order that the device uses. */
        private boolean isNative(B buffer) {
            return buffer.isDirect()
                    && buffer.hasRemaining()
                    && (type == ByteBuffer.class || order.apply(buffer) == ByteOrder.nativeOrder());
        }

        private void copyThroughHeap(DeviceArray<?> array, boolean upload, B buffer) {
            if (upload) {
                A elements = newArray(buffer.remaining());
                get.accept(buffer, elements);
                Transfers.withArray(array, true, elements, 0);
            } else {
                put.accept(buffer, arrayType.cast(array.download()));
            }
        }

        private A newArray(int length) {
            return arrayType.cast(Array.newInstance(arrayType.getComponentType(), length));
        }
    }

    private static final List<Kind<?, ?>> KINDS = List.of(
            new Kind<>(ByteBuffer.class, byte[].class, ByteBuffer::order, ByteBuffer::get, ByteBuffer::put),
            new Kind<>(ShortBuffer.class, short[].class, ShortBuffer::order, ShortBuffer::get, ShortBuffer::put),
            new Kind<>(CharBuffer.class, char[].class, CharBuffer::order, CharBuffer::get, CharBuffer::put),
            new Kind<>(IntBuffer.class, int[].class, IntBuffer::order, IntBuffer::get, IntBuffer::put),
            new Kind<>(LongBuffer.class, long[].class, LongBuffer::order, LongBuffer::get, LongBuffer::put),
            new Kind<>(FloatBuffer.class, float[].class, FloatBuffer::order, FloatBuffer::get, FloatBuffer::put),
            new Kind<>(DoubleBuffer.class, double[].class, DoubleBuffer::order, DoubleBuffer::get, DoubleBuffer::put));

    private NioTransfers() {}

    static void copy(DeviceArray<?> array, boolean upload, Buffer buffer) {
        if (Objects.requireNonNull(buffer, "buffer").isReadOnly() && !upload) {
            throw new IllegalArgumentException(array + " cannot be copied into a buffer that is read-only.");
        }
        DeviceArray<?> elements = buffer instanceof ByteBuffer bytes ? asBytes(array, bytes.order()) : array;
        KINDS.stream()
                .filter(kind -> kind.type.isInstance(buffer))
                .forEach(kind -> kind.copy(elements, upload, buffer.duplicate()));
    }

    private static DeviceArray<?> asBytes(DeviceArray<?> array, ByteOrder order) {
        if (order != ByteOrder.nativeOrder() && array.layout().size() > 1) {
            throw new IllegalArgumentException(
                    "The ByteBuffer is " + order + ", unlike " + array
                            + ". Java marks every new buffer so, whatever its bytes are. If they are in the device's order, as in"
                            + " most files of numbers, call its order(ByteOrder.nativeOrder()), or copy with the FileChannel itself.");
        }
        return array.as(byte[].class);
    }

    private static void copyInPlace(DeviceArray<?> array, boolean upload, Buffer direct) {
        Transfers.withBuffer(array, upload, HostBuffer.at(NativeHost.addressOf(direct), array.byteSize()));
    }
}
