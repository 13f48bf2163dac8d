package org.ferrule.internal.launch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.ferrule.internal.host.ScratchMemory;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.jni.NativeProgram;
import org.ferrule.internal.layout.Layout;
import org.jspecify.annotations.Nullable;

/**
 * The words of one launch, in native memory, where the engine reads them as they are. They are reused, so a launch
 * allocates nothing and crosses JNI once.
 *
 * <p>The grid takes eight words: its extent, its dimensions, three sides, and three sides of a group or zeros. Each
 * argument takes four: its sort times 8 plus its {@link Element}, a value or an array's key, an offset and a size.
 */
public final class Launch {
    private static final int GRID_WORDS = 8;
    private static final int ARGUMENT_WORDS = 4;
    private static final int USUAL_ARGUMENTS = 32;

    private static final int SCALAR = 0;
    private static final int ARRAY = 8;
    private static final int LOCAL = 16;
    private static final int OTHER = 24;
    private static final int RECORD = 32;
    private static final int RECORDS = 40;
    private static final int LOCAL_RECORDS = 48;
    private static final int IMAGE = 56;
    private static final int TEXTURE = 57;
    private static final int SAMPLER = 58;

    /** The usual limit of all of a kernel's parameters. */
    private static final int USUAL_STRUCT_BYTES = 4096;

    /** The instances for reuse, by thread id. A ThreadLocal would allocate one for every virtual thread. */
    private static final @Nullable Launch[] SHARED = new Launch[256];

    private final AtomicBoolean inUse = new AtomicBoolean(true);
    private final LongBuffer words;
    private final long address;
    private final int capacity;
    /** What the grid's words were last written from. */
    private @Nullable Object grid;

    private int arguments;
    private int locals;
    private @Nullable String other;
    /** Holds the records that are passed by value. It is made for the first one. */
    private @Nullable ScratchMemory structs;

    /** The arrays and images among the arguments. They are listed only if the launch may go into a graph. */
    private @Nullable List<Object> objects;

    private Launch(int capacity) {
        ByteBuffer bytes = ByteBuffer.allocateDirect((GRID_WORDS + capacity * ARGUMENT_WORDS) * Long.BYTES);
        this.words = bytes.order(ByteOrder.nativeOrder()).asLongBuffer();
        this.address = NativeHost.addressOf(bytes);
        this.capacity = capacity;
    }

    /** Returns an empty launch with room for {@code arguments} arguments, which {@link #end} must give back. */
    @SuppressWarnings("deprecation") // Its successor came with Java 19.
    public static Launch begin(int arguments) {
        int slot = (int) Thread.currentThread().getId() & (SHARED.length - 1);
        Launch launch = SHARED[slot];
        if (launch == null || launch.capacity < arguments || !launch.inUse.compareAndSet(false, true)) {
            // Its fields are final or zero, so another thread may see it without a fence.
            launch = new Launch(Math.max(arguments, USUAL_ARGUMENTS));
            SHARED[slot] = launch;
        }
        return launch;
    }

    /** Returns whether the words hold this grid already. If not, the caller must write it. */
    @SuppressWarnings("ReferenceEquality") // A grid never changes, so the same object has the same words.
    public boolean hasGrid(Object wanted) {
        if (grid == wanted) {
            return true;
        }
        grid = wanted;
        return false;
    }

    public void grid(int extent, int dimensions, long x, long y, long z, int groupX, int groupY, int groupZ) {
        put(0, extent, dimensions, x, y);
        put(4, z, groupX, groupY, groupZ);
    }

    public void addScalar(Element element, long bits) {
        add(SCALAR | element.code(), bits, 0, 0);
    }

    public void addArray(Element element, long key, long offset, long bytes) {
        add(ARRAY | element.code(), key, offset, bytes);
    }

    public void addLocal(Element element, long bytes) {
        locals++;
        add(LOCAL | element.code(), 0, 0, bytes);
    }

    /** The engine trusts that this, and the two that follow, have been checked for their parameter. */
    public void addRecord(Layout layout, Record record) {
        if (structs == null) {
            structs = new ScratchMemory(USUAL_STRUCT_BYTES);
        }
        long at = structs.take(layout.size());
        if (structs.holds(at, layout.size())) {
            layout.codec().write(structs.block(), structs.indexOf(at), record);
        } else {
            layout.codec().write(NativeHost.window(at, layout.size()), 0, record);
        }
        add(RECORD, at, 0, layout.size());
    }

    public void addRecords(long key, long offset, long bytes) {
        add(RECORDS, key, offset, bytes);
    }

    public void addLocalRecords(long bytes) {
        locals++;
        add(LOCAL_RECORDS, 0, 0, bytes);
    }

    /** Only for {@link #checkTypes}. */
    public void addAnyRecord(Layout layout) {
        add(RECORD, 0, 0, layout.size());
    }

    public void addImage(boolean asTexture, long key, long handle, int dimensions, int access) {
        add(asTexture ? TEXTURE : IMAGE, key, handle, dimensions * 4L + access);
    }

    public void addSampler(long handle) {
        add(SAMPLER, 0, handle, 0);
    }

    /** Adds an argument that no kernel takes, so that the engine refuses it in its usual words. */
    public void addOther(@Nullable Class<?> type) {
        add(OTHER, 0, 0, 0);
        if (other == null) {
            other = type == null ? "null" : "a Java " + type.getTypeName();
        }
    }

    /** Has the objects that are passed to {@link #note} listed, until {@link #end}. */
    public void listObjects() {
        objects = new ArrayList<>();
    }

    public void note(Object argument) {
        if (objects != null) {
            objects.add(argument);
        }
    }

    public List<Object> objects() {
        return Objects.requireNonNull(objects);
    }

    /** Returns how many arguments there are so far. */
    public int count() {
        return arguments;
    }

    /** Returns how many of them are local memory. */
    public int locals() {
        return locals;
    }

    /** Refuses arguments of types that no launch of the kernel would take. */
    public void checkTypes(long kernel) {
        NativeProgram.checkTypes(kernel, address, arguments, other);
    }

    /** A queue of 0 is the default one. */
    public void run(long kernel, long queue) {
        NativeProgram.launch(kernel, queue, address, arguments, other);
    }

    public long prepare(long kernel) {
        return NativeProgram.prepare(kernel, address, arguments, other);
    }

    public void end() {
        arguments = 0;
        locals = 0;
        other = null;
        objects = null;
        if (structs != null) {
            structs.reset();
        }
        inUse.setRelease(false);
    }

    private void add(int tag, long value, long offset, long bytes) {
        put(GRID_WORDS + arguments++ * ARGUMENT_WORDS, tag, value, offset, bytes);
    }

    private void put(int at, long first, long second, long third, long fourth) {
        words.put(at, first).put(at + 1, second).put(at + 2, third).put(at + 3, fourth);
    }
}
