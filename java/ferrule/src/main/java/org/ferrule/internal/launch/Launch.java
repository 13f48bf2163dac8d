package org.ferrule.internal.launch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.ferrule.internal.host.ScratchMemory;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.jni.NativeProgram;
import org.ferrule.internal.layout.Codec;
import org.ferrule.internal.layout.Layout;
import org.jspecify.annotations.Nullable;

/**
 * The words of one launch, in native memory, where the engine reads them as they are. They are reused, so a launch
 * allocates nothing and crosses JNI once.
 *
 * <p>The grid takes nine words: its extent, its dimensions, three sides, three sides of a group or zeros, and whether it is cooperative. Each
 * argument takes four: its sort times 8 plus its {@link Element}, a value or an array's key, an offset and a size.
 *
 * <p>An array within a list or a record is an <em>inner</em> argument. It comes before the argument that holds it, and its first
 * word also names an inner slot of the kernel, by which the engine checks it.
 */
public final class Launch {
    private static final int GRID_WORDS = 9;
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
    private static final int UNTYPED = 64;
    private static final int NULL = 72;
    private static final int VECTOR = 80;
    private static final int TABLE = 88;
    private static final int TAGS = 128;

    private static final int LARGEST_VECTOR = 16 * Long.BYTES;
    /** The usual limit of all of a kernel's parameters. */
    private static final int USUAL_STRUCT_BYTES = 4096;

    /** The instances for reuse, by thread id. A ThreadLocal would allocate one for every virtual thread. */
    private static final @Nullable Launch[] SHARED = new Launch[256];

    private final AtomicBoolean inUse = new AtomicBoolean(true);
    private LongBuffer words;
    private long address;
    private int capacity;
    /** What the grid's words were last written from. */
    private @Nullable Object grid;

    private int arguments;
    private int locals;
    private int inners;
    /** What the next argument's first word gets besides its tag. */
    private long innerBits;
    /** What was made for this launch alone, such as the table of a list's addresses. */
    private @Nullable List<Runnable> releases;

    private @Nullable String other;
    /** Holds the records and vectors that are passed by value. It is made for the first one. */
    private @Nullable ScratchMemory structs;

    /** The arrays and images among the arguments, and those that the kernel may write. They are listed only on request. */
    private final List<Object> objects = new ArrayList<>();

    private final List<Object> written = new ArrayList<>();
    private boolean listsObjects;

    private Launch(int capacity) {
        this.words = LongBuffer.allocate(0);
        reserve(capacity);
    }

