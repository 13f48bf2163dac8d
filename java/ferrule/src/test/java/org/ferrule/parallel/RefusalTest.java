package org.ferrule.parallel;

import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.ferrule.Device;
import org.ferrule.error.CompileException;
import org.ferrule.testing.OnEveryDevice;

/** What a kernel cannot do is refused before anything runs, with the line and with advice. */
@SuppressWarnings({"ReferenceEquality", "BoxedPrimitiveEquality"})
class RefusalTest {
    record Point(int x, int y) {}

    record Link(int value, Link next) {}

    private static int total;
    private final int[] x = {1, 2, 3};
    private int count;

    @OnEveryDevice
    void recursionIsRefusedWithTheChainOfCalls(Device device) {
        int line = new Throwable().getStackTrace()[0].getLineNumber();
        String message =
                refusal(device, i -> x[i] = isEven(i) ? 1 : 0, "RefusalTest.isEven is called recursively", "as a loop");
        List<String> frames =
                message.lines().filter(it -> it.startsWith("    in ")).toList();
        assertEquals(3, frames.size(), message);
        assertContains(frames.get(0), "RefusalTest.isOdd(RefusalTest.java:");
        assertTrue(frames.get(2).matches(".*\\(RefusalTest.java:(" + (line + 1) + "|" + (line + 2) + ")\\)"), message);
        assertArrayEquals(new int[] {1, 2, 3}, x);
    }

    @OnEveryDevice
    void otherAllocationIsRefused(Device device) {
        refusal(
                device,
                i -> x[i] = new ArrayList<Integer>().size(),
                "cannot allocate a ArrayList",
                "records, boxes and arrays");
        refusal(device, i -> x[i] = new int[i].length, "constant length", "Make it on the host");
        refusal(device, i -> x[i] = new long[2000].length, "16000 bytes", "8192");
        refusal(device, i -> x[i] = x.clone()[0], "cannot call clone on an array");
        refusal(device, i -> x[i] = chain(i).value, "ever larger objects");
        refusal(device, i -> x[i] = handOn(i), "keeps an array", "before the loop");
    }

    @OnEveryDevice
    void stringsAreRefused(Device device) {
        String captured = "text" + count;
        refusal(device, i -> x[i] = ("item " + i).length(), "no strings");
        refusal(device, i -> x[i] = captured.length(), "no strings");
        refusal(device, i -> x[i] = "constant".charAt(i), "no strings");
    }

    @OnEveryDevice
    void locksAndCatchAreRefused(Device device) {
        refusal(device, this::locked, "no locks", "Work.atomicAdd");
        refusal(device, this::wholeMethodLocked, "wholeMethodLocked is synchronized");
        refusal(device, this::caught, "try, catch or finally", "Test the condition");
    }

    @OnEveryDevice
    void writesToFieldsAreRefused(Device device) {
        refusal(device, i -> count = i, "cannot write the field RefusalTest.count", "in an array");
        refusal(device, i -> total += i, "cannot write the field RefusalTest.total");
    }

    @OnEveryDevice
    void identityIsRefused(Device device) {
        Point origin = new Point(0, 0);
        refusal(device, i -> x[i] = new Point(i, i) == origin ? 1 : 0, "==", "Use equals");
        refusal(device, i -> x[i] = (Integer) i == (Integer) x[i] ? 1 : 0, "==", "Use equals");
    }

    @OnEveryDevice
    void callsWithoutAKnownTargetAreRefused(Device device) {
        IntUnaryOperator unknown = value -> value + 1;
        List<Integer> list = List.of(1, 2, 3);
        refusal(device, i -> x[i] = unknown.applyAsInt(i), "target of this call is not known", "Serializable");
        refusal(device, i -> x[i] = list.get(i), "cannot call", ".get", "on the host");
        refusal(device, i -> System.out.println(i), "cannot call PrintStream.println");
        refusal(device, i -> x[i] = (int) (6 * Math.random()), "Math.random cannot run on a device", "on the host");
    }

    @OnEveryDevice
    void anUpdateOfOneElementByAllIsRefused(Device device) {
        int[] sum = new int[2];
        refusal(device, i -> sum[0] += x[i], "same element", "reduce");
        refusal(device, i -> sum[count] = Math.max(sum[count], x[i]), "same element", "reduce");
        refusal(device, i -> countIf(x[i] == 2, sum), "same element", "atomicAdd");
        Parallel.on(device).forEach(3, i -> countIf(i == 1, sum));
        Parallel.on(device).forEach(3, i -> sum[1] = 7);
        assertArrayEquals(new int[] {1, 7}, sum);
    }

