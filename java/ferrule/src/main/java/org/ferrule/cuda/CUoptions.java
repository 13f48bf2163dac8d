package org.ferrule.cuda;

import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Members;
import org.ferrule.internal.call.Pointer;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Options for compiling, linking or loading, in place of C's count, array of names and array of values. The names are
 * those of {@link CUjit_option}, or of {@link CUlibraryOption} where a function takes those.
 *
 * <pre>{@code
 * CUoptions options = new CUoptions().set(CU_JIT_OPTIMIZATION_LEVEL, 3).set(CU_JIT_ERROR_LOG_BUFFER, log);
 * }</pre>
 *
 * <p>An instance is for one thread at a time.
 */
public final class CUoptions {
    private static final int CAPACITY = 64;
    /** Where the names begin, after the values. Both are native, since a link keeps them and writes into the values. */
    private static final int NAMES = CAPACITY * Long.BYTES;

    private final HostBuffer memory = HostAccess.get().collected(NAMES + CAPACITY * Integer.BYTES);
    private final @Nullable HostBuffer[] buffers = new HostBuffer[CAPACITY];
    private int count;

    /** Makes an empty list. */
    public CUoptions() {}

    /** Sets an option whose value is a number. */
    public CUoptions set(int option, long value) {
        int index = add(option);
        buffers[index] = null;
        memory.putLong((long) index * Long.BYTES, value);
        return this;
    }

    /** Sets an option whose value is a pointer. For a log, each call also sets the option that gives its size. */
    public CUoptions set(int option, HostBuffer buffer) {
        buffer.address();
        int index = add(option);
        buffers[index] = buffer;
        Pointer pointer = new Pointer("option " + option, index * Long.BYTES, true, true, struct -> 0);
        Members.point(memory, 0, pointer, buffer);
        return this;
    }

    /** Returns an option's value, which the driver may have changed. */
    public long getLong(int option) {
        return memory.getLong((long) indexOf(option) * Long.BYTES);
    }

    /** Returns the value of an option that the driver writes a float into, as it does for {@code CU_JIT_WALL_TIME}. */
    public float getFloat(int option) {
        return Float.intBitsToFloat((int) getLong(option));
    }

    /** Returns the text in the buffer that an option was set to, such as a log. */
    public String getString(int option) {
        HostBuffer buffer = buffers[indexOf(option)];
        if (buffer == null) {
            throw new IllegalArgumentException("The option " + option + " is a number, not a buffer.");
        }
        return Members.text(buffer);
    }

    static int jitCount(Call call, @Nullable CUoptions options) {
        if (options != null) {
            options.sizeLog(call, CUjit_option.CU_JIT_INFO_LOG_BUFFER, CUjit_option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES);
            options.sizeLog(
                    call, CUjit_option.CU_JIT_ERROR_LOG_BUFFER, CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
        }
        return options == null ? 0 : options.count;
    }

    static int libraryCount(Call call, @Nullable CUoptions options) {
        int preserved = CUlibraryOption.CU_LIBRARY_BINARY_IS_PRESERVED;
        if (options != null && options.find(preserved) >= 0 && options.getLong(preserved) != 0) {
            throw call.refuse("with CU_LIBRARY_BINARY_IS_PRESERVED the driver would use the code after the call, when"
                    + " its copy is gone. Leave the option out.");
        }
        return options == null ? 0 : options.count;
    }

    static long values(Call call, @Nullable CUoptions options, boolean kept) {
        if (options == null || options.count == 0) {
            return 0;
        }
        call.buffer("options", options.memory, 0, true, kept);
        return call.withTargets("options", options.memory, kept);
    }

    /** Returns what to add to the message of a failure. */
    static String errorLog(@Nullable CUoptions options) {
        int log = CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
        return options == null || options.find(log) < 0 ? "" : options.getString(log);
    }

    static long names(@Nullable CUoptions options) {
        return options == null || options.count == 0 ? 0 : options.memory.address() + NAMES;
    }

    /** The driver replaces the size by the length of what it wrote, so it is set anew for each call. */
    private void sizeLog(Call call, int log, int size) {
        if (find(log) >= 0) {
            HostBuffer buffer = buffers[find(log)];
            if (buffer == null) {
                throw call.refuse(CUjit_option.stringFor(log) + " takes a HostBuffer, not a number.");
            }
            set(size, Math.min(buffer.size(), Integer.MAX_VALUE));
        }
    }

    private int find(int option) {
        int index = count - 1;
        while (index >= 0 && memory.getInt(NAMES + (long) index * Integer.BYTES) != option) {
            index--;
        }
        return index;
    }

    private int indexOf(int option) {
        if (find(option) < 0) {
            throw new IllegalArgumentException("The option " + option + " has not been set.");
        }
        return find(option);
    }

    private int add(int option) {
        if (find(option) < 0) {
            if (count == CAPACITY) {
                throw new IllegalArgumentException("There cannot be more than " + CAPACITY + " options.");
            }
            memory.putInt(NAMES + (long) count++ * Integer.BYTES, option);
        }
        return find(option);
    }
}
