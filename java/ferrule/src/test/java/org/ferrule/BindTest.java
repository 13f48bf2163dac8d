package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.RandomAccess;
import java.util.Set;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

@SuppressWarnings("UnusedMethod") // Those that are refused are never called.
class BindTest {
    interface Common {
        void scale(Grid grid, float factor, DeviceArray<float[]> x, DeviceArray<?> y, long n);

        @KernelName("add")
        void increase(CommandQueue queue, Grid grid, DeviceArray<int[]> values, int amount);

        default int[] increased(DeviceArray<int[]> values, int... amounts) {
            Arrays.stream(amounts)
                    .forEach(it -> increase(values.device().queue(), Grid.exactly(values.length()), values, it));
            return values.download();
        }
    }

    @OnEveryDevice
    void methodsLaunchTheirKernels(Device device) {
        Program program = Kernels.common(device);
        assertLaunches(program, program.bind(Common.class));
    }

    @OnEveryDevice
    void theMethodsOfAProxyLaunchTheirKernelsToo(Device device) {
        Program program = Kernels.common(device);
        assertLaunches(program, Binding.of(program, Common.class, false));
    }

    private static void assertLaunches(Program program, Common common) {
        Device device = program.device();
        DeviceArray<float[]> x = device.upload(new float[] {1, 2});
        common.scale(Grid.covering(2), 3, x, x, 2);
        assertArrayEquals(new float[] {3, 6}, x.download());
        DeviceArray<int[]> values = device.upload(new int[] {1, 2});
        assertArrayEquals(new int[] {31, 32}, common.increased(values, 10, 20));
        assertRefused(() -> common.scale(Grid.covering(2), 3, x, values, 2), "argument 3 is a DeviceArray of int[]");
        assertRefused(() -> common.scale(Grid.covering(2), 3, x, x, 1L << 40), "the long 1099511627776");
        assertEquals("Common bound to " + program, common.toString());
        assertEquals(Set.of(common), Set.of(common));
        program.close();
        assertClosed(() -> common.scale(Grid.covering(2), 3, x, x, 2), "Kernel scale");
    }

    interface Numbers {
        void put(Grid grid, DeviceArray<long[]> out, byte a, short b, char c, int d, long e, float f, Integer g);
    }

    interface SameNumbers {
        void put(Grid grid, DeviceArray<long[]> out, byte a, short b, char c, int d, long e, float f, Integer g);
    }

    @OnEveryDevice
    void eachPrimitiveArrivesAsItDoesThroughLaunch(Device device) {
        interface Both extends Numbers, SameNumbers {}
        Program program = Kernels.compile(device, """
                KERNEL put(GLOBAL LONG* out, signed char a, short b, unsigned short c, int d, LONG e, float f, int g) {
                    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = (LONG) (4 * f); out[6] = g;
                }""");
        DeviceArray<long[]> out = device.allocate(long[].class, 7);
        Both bound = program.bind(Both.class);
        bound.put(Grid.exactly(1), out, (byte) -1, (short) -2, (char) 0xffff, -4, Long.MIN_VALUE, -1.5f, 7);
        assertArrayEquals(new long[] {-1, -2, 0xffff, -4, Long.MIN_VALUE, -6, 7}, out.download());
        assertRefused(
                () -> bound.put(Grid.exactly(1), out, (byte) 0, (short) 0, 'a', 0, 0, 0, null), "argument 8 is null");
        assertThrows(NullPointerException.class, () -> bound.put(null, out, (byte) 0, (short) 0, 'a', 0, 0, 0, 0));
        assertEquals(bound.getClass(), program.bind(Both.class).getClass());
        program.close();
        assertClosed(() -> bound.put(Grid.exactly(1), out, (byte) 0, (short) 0, 'a', 0, 0, 0, 0), "Kernel put");
    }

    /** The JDK's own packages are closed to Ferrule, as those of any named module can be. */
    @OnEveryDevice
    void anInterfaceInAClosedPackageIsBoundThroughAProxy(Device device) {
        RandomAccess bound = Kernels.common(device).bind(RandomAccess.class);
        assertTrue(Proxy.isProxyClass(bound.getClass()));
        assertContains(bound.toString(), "RandomAccess bound to Program");
    }

    @OnEveryDevice
    void everyMethodIsCheckedAtBind(Device device) {
        interface Unknown {
            void subtract(Grid grid);
        }
        interface WrongScalar {
            void add(Grid grid, DeviceArray<int[]> values, float amount);
        }
        interface WrongArray {
            void add(Grid grid, DeviceArray<float[]> values, int amount);
        }
        interface HostArray {
            void add(Grid grid, int[] values, int amount);
        }
        interface TooFew {
            void add(Grid grid, DeviceArray<int[]> values);
        }
        interface NoGrid {
            void add(DeviceArray<int[]> values, int amount);
        }
        Program program = Kernels.common(device);
        assertRefused(() -> program.bind(Unknown.class), "Unknown.subtract cannot be bound", "No kernel \"subtract\"");
        assertRefused(
                () -> program.bind(WrongScalar.class), "WrongScalar.add", "argument 2 is of the type float", "an int");
        assertRefused(() -> program.bind(WrongArray.class), "argument 1 is a DeviceArray of float[]");
        assertRefused(() -> program.bind(HostArray.class), "a Java int[]");
        assertRefused(() -> program.bind(TooFew.class), "takes 2 arguments, but got 1");
        assertRefused(() -> program.bind(NoGrid.class), "NoGrid.add must", "Grid");
        assertRefused(() -> program.bind(String.class), "takes an interface");
    }

    @OnEveryDevice
    void recordsAreCheckedAtBind(Device device) {
        record Range(int from, int to) {}
        record Reversed(int to, int from) {}
        interface Right {
            void put(Grid grid, DeviceArray<Range[]> out, Range range);
        }
        interface Wrong {
            void put(Grid grid, DeviceArray<Reversed[]> out, Range range);
        }
        Program program = device.compile(Kernels.source("KERNEL put(GLOBAL Range* out, Range range) { *out = range; }")
                .declare(Range.class));
        assertRefused(() -> program.bind(Wrong.class), "Wrong.put", "Reversed.to is at byte 0");
        DeviceArray<Range[]> out = device.allocate(Range[].class, 1);
        program.bind(Right.class).put(Grid.exactly(1), out, new Range(3, 4));
        assertEquals(new Range(3, 4), out.download()[0]);
    }
}
