package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ferrule.Device;
import org.ferrule.Source;
import org.ferrule.error.UnavailableException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.MemoryStack;
import org.ferrule.opencl.CL;
import org.ferrule.testing.CApi;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;

/** Since JDK 24, a JVM can be told to deny native access to code that was not granted it. */
class NativeAccessTest {
    private static final String FLAG = "--enable-native-access=ALL-UNNAMED";

    @Test
    void everyEntryPointNamesTheMissingFlag() throws Exception {
        Jvm jvm = Jvm.running(Denied.class).withJdk(25).withoutNativeAccess().option("--illegal-native-access=deny");
        assertEquals("[]", jvm.output());
    }

    static final class Denied {
        public static void main(String[] args) throws Exception {
            for (int attempt = 0; attempt < 2; attempt++) {
                assertFails(UnavailableException.class, Device::list, FLAG);
                assertFails(UnavailableException.class, Device::best, FLAG);
                assertFails(UnavailableException.class, () -> HostBuffer.allocate(1), FLAG);
                assertFails(UnavailableException.class, MemoryStack::stackPush, FLAG);
                assertFails(UnavailableException.class, CL::clGetPlatformIDs, FLAG);
            }
            List<Class<?>> classes = new ArrayList<>(CApi.allClasses());
            classes.addAll(CApi.classesOf(Source.class));
            classes.addAll(CApi.classesOf(HostBuffer.class));
            System.out.println(classes.stream()
                    .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                    .filter(it -> Modifier.isStatic(it.getModifiers()) && Modifier.isPublic(it.getModifiers()))
                    .filter(Denied::failsOtherwise)
                    .limit(10)
                    .toList());
        }

        /** Zeros and nulls may be refused first, and some methods need no native code. None may throw an Error. */
        static boolean failsOtherwise(Method method) {
            try {
                method.invoke(
                        null,
                        Arrays.stream(method.getParameterTypes())
                                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                                .toArray());
                return false;
            } catch (InvocationTargetException e) {
                return e.getCause() instanceof UnavailableException it
                        ? !it.getMessage().contains(FLAG)
                        : e.getCause() instanceof Error;
            } catch (IllegalAccessException e) {
                throw new LinkageError(method.toString(), e);
            }
        }
    }
}
