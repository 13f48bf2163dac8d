package org.ferrule.jvm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;

/** What HotSpot does through signals goes on working once a driver has started, compiled and run a kernel. */
class JvmHealthTest {
    private static final String HEALTHY = """
            ArithmeticException NullPointerException StackOverflowError collected
            the kernel gave 42
            ArithmeticException NullPointerException StackOverflowError collected""";

    @OnEveryDevice
    void onThisJdk(Device device) throws Exception {
        assertEquals(HEALTHY, jvm(device).output());
    }

    @OnEveryDevice
    void onJdk25(Device device) throws Exception {
        assertEquals(HEALTHY, jvm(device).withJdk(25).output());
    }

    private static Jvm jvm(Device device) {
        return Jvm.running(Main.class).on(device).variable("FERRULE_CACHE_SIZE", "0");
    }

    static final class Main {
        static volatile int zero;
        static volatile int[] nothing;
        static volatile long spins;

        public static void main(String[] args) throws InterruptedException {
            Thread spinner = new Thread(() -> {
                for (long count = 0; count >= 0; count++) {
                    spins = count;
                }
            });
            spinner.setDaemon(true);
            try (Device device = Device.best()) {
                spinner.start();
                exercise();
                DeviceArray<int[]> array = device.upload(new int[] {40});
                Kernels.common(device).kernel("add").launch(Grid.exactly(1), array, 2);
                System.out.println("the kernel gave " + array.download()[0]);
                exercise();
            }
        }

        static void exercise() throws InterruptedException {
            attempt(() -> System.out.print(7 / zero));
            attempt(() -> System.out.print(nothing.length));
            attempt(() -> System.out.print(descend()));
            for (int i = 0; i < 3; i++) {
                Thread.sleep(30);
                System.gc();
            }
            System.out.println("collected");
        }

        static int descend() {
            return zero == 0 ? descend() + 1 : 0;
        }

        static void attempt(Runnable work) {
            try {
                work.run();
            } catch (RuntimeException | StackOverflowError e) {
                System.out.print(e.getClass().getSimpleName() + " ");
            }
        }
    }
}
