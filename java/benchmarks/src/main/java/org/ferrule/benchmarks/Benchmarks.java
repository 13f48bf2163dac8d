package org.ferrule.benchmarks;

import java.util.Arrays;
import java.util.List;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;

/** {@code bench [KIND...] [DEVICE...]}: measures everything on every device, unless it is told which. */
public final class Benchmarks {
    private static final List<String> KINDS = List.of(
            "call", "launch", "threads", "copy", "huge", "program", "blas", "dropin", "record", "start", "scale");

    private Benchmarks() {}

    public static void main(String[] args) {
        List<String> kinds = Arrays.stream(args).filter(KINDS::contains).toList();
        List<String> ids =
                Arrays.stream(args).filter(arg -> !KINDS.contains(arg)).toList();
        List<DeviceInfo> devices = Device.list().stream()
                .filter(info -> ids.isEmpty() || ids.contains(info.id()))
                .toList();
        if (devices.size() < Math.max(1, ids.size())) {
            System.err.println("Usage: bench [KIND...] [DEVICE...]. The kinds are " + KINDS + ", and the devices "
                    + Device.list() + ".");
            System.exit(1);
        }
        System.out.printf(
                "Java %s, %d processors%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors());
        devices.forEach(info -> System.out.println(info + ", " + info.driver()));
        System.out.println();
        Table table = new Table();
        devices.forEach(info -> measure(info, kinds.isEmpty() ? KINDS : kinds, table));
    }

    private static void measure(DeviceInfo info, List<String> kinds, Table table) {
        long[] sizes = Copies.sizes(info, kinds.contains("huge") ? 4L << 30 : 1L << 30);
        try (Device device = Device.open(info);
                Baseline baseline = new Baseline(info, sizes[sizes.length - 1])) {
            List<Peer> peers = kinds.contains("launch") || kinds.contains("copy") ? Peer.of(info, baseline) : List.of();
            if (kinds.contains("call")) {
                Calls.measure(device, baseline, table);
            }
            if (kinds.contains("launch")) {
                Launches.measure(device, baseline, peers, table);
            }
            if (kinds.contains("threads")) {
                Servers.measure(device, baseline, table);
            }
            if (kinds.contains("copy") || kinds.contains("huge")) {
                Arrays.stream(sizes)
                        .filter(size -> kinds.contains(size > 1 << 30 ? "huge" : "copy"))
                        .forEach(size -> Copies.measure(device, baseline, peers, size, table));
            }
            if (kinds.contains("program")) {
                Programs.measure(device, baseline, table);
            }
            if (kinds.contains("blas") && info.backend() == Backend.CUDA) {
                Products.measure(device, baseline, table);
            }
            if (kinds.contains("dropin")) {
                DropIns.measure(device, baseline, table);
            }
            if (kinds.contains("record")) {
                Records.measure(device, table);
            }
            if (kinds.contains("scale")) {
                Scaling.measure(device, table);
            }
            if (kinds.contains("start")) {
                Starts.measure(device, table);
            }
        }
    }
}
