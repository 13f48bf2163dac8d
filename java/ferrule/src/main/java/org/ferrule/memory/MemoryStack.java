package org.ferrule.memory;

import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.host.HostMemory;
import org.ferrule.internal.life.PerThread;
import org.jspecify.annotations.Nullable;

/**
 * Short-lived native memory for the arguments of C calls, taken from a block that each thread has.
 *
 * <pre>{@code
 * try (MemoryStack stack = MemoryStack.stackPush()) {
 *     CUexecAffinityParam affinity = CUexecAffinityParam.calloc(stack);
 * }
 * }</pre>
 *
 * <p>An instance is one frame, and belongs to the thread that pushed it. What was taken from it throws once it is
 * closed.
 */
public final class MemoryStack implements AutoCloseable {
    private static final int BLOCK_SIZE = 64 << 10;
    /** The alignment of every allocation of host memory. */
    private static final int LARGEST_ALIGNMENT = 128;

    private static final class Block {
        final HostBuffer memory = HostAccess.get().collected(BLOCK_SIZE);
        long used;

        Block() {
            HostAccess.get().memoryOf(memory).markReused();
        }
    }

    private static final PerThread<Block> BLOCKS = new PerThread<>(Block::new);
    /** The innermost open frame. It keeps the block, even for a program that has kept only addresses in it. */
    private static final ThreadLocal<@Nullable MemoryStack> TOP = new ThreadLocal<>();

    private final Block block = BLOCKS.get();
    private final Thread thread = Thread.currentThread();
    private final @Nullable MemoryStack below = TOP.get();
    private final long start = block.used;
    private final HostBuffer frame = block.memory.slice(0, BLOCK_SIZE);
    private final List<HostBuffer> overflow = new ArrayList<>(0);
    private boolean closed;

    private MemoryStack() {}

    /** Begins a frame on this thread's stack. */
    public static MemoryStack stackPush() {
        MemoryStack stack = new MemoryStack();
        TOP.set(stack);
        return stack;
    }

    /** Takes {@code size} bytes, aligned to 8, with whatever they held before. */
    public HostBuffer malloc(long size) {
        return malloc(Long.BYTES, size);
    }

    /** Takes {@code size} bytes, with whatever they held before. The alignment is a power of two up to 128. */
    public HostBuffer malloc(int alignment, long size) {
        checkThread();
        if (TOP.get() != this) {
            throw new IllegalStateException(
                    closed ? "This MemoryStack is closed." : "This MemoryStack has another frame open above it.");
        }
        if (Integer.bitCount(alignment) != 1 || alignment < 0 || alignment > LARGEST_ALIGNMENT) {
            throw new IllegalArgumentException("An alignment is a power of two up to 128, not " + alignment + ".");
        }
        long from = (block.used + alignment - 1) & -alignment;
        if (HostMemory.checkSize(size) > BLOCK_SIZE - from) {
            HostBuffer large = HostAccess.get().collected(size);
            overflow.add(large);
            return large;
        }
        block.used = from + size;
        return frame.slice(from, from + size);
    }

    /** Takes {@code size} zeroed bytes, aligned to 8. */
    public HostBuffer calloc(long size) {
        return calloc(Long.BYTES, size);
    }

    /** Takes {@code size} zeroed bytes. The alignment is a power of two up to 128. */
    public HostBuffer calloc(int alignment, long size) {
        int overflowed = overflow.size();
        HostBuffer buffer = malloc(alignment, size);
        // What did not fit the block is new, and so zeroed already.
        for (long at = 0; at < size && overflow.size() == overflowed; at++) {
            buffer.putByte(at, (byte) 0);
        }
        return buffer;
    }

    /** Ends this frame, and any that are still open above it. Closing twice does nothing. */
    @Override
    public void close() {
        checkThread();
        for (MemoryStack top = TOP.get(); !closed && top != null; top = top.below) {
            top.closed = true;
            HostAccess.get().notesIn(block.memory.slice(top.start, block.used)).clear();
            top.frame.close();
            top.overflow.forEach(HostBuffer::close);
            TOP.set(top.below);
            block.used = top.start;
        }
    }

    private void checkThread() {
        if (Thread.currentThread() != thread) {
            throw new IllegalStateException("This MemoryStack belongs to the thread " + thread.getName() + ".");
        }
    }
}
