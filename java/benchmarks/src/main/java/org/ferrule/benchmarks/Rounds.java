package org.ferrule.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Measures rivals in turn, so that whatever else the machine does falls on all alike. */
final class Rounds {
    private static final int WARM_UP = 2;

    private Rounds() {}

    /** Returns what measures some work in microseconds, and divides that by a count. */
    static DoubleSupplier micros(double count, Runnable work) {
        return () -> {
            long start = System.nanoTime();
            work.run();
            return (double) (System.nanoTime() - start) / 1e3 / count;
        };
    }

    /** Returns what makes a call {@code count} times in a row, and measures the microseconds of one. */
    static DoubleSupplier microsEach(int count, Runnable call) {
        return micros(count, () -> {
            for (int i = 0; i < count; i++) {
                call.run();
            }
        });
    }

    /** Returns each rival's median. Each round is begun by another of them. */
    static double[] medians(int rounds, List<DoubleSupplier> rivals) {
        double[][] figures = new double[rivals.size()][WARM_UP + rounds];
        for (int round = 0; round < WARM_UP + rounds; round++) {
            for (int turn = 0; turn < rivals.size(); turn++) {
                int rival = (round + turn) % rivals.size();
                figures[rival][round] = rivals.get(rival).getAsDouble();
            }
        }
        return Arrays.stream(figures)
                .mapToDouble(all -> Arrays.stream(all).skip(WARM_UP).sorted().toArray()[rounds / 2])
                .toArray();
    }
}