    @OnEveryDevice
    void groupFunctionsAreRefusedInALoop(Device device) {
        refusal(device, i -> Work.barrier(), "Work.barrier can only be used in a @JavaKernel");
        refusal(device, i -> Work.local(int[].class, 4)[0] = i, "Work.local can only be used in a @JavaKernel");
        refusal(device, i -> x[i] = Work.groupSum(i), "Work.groupSum can only be used in a @JavaKernel");
    }

    @OnEveryDevice
    void groupFunctionsAreRefusedWhereWorkItemsDiffer(Device device) {
        for (Class<?> kernel : List.of(AfterReturn.class, InBranch.class, InLoop.class)) {
            assertFails(
                    CompileException.class,
                    () -> Parallel.on(device).compile(kernel),
                    "RefusalTest.java:",
                    "condition depends on the work item");
        }
    }

    @OnEveryDevice
    void aDeviceWithoutDoubleRefusesCodeThatNeedsIt(Device device) {
        Parallel.Body body = i -> x[i] = (int) (x[i] * 1.1 + 0.95);
        if (device.info().supportsDouble()) {
            Parallel.on(device).forEach(3, body);
            assertArrayEquals(new int[] {2, 3, 4}, x);
        } else {
            refusal(device, body, "has no double", "Compute in float");
        }
    }

    @OnEveryDevice
    void codeThatConstantsRuleOutIsNotLookedAt(Device device) {
        Parallel.on(device).forEach(3, i -> x[i] = logged(i, false));
        assertArrayEquals(new int[] {0, 1, 2}, x);
    }

    @OnEveryDevice
    void aClassWithoutProperKernelsIsRefused(Device device) {
        assertRefused(() -> Parallel.on(device).compile(Point.class), "no method with the annotation @JavaKernel");
        assertRefused(() -> Parallel.on(device).compile(NotStatic.class), "NotStatic.run()", "static and return void");
        assertFails(CompileException.class, () -> Parallel.on(device).compile(WithRows.class), "cannot take a int[][]");
    }

    private static String refusal(Device device, Parallel.Body body, String... parts) {
        String message = assertFails(
                        CompileException.class, () -> Parallel.on(device).forEach(3, body), parts)
                .getMessage();
        assertTrue(message.matches("(?s).*\\nRefusalTest\\.java:\\d+: .*"), message);
        return message;
    }

    private static boolean isEven(int n) {
        return n == 0 || isOdd(n - 1);
    }

    private static boolean isOdd(int n) {
        return n != 0 && isEven(n - 1);
    }

    private static Link chain(int length) {
        Link head = new Link(0, null);
        for (int k = 0; k < length; k++) {
            head = new Link(k, head);
        }
        return head;
    }

    private static int handOn(int rounds) {
        int[] last = {1};
        for (int k = 0; k < rounds; k++) {
            last = new int[] {last[0] + 1};
        }
        return last[0];
    }

    private static void countIf(boolean counts, int[] sum) {
        if (counts) {
            sum[0]++;
        }
    }

    private static int logged(int value, boolean isVerbose) {
        if (isVerbose) {
            System.out.println("value " + value);
        }
        return value;
    }

    private void locked(int i) {
        synchronized (this) {
            x[i]++;
        }
    }

    private synchronized void wholeMethodLocked(int i) {
        x[i]++;
    }

    private void caught(int i) {
        try {
            x[i] = 6 / i;
        } catch (ArithmeticException e) {
            x[i] = 0;
        }
    }

    static final class AfterReturn {
        @JavaKernel
        static void run(int[] x) {
            if (Work.globalId(0) >= x.length) {
                return;
            }
            Work.barrier();
        }
    }

    static final class InBranch {
        @JavaKernel
        static void run(int[] x) {
            int i = Work.globalId(0);
            x[i] = x[i] > 0 ? Work.groupScan(1) : 0;
        }
    }

    static final class InLoop {
        @JavaKernel
        static void run(int[] x) {
            for (int k = 0; k < 4; k++) {
                Work.barrier();
                if (x[Work.localId(0)] == k) {
                    break;
                }
            }
        }
    }

    static final class NotStatic {
        @JavaKernel
        void run() {}
    }

    static final class WithRows {
        @JavaKernel
        static void run(int[][] rows) {
            rows[0][0] = 1;
        }
    }
}
