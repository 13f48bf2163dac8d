package org.ferrule.internal.host;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.jni.NativeHost;

/**
 * The native memory for the arguments of one launch or one C call, which is reused for the next.
 *
 * <p>Small values come from one block, and cost no allocation and no native call. What does not fit is allocated, and
 * freed by {@link #reset}. One thread uses an instance at a time.
 */
public class ScratchMemory {
    private static final int ALIGNMENT = 16;

    private final ByteBuffer block;
    private final long base;
    private final int size;
    /** The handles of what did not fit the block. */
    private final List<Long> large = new ArrayList<>(0);

    private int used;

    /** {@code size} is that of the block, and a multiple of 16. */
    public ScratchMemory(int size) {
        this.block = ByteBuffer.allocateDirect(size + ALIGNMENT)
                .alignedSlice(ALIGNMENT)
                .order(ByteOrder.nativeOrder());
        this.base = NativeHost.addressOf(block);
        this.size = size;
    }

    /** Takes zeroed memory of at least 16 bytes, and returns its address. {@code bytes} is not negative. */
    public final long take(long bytes) {
        if (bytes > size - ALIGNMENT - used) {
            long handle = NativeHost.allocate(Math.max(bytes, ALIGNMENT));
            large.add(handle);
            return NativeHost.address(handle);
        }
        int start = used;
        do {
            block.putLong(used, 0).putLong(used + Long.BYTES, 0);
            used += ALIGNMENT;
        } while (used < start + bytes);
        return base + start;
    }

    /** Returns whether a range lies in the {@link #block}. */
    public final boolean holds(long address, long bytes) {
        return address >= base && address - base <= size - bytes;
    }

    public final ByteBuffer block() {
        return block;
    }

    /** Returns where an address is in the {@link #block}. */
    public final int indexOf(long address) {
        return (int) (address - base);
    }

    /** Ends the life of all that has been taken. */
    public final void reset() {
        used = 0;
        if (!large.isEmpty()) {
            large.forEach(NativeHost::free);
            large.clear();
        }
    }
}
