package org.ferrule.samples;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Philox;
import org.ferrule.parallel.Work;

/** Finds each product's revenue in December, in a table of 100 million random sales. A small device gets fewer. */
public final class GroupBy {
    private static final int FIRST_OF_DECEMBER = 335;
    /** The table takes 16 bytes for a row. This leaves room for the query, and for a driver's limit on one array. */
    private static final int BYTES_PER_ROW = 80;

    private record Sale(int day, int product, long cents) {
        static Sale random(int row) {
            long bits = Philox.bits(1, row);
            return new Sale(1 + (int) (bits & 0xffff) % 365, (int) (bits >> 16 & 1023), bits >>> 50);
        }
    }

    private GroupBy() {}

    public static void main(String[] args) {
        try (Device device = Device.best()) {
            int rows = (int) Math.min(100_000_000, device.info().memory() / BYTES_PER_ROW);
            Map<Integer, Long> revenue = revenue(device, rows);
            System.out.printf("Product 7 made %d cents in December, in a table of %d rows.%n", revenue.get(7), rows);
            System.out.println(revenue.equals(revenueOnJvm(rows)) ? "The JVM agrees." : "The JVM differs.");
        }
    }

    static Map<Integer, Long> revenue(Device device, int rows) {
        Parallel gpu = Parallel.on(device);
        try (DeviceArray<Sale[]> sales = device.allocateUninitialized(Sale[].class, rows)) {
            gpu.forEach(rows, i -> Work.elements(sales)[i] = Sale.random(i));
            try (DeviceArray<Sale[]> kept = gpu.filter(sales, i -> Work.elements(sales)[i].day >= FIRST_OF_DECEMBER);
                    DeviceArray<int[]> products = device.allocateUninitialized(int[].class, kept.length());
                    DeviceArray<long[]> cents = device.allocateUninitialized(long[].class, kept.length())) {
                gpu.forEach(kept.length(), i -> {
                    Work.elements(products)[i] = Work.elements(kept)[i].product;
                    Work.elements(cents)[i] = Work.elements(kept)[i].cents;
                });
                try (Parallel.Sums<int[], long[]> totals = gpu.sumByKey(products, cents)) {
                    return toMap(totals.keys().download(), totals.sums().download());
                }
            }
        }
    }

    static Map<Integer, Long> revenueOnJvm(int rows) {
        return IntStream.range(0, rows)
                .parallel()
                .mapToObj(Sale::random)
                .filter(sale -> sale.day >= FIRST_OF_DECEMBER)
                .collect(Collectors.groupingBy(Sale::product, Collectors.summingLong(Sale::cents)));
    }

    private static Map<Integer, Long> toMap(int[] keys, long[] values) {
        Map<Integer, Long> map = new TreeMap<>();
        for (int i = 0; i < keys.length; i++) {
            map.put(keys[i], values[i]);
        }
        return map;
    }
}
