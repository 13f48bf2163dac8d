package org.ferrule.cuda.nccl;

import static org.ferrule.cuda.nccl.ncclDataType_t.*;

import java.nio.charset.StandardCharsets;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Scratch;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/** What the checked forms of {@link NCCL} need beyond the common checks. */
final class Communicators {
    /** The release of NCCL whose structs Java has, as {@code NCCL_VERSION_CODE} spells it. */
    private static final int STRUCT_VERSION = 23007;

    private static final int SIM_INFO_MAGIC = 0x74685283;

    /** NCCL counts the open groups of each of the system's threads. */
    private static final ThreadLocal<Integer> OPEN_GROUPS = ThreadLocal.withInitial(() -> 0);

    private Communicators() {}

    static ncclConfig_t newConfig() {
        ncclConfig_t config = ncclConfig_t.create();
        HostBuffer memory = HostAccess.get().bufferOf(config);
        // After the header, each member but the two names is an int.
        for (int at = ncclConfig_t.BLOCKING; at < ncclConfig_t.SIZEOF; at += Integer.BYTES) {
            memory.putInt(at, NCCL.NCCL_CONFIG_UNDEF_INT);
        }
        return config.size(ncclConfig_t.SIZEOF)
                .magic(NCCL.NCCL_API_MAGIC)
                .version(STRUCT_VERSION)
                .netName(0)
                .commName(0);
    }

    static ncclSimInfo_t newSimInfo() {
        return ncclSimInfo_t
                .create()
                .size(ncclSimInfo_t.SIZEOF)
                .magic(SIM_INFO_MAGIC)
                .version(STRUCT_VERSION)
                .estimatedTime(-1);
    }

    /** Returns the address of a configuration. A checked form would take {@code ncclInProgress} for a failure. */
    static long blocking(Call call, @Nullable ncclConfig_t config) {
        if (config != null && config.blocking() == 0) {
            throw call.refuse("config.blocking is 0, so the call could go on after it has returned. Use n"
                    + call.function() + ", or begin with NCCL_CONFIG_INITIALIZER().");
        }
        return call.struct(config, true);
    }

    static void enterGroup() {
        OPEN_GROUPS.set(OPEN_GROUPS.get() + 1);
    }

    static void leaveGroup() {
        OPEN_GROUPS.set(Math.max(OPEN_GROUPS.get() - 1, 0));
    }

    /** Within a group, some functions write their result at its end, when a checked form has no place for it any more. */
    static void refuseInGroup(Call call) {
        if (OPEN_GROUPS.get() > 0) {
            throw new IllegalStateException(
                    call.function() + " has its result only at ncclGroupEnd. Call it outside the" + " group, or use n"
                            + call.function() + ".");
        }
    }

    static long scalar(Call call, HostBuffer scalar, int type, int residence) {
        requireResidence(call, residence, ncclScalarResidence_t.ncclScalarHostImmediate);
        int bytes = switch (type) {
            case ncclInt8, ncclUint8, ncclFloat8e4m3, ncclFloat8e5m2 -> Byte.BYTES;
            case ncclFloat16, ncclBfloat16 -> Short.BYTES;
            case ncclInt32, ncclUint32, ncclFloat32 -> Integer.BYTES;
            case ncclInt64, ncclUint64, ncclFloat64 -> Long.BYTES;
            default -> throw call.refuse(type + " is no ncclDataType_t.");
        };
        return call.buffer("scalar", scalar, bytes, false, false);
    }

    static long scalar(Call call, CUdeviceptr scalar, int unusedType, int residence) {
        requireResidence(call, residence, ncclScalarResidence_t.ncclScalarDevice);
        return scalar.address();
    }

    /** Returns a C string that lasts while it is reachable. */
    static @Nullable HostBuffer text(@Nullable String text) {
        if (text == null) {
            return null;
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        HostBuffer buffer = HostAccess.get().collected(bytes.length + 1L);
        buffer.put(0, bytes);
        return buffer;
    }

    /** Reads a table of C strings. */
    static String[] texts(Call call, long table, int count) {
        long[] addresses = call.filled(table, new long[count]);
        String[] texts = new String[count];
        for (int i = 0; i < count; i++) {
            texts[i] = Scratch.textAt(addresses[i]);
        }
        return texts;
    }

    private static void requireResidence(Call call, int residence, int actual) {
        if (residence != actual) {
            throw call.refuse("residence is " + ncclScalarResidence_t.stringFor(residence) + ", but this scalar needs "
                    + ncclScalarResidence_t.stringFor(actual) + ".");
        }
    }
}