    /** Returns an empty launch, which {@link #end} must give back. */
    @SuppressWarnings("deprecation") // Its successor came with Java 19.
    public static Launch begin() {
        int slot = (int) Thread.currentThread().getId() & (SHARED.length - 1);
        Launch launch = SHARED[slot];
        if (launch == null || !launch.inUse.compareAndSet(false, true)) {
            // Another thread may see it without a fence, since it reads only a final field until this one has ended it.
            launch = new Launch(USUAL_ARGUMENTS);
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

    public void grid(
            int extent,
            int dimensions,
            long x,
            long y,
            long z,
            int groupX,
            int groupY,
            int groupZ,
            boolean isCooperative) {
        put(0, extent, dimensions, x, y);
        put(4, z, groupX, groupY, groupZ);
        words.put(8, isCooperative ? 1 : 0);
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
    public void addRecord(Layout layout, Record record, Codec.@Nullable Addresses addresses) {
        ScratchMemory memory = scratch();
        long at = memory.take(layout.size());
        boolean isInBlock = memory.holds(at, layout.size());
        ByteBuffer bytes = isInBlock ? memory.block() : NativeHost.window(at, layout.size());
        int index = isInBlock ? memory.indexOf(at) : 0;
        if (addresses == null) {
            layout.codec().write(bytes, index, record);
        } else {
            layout.codec().write(bytes, index, record, addresses);
        }
        add(RECORD, at, 0, layout.size());
    }

    public void addRecords(int alignment, long key, long offset, long bytes) {
        add(RECORDS | Integer.numberOfTrailingZeros(alignment), key, offset, bytes);
    }

    public void addUntyped(long key, long offset, long bytes) {
        add(UNTYPED, key, offset, bytes);
    }

    public void addNull() {
        add(NULL, 0, 0, 0);
    }

    /** Adds a Java array as a vector. One that is longer than any vector is left for the engine to refuse. */
    public void addVector(Element element, Object array, int length) {
        long bytes = element.bytes(length);
        long at = bytes == 0 || bytes > LARGEST_VECTOR ? 0 : scratch().take(bytes);
        if (at != 0) {
            NativeHost.copyArray(at, bytes, true, array, element.code(), 0);
        }
        add(VECTOR | element.code(), at, 0, bytes);
    }

    public void addTable(long key, long bytes) {
        add(TABLE, key, 0, bytes);
    }

    /** Makes the next argument an inner one. */
    public void nextIsInner(int slot) {
        innerBits = (slot + 1L) * TAGS;
    }

    /** Has {@link #end} run a step, unless {@link #keepAll} is called first. */
    public void releaseAtEnd(Runnable release) {
        if (releases == null) {
            releases = new ArrayList<>();
        }
        releases.add(release);
    }

    /** Leaves what was made for this launch to the garbage collector, since a prepared launch or a graph now uses it. */
    public void keepAll() {
        releases = null;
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
        listsObjects = true;
    }

    public boolean listsObjects() {
        return listsObjects;
    }

    public void note(Object argument, boolean isWritten) {
        objects.add(argument);
        if (isWritten) {
            written.add(argument);
        }
    }

    /** The list is valid until {@link #end}. */
    public List<Object> objects() {
        return objects;
    }

    /** The list is valid until {@link #end}. */
    public List<Object> written() {
        return written;
    }

    /** Returns how many arguments there are so far, without the inner ones. */
    public int count() {
        return arguments - inners;
    }

    /** Returns the index that the last argument has in the engine. */
    public int lastIndex() {
        return arguments - 1;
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

    public void addTo(long sequence, long kernel) {
        NativeProgram.addToSequence(sequence, kernel, address, arguments);
    }

    public long prepare(long kernel) {
        return NativeProgram.prepare(kernel, address, arguments, other);
    }

    public void end() {
        List<Runnable> due = releases;
        releases = null;
        arguments = 0;
        inners = 0;
        innerBits = 0;
        locals = 0;
        other = null;
        if (listsObjects) {
            listsObjects = false;
            objects.clear();
            written.clear();
        }
        if (structs != null) {
            structs.reset();
        }
        inUse.setRelease(false);
        if (due != null) {
            due.forEach(Runnable::run);
        }
    }

    private void add(int tag, long value, long offset, long bytes) {
        if (arguments == capacity) {
            reserve(2 * capacity);
        }
        put(GRID_WORDS + arguments++ * ARGUMENT_WORDS, tag | innerBits, value, offset, bytes);
        if (innerBits != 0) {
            innerBits = 0;
            inners++;
        }
    }

    private void reserve(int room) {
        ByteBuffer bytes = ByteBuffer.allocateDirect((GRID_WORDS + room * ARGUMENT_WORDS) * Long.BYTES);
        words = bytes.order(ByteOrder.nativeOrder()).asLongBuffer().put(words).clear();
        address = NativeHost.addressOf(bytes);
        capacity = room;
    }

    private ScratchMemory scratch() {
        if (structs == null) {
            structs = new ScratchMemory(USUAL_STRUCT_BYTES);
        }
        return structs;
    }

    private void put(int at, long first, long second, long third, long fourth) {
        words.put(at, first).put(at + 1, second).put(at + 2, third).put(at + 3, fourth);
    }
}
