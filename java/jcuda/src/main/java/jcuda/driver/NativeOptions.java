package jcuda.driver;

import static jcuda.driver.CUjit_option.*;

import java.util.LinkedHashMap;
import java.util.Map;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/** A copy of some options that the driver can keep, and write its logs and answers to. */
final class NativeOptions {
    private static final Map<Integer, Integer> SIZE_OF_LOG = Map.of(
            CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
            CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);

    private final JITOptions options;
    private final Map<Integer, @Nullable Object> given;
    private final Map<Integer, HostBuffer> arrays = new LinkedHashMap<>();
    private final HostBuffer keys;
    private final HostBuffer values;

    NativeOptions(@Nullable JITOptions options) {
        this.options = options == null ? new JITOptions() : options;
        given = new LinkedHashMap<>(this.options.values);
        // The driver is never told of more room than a log has.
        SIZE_OF_LOG.forEach((log, size) -> {
            int room = given.get(log) instanceof byte[] bytes ? bytes.length : 0;
            if (given.containsKey(log) || given.containsKey(size)) {
                given.put(
                        size, given.get(size) instanceof Integer stated && stated >= 0 ? Math.min(stated, room) : room);
            }
        });
        keys = HostAccess.get().collected((long) Integer.BYTES * count());
        values = HostAccess.get().collected((long) Long.BYTES * count());
        long index = 0;
        for (Map.Entry<Integer, @Nullable Object> option : given.entrySet()) {
            keys.putInt(Integer.BYTES * index, option.getKey());
            values.putLong(Long.BYTES * index++, bitsOf(option.getKey(), option.getValue()));
        }
    }

    int count() {
        return given.size();
    }

    long keys() {
        return keys.address();
    }

    long values() {
        return values.address();
    }

    /** Gives the options what the driver has written so far, and returns the status. */
    int answer(int status) {
        long at = 0;
        for (Map.Entry<Integer, @Nullable Object> option : given.entrySet()) {
            int key = option.getKey();
            HostBuffer array = arrays.get(key);
            if (array != null && option.getValue() instanceof byte[] bytes) {
                array.get(0, bytes);
            } else if (option.getValue() instanceof Float || key == CU_JIT_WALL_TIME) {
                options.putFloat(key, values.getFloat(at));
            } else if (options.values.get(key) instanceof Integer) {
                options.putInt(key, values.getInt(at));
            }
            at += Long.BYTES;
        }
        return status;
    }

    private long bitsOf(int key, @Nullable Object value) {
        if (value instanceof byte[] bytes) {
            HostBuffer array = HostAccess.get().collected(bytes.length + 1L);
            array.put(0, bytes);
            arrays.put(key, array);
            return array.address();
        }
        int bits = value instanceof Float real
                ? Float.floatToRawIntBits(real)
                : value instanceof Integer whole ? whole : 0;
        return Integer.toUnsignedLong(bits);
    }
}
