package org.ferrule.generated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.ferrule.cuda.CUctx_flags;
import org.ferrule.cuda.CUevent_flags;
import org.ferrule.cuda.CUresult;
import org.ferrule.memory.Struct;
import org.ferrule.opencl.CLDeviceType;
import org.ferrule.opencl.CLErrorCode;
import org.ferrule.opencl.CLMemFlags;
import org.ferrule.testing.CApi;
import org.junit.jupiter.api.Test;

class EveryConstantTest {
    @Test
    void eachClassNamesEachOfItsValues() throws Exception {
        List<Class<?>> groups = CApi.allClasses().stream()
                .filter(type -> type.getFields().length > 0 && !Struct.class.isAssignableFrom(type))
                .filter(type -> !CApi.LIBRARIES.contains(type))
                .toList();
        assertTrue(groups.size() > 200, groups::toString);
        for (Class<?> group : groups) {
            assertTrue(Modifier.isFinal(group.getModifiers()) && group.getConstructors().length == 0, group::toString);
            Method stringFor = group.getMethod("stringFor", group.getFields()[0].getType());
            for (Field constant : group.getFields()) {
                // An alias has the name of the first with its value, and a mask those of its bits.
                long named = 0;
                for (String name : stringFor.invoke(null, constant.get(null)).toString().split(" \\| ", -1)) {
                    named |= name.startsWith("0x") ? Long.decode(name) : group.getField(name).getLong(null);
                }
                assertEquals(constant.getLong(null), named, constant::toString);
            }
            int unknown = 1 << 30;
            if (Arrays.stream(group.getFields()).noneMatch(it -> valueOf(it) == unknown)) {
                assertEquals("INVALID " + group.getSimpleName() + ": " + unknown, stringFor.invoke(null, unknown));
            }
        }
    }

    @Test
    void flagsPrintTheirBitsAndEnumsDoNot() {
        assertEquals("CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR", CLMemFlags.stringFor(4 | 32));
        assertEquals("CL_MEM_READ_WRITE | 0x4000000000000000", CLMemFlags.stringFor(1 | 1L << 62));
        assertEquals("0", CLMemFlags.stringFor(0));
        assertEquals("CL_DEVICE_TYPE_ALL", CLDeviceType.stringFor(0xFFFFFFFFL));
        assertEquals("CU_EVENT_DEFAULT", CUevent_flags.stringFor(0));
        assertEquals("CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING", CUevent_flags.stringFor(3));
        assertEquals("CU_CTX_SCHED_BLOCKING_SYNC | CU_CTX_MAP_HOST", CUctx_flags.stringFor(12));
        assertEquals("CUDA_ERROR_NOT_INITIALIZED", CUresult.stringFor(3));
        assertEquals("CL_SUCCESS", CLErrorCode.stringFor(0));
        assertEquals("CL_PLATFORM_NOT_FOUND_KHR", CLErrorCode.stringFor(-1001));
    }

    private static long valueOf(Field constant) {
        try {
            return constant.getLong(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError(constant.toString(), e);
        }
    }
}
