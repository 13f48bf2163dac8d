package org.ferrule.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One launch on its way to the engine: its words in native memory, and the uses that it holds. These are reused, so a
 * launch allocates nothing and crosses JNI once.
 *
 * <p>The grid takes eight words: its extent, its dimensions, three sides, and three sides of a group or zeros. Each
 * argument takes four: its kind times 256 plus its {@link Element}, then what that kind needs.
 */
public final class Launch {
    private static final int GRID_WORDS = 8;
    private static final int ARGUMENT_WORDS = 4;
    private static final int USUAL_ARGUMENTS = 16;

    private static final int SCALAR = 0;
    private static final int ARRAY = 1 << 8;
    private static final int LOCAL = 2 << 8;
    private static final int OTHER = 3 << 8;

    /** Idle ones, by thread id. A ThreadLocal would make a new one for every virtual thread. */
    private static final int SLOTS = 64;
    /** Keeps the slots on cache lines of their own. */
    private static final int SLOT_STRIDE = 16;

    private static final AtomicReferenceArray<@Nullable Launch> IDLE = new AtomicReferenceArray<>(SLOTS * SLOT_STRIDE);

    private final int slot;
    private final ByteBuffer words;
    private final long address;
    /** Room for each argument, the kernel and the queue. */
    private final @Nullable Resource[] held;

    private int heldCount;
    private int arguments;
    private @Nullable String other;

    private Launch(int slot, int capacity) {
        this.slot = slot;
        this.words = ByteBuffer.allocateDirect((GRID_WORDS + capacity * ARGUMENT_WORDS) * Long.BYTES)
                .order(ByteOrder.nativeOrder());
        this.address = NativeHost.addressOf(words);
        this.held = new Resource[capacity + 2];
    }

    /** Returns an empty launch with room for so many arguments, which {@link #end} must give back. */
    @SuppressWarnings("deprecation") // Its successor came with Java 19.
    public static Launch begin(int arguments) {
        int slot = ((int) Thread.currentThread().getId() & (SLOTS - 1)) * SLOT_STRIDE;
        Launch idle = IDLE.getAndSet(slot, null);
        return idle != null && idle.held.length >= arguments + 2
                ? idle
                : new Launch(slot, Math.max(arguments, USUAL_ARGUMENTS));
    }

    /** Takes a use until {@link #end}, and returns the handle. */
    public long hold(Resource resource, Object owner) {
        long handle = resource.acquire(owner);
        held[heldCount++] = resource;
        return handle;
    }

    public void grid(int extent, int dimensions, long x, long y, long z, int groupX, int groupY, int groupZ) {
        put(0, extent, dimensions, x, y);
        put(4, z, groupX, groupY, groupZ);
    }

    public void addScalar(Element element, long bits) {
        add(SCALAR | element.code(), bits, 0, 0);
    }

    public void addArray(Element element, long handle, long offset, long bytes) {
        add(ARRAY | element.code(), handle, offset, bytes);
    }

    public void addLocal(Element element, long bytes) {
        add(LOCAL | element.code(), bytes, 0, 0);
    }

    /** Adds an argument that no kernel takes, so that the engine refuses it in its usual words. */
    public void addOther(@Nullable Object argument) {
        add(OTHER, 0, 0, 0);
        if (other == null) {
            other = argument == null ? "null" : "a Java " + argument.getClass().getTypeName();
        }
    }

    /** A queue of 0 is the default one. */
    public void run(long kernel, long queue) {
        NativeProgram.launch(kernel, queue, address, arguments, other);
    }

    public void end() {
        for (int i = 0; i < heldCount; i++) {
            Resource resource = held[i];
            held[i] = null;
            if (resource != null) {
                resource.release();
            }
        }
        heldCount = 0;
        arguments = 0;
        other = null;
        IDLE.setRelease(slot, this);
    }

    private void add(int kind, long first, long second, long third) {
        put(GRID_WORDS + arguments++ * ARGUMENT_WORDS, kind, first, second, third);
    }

    private void put(int word, long first, long second, long third, long fourth) {
        int at = word * Long.BYTES;
        words.putLong(at, first).putLong(at + 8, second).putLong(at + 16, third).putLong(at + 24, fourth);
    }
}
